// Starting, stopping and listing recordings, and downloading the history.

import { address, get } from "../api.js";
import { button, card, h, keyedList, redraw, setText } from "../dom.js";
import { change, reported } from "../notices.js";
import { badge, nothingYet } from "../parts/badge.js";
import { every, loaded } from "../parts/loaded.js";
import { link } from "../route.js";
import { now } from "../state.js";
import { bytes, count, dayAndClock } from "../words.js";

function recordingRow({ name }) {
  const [when, facts] = [h("div"), h("p.hint")];
  const open = h("a.button", { href: link({ page: "recordings", name }) }, "Open");
  const save = h(
    "a.button",
    { href: address("recordings/file", { name }), download: true },
    "Download",
  );

  function update({ size, ended, active }) {
    redraw(when, active || ended, () =>
      active ? badge("clean", "Recording now") : h("h2", `Until ${dayAndClock(ended)}`),
    );
    setText(facts, `${name} · ${bytes(size)}`);
  }

  return { element: h("li.row.apart", h("div", when, facts), h("div.row", open, save)), update };
}

export function recordingsPage() {
  const toggle = button(
    "Start recording",
    () => {
      const [verb, text] = now.status.recording
        ? ["stop", "Stopped recording."]
        : ["start", "Started recording. It goes on after a restart."];
      return reported(change(`recordings/${verb}`, {}, () => text));
    },
    ".primary",
  );
  const [rows, room] = [h("ul.card.rows", { hidden: true }), h("p.hint")];
  const list = keyedList(rows, (report) => report.name, recordingRow);
  const nothing = nothingYet("No recordings", "Record now, and label what happened later.");
  const content = loaded(
    () => Promise.all([get("recordings"), get("console/archive")]),
    ([reports, { cap, deleted, deleted_until: until }]) => {
      const used = bytes(reports.reduce((sum, { size }) => sum + size, 0));
      const lost = deleted
        ? ` That has cost ${count(deleted, "recording")}, up to ${dayAndClock(until)}.`
        : "";
      setText(room, `They take ${used} of ${bytes(cap)}, and then the oldest are deleted.${lost}`);
      list(reports);
      rows.hidden = !reports.length;
      nothing.hidden = !rows.hidden;
    },
  );
  const download = (format, text) =>
    h("a.button", { href: address("history", { format }), download: true }, text);
  const history = card(
    "History",
    h("p.hint", "Every change of every zone's answer, whether or not it was recorded."),
    h("div.row", download("csv", "Download CSV"), download("jsonl", "JSON Lines")),
  );
  const title = h(
    "div",
    h("h1", "Recordings"),
    h("p.hint", "They hold descriptors, and never pictures or sound."),
    room,
  );
  nothing.hidden = true;

  function update() {
    setText(toggle, now.status.recording ? "Stop recording" : "Start recording");
    content.update(`${now.status.recording} ${every(3)}`);
  }

  return {
    element: h(
      "div.page",
      h("div.row.apart", title, toggle),
      content.element,
      nothing,
      rows,
      history,
    ),
    update,
  };
}
