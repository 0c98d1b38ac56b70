// A row for the zone's answer and one for each view's state, against time.

import { fill, h, place, redraw } from "../dom.js";
import { EMPTY, answerText, clock, duration } from "../words.js";
import { STATES } from "./badge.js";

const FINEST = 1 / 1500; // of the width; changes that crowd closer are left out
const LISTED = 30;
const hues = new Map();

/** The stretches `{value, from, to}` over which `valueOf(result)` stays the same. */
function runs(changes, valueOf, start, end) {
  const found = [];
  for (const result of changes) {
    const value = valueOf(result);
    if (found.length && found.at(-1).value === value) continue;
    if (found.length) found.at(-1).to = Math.min(end, result.time);
    found.push({ value, from: Math.max(start, result.time), to: end });
  }
  return found.filter(({ value, from, to }) => value !== undefined && to > from);
}

/** Steps of the golden angle keep the first few labels far apart. */
function hue(label) {
  if (!hues.has(label)) hues.set(label, 215 + hues.size * 137.5);
  return hues.get(label);
}

function answerBar(label) {
  const style = label === null ? ".unsure" : label === EMPTY ? ".vacant" : ".known";
  const bar = h(`div.run${style}`, h("bdi", answerText(label)));
  if (label) bar.style.setProperty("--hue", hue(label));
  return bar;
}

function stateBar(state) {
  return h(`div.run.${state}`, state !== "clean" && h("span", STATES[state].word));
}

function describe({ time, label, views }) {
  const trouble = Object.entries(views).filter(([, { state }]) => state !== "clean");
  const notes = trouble.map(([name, { state }]) => `${name} ${state}`).join(", ");
  return h("li", h("span.hint", clock(time)), h("bdi", answerText(label)), h("span.hint", notes));
}

export function timeline() {
  const [names, rows, axis, list] = ["div.names", "div", "div.axis", "ol.changes"].map((s) => h(s));
  const plot = h("div.plot", rows);
  const keys = Object.entries(STATES).map(([state, { word }]) =>
    h("span", h(`i.run.${state}`), word),
  );
  const details = h("details", h("summary", "Changes as a list"), list);
  const element = h(
    "div.stack",
    h(
      "div.timeline",
      { role: "img", "aria-label": "Timeline. A list follows." },
      names,
      plot,
      axis,
    ),
    h("div.legend", { "aria-hidden": "true" }, keys),
    details,
  );

  function draw(changes, start, end) {
    const length = end - start;
    const views = [...new Set(changes.flatMap((result) => Object.keys(result.views)))].sort();
    const row = (valueOf, makeBar) => {
      let drawnTo = -Infinity;
      const bars = runs(changes, valueOf, start, end).map(({ value, from, to }) => {
        if (to - drawnTo < length * FINEST) return null;
        drawnTo = to;
        const bar = makeBar(value);
        bar.title = `${bar.textContent || "Clean"}: ${clock(from)}, for ${duration(to - from)}`;
        return place(bar, { left: (from - start) / length, width: (to - from) / length });
      });
      return h("div.track", bars);
    };
    redraw(names, views, () => [h("strong", "Answer"), views.map((view) => h("span", view))]);
    fill(
      rows,
      row((result) => result.label, answerBar),
      views.map((view) => row((result) => result.views[view]?.state, stateBar)),
    );
    fill(
      axis,
      [start, start + length / 2, end].map((time) => h("span", clock(time))),
    );
    const latest = changes.filter(({ time }) => time <= end).slice(-LISTED);
    redraw(list, [latest.length, latest.at(-1)?.time], () => latest.reverse().map(describe));
  }

  return { element, plot, draw };
}
