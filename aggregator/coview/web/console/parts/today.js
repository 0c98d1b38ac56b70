// The chosen zone's visits since midnight: how many of each class.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { link } from "../route.js";
import { now } from "../state.js";
import { answerText, count } from "../words.js";
import { daySpan, totals } from "./counts.js";
import { every, loaded } from "./loaded.js";

export function todayCard() {
  const zone = now.zone.name;
  const sums = h("div.row.sums");
  const content = loaded(
    () => get("console/counts", { zone, ...daySpan() }),
    (counts) => {
      const each = totals(counts).map(([label, sum]) =>
        h("p", h("strong", h("bdi", answerText(label))), `: ${count(sum, "visit")}`),
      );
      fill(sums, each.length ? each : h("p.hint", "No visit has ended yet."));
    },
    { slow: true },
  );
  const review = h("a.button.link", { href: link({ page: "visits" }) }, "Review the visits");
  const element = h(
    "section.card.today",
    { "aria-label": "Today" },
    h("div.heading", h("h2", "Today"), review),
    content.element,
    sums,
  );
  return { element, update: () => content.update(every(3)) };
}
