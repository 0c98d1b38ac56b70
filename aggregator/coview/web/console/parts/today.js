// The chosen zone's visits since midnight: how many of each class, and the latest.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { now } from "../watch.js";
import { answerText, clock, count, duration } from "../words.js";
import { loaded } from "./loaded.js";

const LATEST = 5;
const REFRESH = 5000; // milliseconds; a visit may be heard of a moment before it is saved

function totals(counts) {
  const sums = new Map();
  for (const { label, visits } of counts) sums.set(label, (sums.get(label) ?? 0) + visits);
  return [...sums].sort(([, a], [, b]) => b - a);
}

function visitRow({ label, start, end, direction }) {
  const facts = [clock(start), duration(end - start), direction && `went ${direction}`];
  return h(
    "li.row.apart",
    h("bdi", answerText(label)),
    h("span.hint", facts.filter(Boolean).join(" · ")),
  );
}

export function todayCard() {
  const [sums, latest] = [h("div.row.sums"), h("ul.stack")];
  const content = loaded(
    () => {
      const query = { zone: now.zone.name, since: new Date().setHours(0, 0, 0, 0) / 1000 };
      return Promise.all([get("counts", query), get("visits", { ...query, limit: LATEST })]);
    },
    ([counts, visits]) => {
      const each = totals(counts).map(([label, sum]) =>
        h("p", h("strong", h("bdi", answerText(label))), `: ${count(sum, "visit")}`),
      );
      fill(sums, each.length ? each : h("p.hint", "No visit has ended yet."));
      fill(latest, visits.map(visitRow));
    },
  );
  const element = h(
    "section.card.today",
    { "aria-label": "Today" },
    h("h2", "Today"),
    content.element,
    sums,
    latest,
  );
  const update = () =>
    content.update(`${now.zone.name} ${now.visit} ${Math.floor(Date.now() / REFRESH)}`);
  return { element, update };
}
