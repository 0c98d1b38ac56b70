// Says how an action went, and offers to take it back.

import { post } from "./api.js";
import { button, fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { settled } from "./parts/loaded.js";
import { refresh } from "./watch.js";
import { message } from "./words.js";

const SHOWN = 10000; // milliseconds; a fault stays until it is closed
const shelf = document.getElementById("notices");

/** `zone` is where it happened, and `change` is the id of what its Undo takes back. */
export function notify(text, { fault = false, zone, change } = {}) {
  const close = () => notice.remove();
  const notice = h(
    "div.notice",
    { role: fault && "alert", "data-fault": fault },
    icon(fault ? "warning" : "good"),
    h("p", zone && h("strong", `${zone}: `), message(text)),
    change && button("Undo", () => reported(flip("undo", change))),
    button(icon("absent"), close, "", { "aria-label": "Close" }),
  );
  fill(shelf, notice);
  if (!fault) setTimeout(() => notice.matches(":focus-within, :hover") || close(), SHOWN);
}

/** Resolves once the page shows the outcome, so that the button stays busy until then. */
async function catchUp() {
  await refresh();
  await settled();
}

/** Posts a change. `describe(report)` gives the notice. Throws if it was refused. */
export async function change(route, body, describe, { query, seconds } = {}) {
  const report = await post(route, body, query, seconds);
  const undoable = route !== "undo" && report.change;
  notify(describe(report), { zone: report.zone, change: undoable });
  await catchUp();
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

/** Undoes or redoes the change with this id, whatever others have changed since. */
export function flip(verb, id) {
  return change(
    verb,
    { change: id },
    ({ what }) => `${verb === "undo" ? "Undid" : "Redid"} ${what}.`,
  );
}
