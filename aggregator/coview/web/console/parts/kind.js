// Choosing what a zone answers.

import { h } from "../dom.js";
import { change } from "../notices.js";

export const KINDS = {
  objects: ["Objects", "What has come: a part, a parcel, a word."],
  states: ["States", "How things stand: gate open, washer spinning."],
};

export function kindText(kind) {
  return [h("strong", KINDS[kind][0]), h("span.hint", KINDS[kind][1])];
}

export function setKind(zone, kind) {
  return change("kind", { zone, kind }, () => `It answers ${kind}.`);
}
