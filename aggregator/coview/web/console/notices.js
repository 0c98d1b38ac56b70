// Says how an action went, and offers to take it back.

import { post } from "./api.js";
import { button, fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { now, refresh } from "./watch.js";
import { message } from "./words.js";

const SHOWN = 7000; // milliseconds; a fault stays until it is closed
const shelf = document.getElementById("notices");

export function notify(text, { fault = false, change = null } = {}) {
  const close = () => notice.remove();
  const notice = h(
    "div.notice",
    { role: fault && "alert", "data-fault": fault },
    icon(fault ? "warning" : "good"),
    h("p", message(text)),
    change && button("Undo", () => undo(change)),
    button(icon("absent"), close, "", { "aria-label": "Close" }),
  );
  fill(shelf, notice);
  if (!fault) setTimeout(() => notice.matches(":focus-within") || close(), SHOWN);
}

/** Posts a change. `describe(report)` gives the notice. Throws if it was refused. */
export async function change(route, body, describe, { query, seconds } = {}) {
  const report = await post(route, body, query, seconds);
  await refresh();
  notify(describe(report), { change: report.change });
  return report;
}

/** For an action outside a dialog. Resolves to nothing if it failed. */
export async function reported(promise) {
  try {
    return await promise;
  } catch (error) {
    notify(error.message, { fault: true });
  }
}

let undoing = false;

/** Takes back the change with this id, whatever others have changed since. */
export async function undo(id) {
  if (undoing) return;
  undoing = true;
  const report = await reported(post("undo", { change: id }));
  if (report) {
    await refresh();
    notify(`Undid ${report.what}${now.status.zones.length > 1 ? ` in ${report.zone}` : ""}.`);
  }
  undoing = false;
}
