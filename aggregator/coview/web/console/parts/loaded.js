// Content that is fetched again whenever something that it depends on changes.

import { fill, h } from "../dom.js";
import { callout } from "./badge.js";

const RETRY = 3000; // milliseconds

/** `update(key)` calls `load` when the key is new, and gives the outcome to `show`. */
export function loaded(load, show) {
  const element = h("div", { role: "status" }, h("p.hint", "Loading…"));
  let wanted;
  let busy = false;

  async function update(key) {
    if (busy || key === wanted) return;
    [wanted, busy] = [key, true];
    try {
      show(await load());
      fill(element);
    } catch (error) {
      fill(element, callout(error.message));
      setTimeout(() => (wanted = undefined), RETRY);
    }
    busy = false;
  }

  return { element, update };
}
