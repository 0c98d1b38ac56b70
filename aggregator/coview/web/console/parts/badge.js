// States and warnings. Each has a shape and a word as well as a colour.

import { h } from "../dom.js";
import { icon } from "../icons.js";
import { message } from "../words.js";

export const STATES = {
  clean: { shape: "good", word: "Clean" },
  degraded: { shape: "warning", word: "Degraded" },
  occluded: { shape: "blocked", word: "Occluded" },
  missing: { shape: "absent", word: "Missing" },
};

export function badge(state, word = STATES[state].word) {
  return h(`span.badge.${state}`, icon(STATES[state].shape), word);
}

export function callout(text) {
  return h("div.callout", icon("warning"), h("p", message(text)));
}

export function nothingYet(title, ...hint) {
  return h("div.card.nothing", h("h2", title), h("p.hint", hint));
}
