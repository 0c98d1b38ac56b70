// Teaching what the chosen zone senses.

import { ask } from "../dialog.js";
import { h } from "../dom.js";
import { change, notify } from "../notices.js";
import { now } from "../watch.js";
import { EMPTY, count, quoted } from "../words.js";

export const LONGEST_LESSON = 60; // seconds

/** In a slow zone, a shorter span might hold no sample. */
export const shortestLesson = (zone) => Math.max(0.5, 1.5 / zone.rate);

export const hasBackgrounds = (zone) => zone.views.some((view) => view.background !== "none");

export async function teach(zone, request) {
  const background = zone.kind === "objects" && request.label?.toLowerCase() === EMPTY;
  const describe = ({ label, examples }) =>
    background
      ? "Learnt the empty scene."
      : `Taught ${quoted(label)}: ${count(examples.length, "example")}.`;
  const seconds = Math.min(LONGEST_LESSON, Math.max(request.seconds, shortestLesson(zone)));
  const body = { ...request, seconds, zone: zone.name };
  const report = await change("teach", body, describe);
  const left = Object.entries(report.problems).map(([view, problem]) => `${view}: ${problem}`);
  if (left.length) {
    const text = `${describe(report)} Not every view took part (${left.join("; ")}).`;
    notify(text, { fault: background, change: report.change });
  }
  return report;
}

/** A sound or gesture is over by the time that its answer is read, so it needs a longer look back. */
export function correct(label) {
  const { zone } = now;
  const passing = zone.views.filter(
    (view) => view.descriptor === "motion" || (view.sense === "sound" && zone.kind === "objects"),
  );
  const seconds = passing.length === zone.views.length ? 5 : passing.length ? 3 : 1;
  return teach(zone, { label, seconds, past: true });
}

export const teachEmpty = (zone) => teach(zone, { label: EMPTY, seconds: 1 });

export function askEmpty() {
  const { zone } = now;
  return ask({
    title: "Teach the empty scene",
    body: h("p", "Take everything away, and step out of view. All examples are kept."),
    verb: "It is empty now",
    run: () => teachEmpty(zone),
  });
}
