// Content that is fetched again whenever something that it depends on changes.

import { fill, h } from "../dom.js";
import { now } from "../state.js";
import { callout } from "./badge.js";

const RETRY = 3000; // milliseconds
const awaited = new Set();

/** Resolves once all content that is not `slow` is up to date. */
export const settled = () => Promise.all(awaited);

/** `update(key)` calls `load` when the key is new, and gives the outcome to `show`. */
export function loaded(load, show, { slow = false, waiting = "Loading…" } = {}) {
  const element = h("div.loading", { role: "status" }, waiting && h("p.hint", waiting));
  let wanted, shown, work;

  async function fetchAll() {
    while (shown !== wanted) {
      shown = wanted;
      try {
        show(await load());
        fill(element);
      } catch (error) {
        fill(element, !now.trouble && callout(error.message));
        setTimeout(() => (shown = undefined), RETRY);
        return;
      }
    }
  }

  function update(key) {
    wanted = key;
    if (work || shown === wanted || now.trouble) return;
    work = fetchAll().then(() => {
      awaited.delete(work);
      work = null;
    });
    if (!slow) awaited.add(work);
  }

  return { element, update };
}

/** A part of a key that changes every so many seconds. */
export const every = (seconds) => Math.floor(performance.now() / 1000 / seconds);
