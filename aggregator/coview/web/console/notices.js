// Says how an action went, and offers to take it back.

import { post } from "./api.js";
import { button, fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { now, refresh } from "./watch.js";
import { message } from "./words.js";

const SHOWN = 7000; // milliseconds; a fault stays until it is closed
const shelf = document.getElementById("notices");

export function notify(text, { fault = false, undoable = false } = {}) {
  const close = () => notice.remove();
  const notice = h(
    "div.notice",
    { role: fault && "alert", "data-fault": fault },
    icon(fault ? "warning" : "good"),
    h("p", message(text)),
    undoable && button("Undo", undo),
    button(icon("absent"), close, "", { "aria-label": "Close" }),
  );
  fill(shelf, notice);
  if (!fault) setTimeout(() => notice.matches(":focus-within") || close(), SHOWN);
}

/** Posts a change. `describe(report)` gives the notice. Throws if it was refused. */
export async function change(route, body, describe, { undoable = true, query } = {}) {
  const report = await post(route, body, query);
  await refresh();
  notify(describe(report), { undoable });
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

export async function undo() {
  if (undoing) return;
  undoing = true;
  const what = now.status.undo;
  await reported(change("undo", {}, () => `Undid ${what}.`, { undoable: false }));
  undoing = false;
}
