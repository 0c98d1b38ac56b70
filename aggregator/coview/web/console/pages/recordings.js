// Starting, stopping and listing recordings, and downloading the history.

import { address, get } from "../api.js";
import { button, card, h, keyedList, redraw, setText } from "../dom.js";
import { change, reported } from "../notices.js";
import { badge, nothingYet } from "../parts/badge.js";
import { loaded } from "../parts/loaded.js";
import { now } from "../watch.js";
import { bytes, dayAndClock } from "../words.js";

function recordingRow({ name }) {
  const [when, facts] = [h("div"), h("p.hint")];
  const open = h("a.button", { href: `#recordings?${new URLSearchParams({ name })}` }, "Open");
  const save = h(
    "a.button",
    { href: address("recordings/file", { name }), download: true },
    "Download",
  );

  function update({ size, ended, active }) {
    redraw(when, active || ended, () =>
      active ? badge("clean", "Recording now") : h("h3", `Until ${dayAndClock(ended)}`),
    );
    setText(facts, `${name} · ${bytes(size)}`);
  }

  return { element: h("li.row.apart", h("div", when, facts), h("div.row", open, save)), update };
}

export function recordingsPage() {
  let presses = 0;
  const toggle = button(
    "Start recording",
    async () => {
      const [verb, text] = now.status.recording
        ? ["stop", "Stopped recording."]
        : ["start", "Started recording."];
      await reported(change(`recordings/${verb}`, {}, () => text));
      presses += 1;
    },
    ".primary",
  );
  const rows = h("ul.card.rows", { hidden: true });
  const list = keyedList(rows, (report) => report.name, recordingRow);
  const nothing = nothingYet("No recordings", "Record now, and label what happened later.");
  const content = loaded(
    () => get("recordings"),
    (reports) => {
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
  );
  nothing.hidden = true;

  function update() {
    setText(toggle, now.status.recording ? "Stop recording" : "Start recording");
    if (!now.trouble) content.update(`${presses} ${Math.floor(Date.now() / 3000)}`);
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
