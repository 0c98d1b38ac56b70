// A card that shows how far a long request has come, and then its outcome.

import { button, fill, h, setText } from "../dom.js";
import { now } from "../state.js";
import { callout } from "./badge.js";

export const PATIENCE = 4 * 3600; // seconds

export function jobCard() {
  const [title, words, outcome] = [h("h2"), h("p.hint", { role: "status" }), h("div.stack")];
  const bar = h("progress", { "aria-label": "Progress" });
  const close = button("Close", () => (element.hidden = true), ".link");
  const element = h(
    "section.card.job",
    { hidden: true },
    h("div.heading", title, close),
    words,
    bar,
    outcome,
  );
  let busy = false;

  function update() {
    const { what = "waiting for the aggregator", done, total } = now.status.work ?? {};
    bar.hidden = words.hidden = !busy;
    close.hidden = busy;
    setText(words, busy ? `${what[0].toUpperCase()}${what.slice(1)}…` : "");
    if (total) bar.value = done / total;
    else bar.removeAttribute("value");
  }

  /** `work` resolves to what to show, if anything. A second press meanwhile does nothing. */
  async function run(name, work) {
    if (busy) return;
    [busy, element.hidden, element.ariaLabel] = [true, false, name];
    setText(title, name);
    fill(outcome);
    update();
    fill(outcome, await work().catch((error) => callout(error.message)));
    [busy, element.hidden] = [false, !outcome.hasChildNodes()];
    update();
  }

  return { element, update, run };
}

/** Each row is a name and what is said of it. Without rows there is nothing. */
export function findings(title, rows) {
  const row = ([name, text]) => h("li.row.apart", h("bdi", name), h("span.hint", text));
  return rows.length > 0 && [h("h3", title), h("ul.stack", rows.map(row))];
}
