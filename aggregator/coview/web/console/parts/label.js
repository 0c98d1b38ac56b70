// Choosing a label: typing one, or pressing one that exists.

import { ask } from "../dialog.js";
import { button, field, h, keyedList } from "../dom.js";
import { now } from "../watch.js";

export function labelInput(value = "") {
  return h("input", {
    value,
    required: true,
    dir: "auto",
    autocomplete: "off",
    autocapitalize: "none", // case matters, and a phone would change it
    spellcheck: "false",
  });
}

/** A button for each class. `pressed` may be slow, and further presses wait for it. */
export function labelChips(name, pressed) {
  const element = h("div.chips", { role: "group", "aria-label": name });
  let busy = false;
  const list = keyedList(element, String, (label) => {
    const chip = button(
      h("bdi", label),
      async () => {
        if (busy) return;
        chip.ariaBusy = busy = true;
        await pressed(label);
        chip.ariaBusy = busy = false;
      },
      ".chip",
    );
    return { element: chip };
  });
  list(now.classes);
  return { element, update: () => list(now.classes) };
}

export function askLabel({ title, hint, verb, value, run }) {
  const input = labelInput(value);
  const chips = labelChips("Classes", (label) => (input.value = label));
  const body = [hint && h("p.hint", hint), field("Label", input), chips.element];
  const answered = ask({ title, body, verb, run: () => run(input.value.trim()) });
  input.select();
  return answered;
}
