// A modal question. It stays open, with the cause, if its action fails.

import { button, fill, h } from "./dom.js";
import { message } from "./words.js";

/** `run` may return false to keep it open. Without one, it only tells. */
export function ask({
  title,
  body,
  verb,
  run,
  leave = run ? "Cancel" : "Close",
  danger = false,
  needed = false,
}) {
  const fault = h("p.fault", { role: "alert" });
  const submit = run && h(danger ? "button.danger" : "button.primary", verb);
  const cancel = !needed && button(leave, () => dialog.close());
  const form = h("form.stack", h("h2", title), body, fault, h("div.row.end", cancel, submit));
  const dialog = h("dialog", { "aria-label": title }, form);
  let busy = false;

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (busy || !run) return;
    submit.ariaBusy = busy = true;
    fill(fault);
    try {
      if ((await run(submit)) !== false) dialog.close("done");
    } catch (error) {
      fill(fault, message(error.message));
    }
    submit.ariaBusy = busy = false;
  });
  document.body.append(dialog);
  dialog.showModal();
  dialog.addEventListener("close", () => {
    if (needed && dialog.returnValue !== "done") dialog.showModal();
    else dialog.remove();
  });
}
