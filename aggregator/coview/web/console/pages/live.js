// The chosen zone now: its answer, teaching, its views, its visits and its last minutes.

import { h, keyedList } from "../dom.js";
import { answerCard } from "../parts/answer.js";
import { guideCard } from "../parts/guide.js";
import { teachCard } from "../parts/teach.js";
import { timeline } from "../parts/timeline.js";
import { todayCard } from "../parts/today.js";
import { viewCard } from "../parts/view.js";
import { now, resultOf } from "../watch.js";

const SPANS = { 30: "30 seconds", 120: "2 minutes", 300: "5 minutes" };

function recentCard() {
  const chart = timeline();
  const options = Object.entries(SPANS).map(([value, text]) => h("option", { value }, text));
  const span = h("select", { "aria-label": "Length of the timeline" }, options);
  const heading = h("div.row.apart", h("h2", "Timeline"), span);
  const element = h("section.card.recent", { "aria-label": "Timeline" }, heading, chart.element);
  let drawn = "";

  function update() {
    const end = resultOf(now.zone)?.time;
    const key = `${Math.floor(end * 2)} ${span.value} ${now.changes.length}`;
    if (end === undefined || key === drawn) return;
    drawn = key;
    const start = Math.max(0, end - span.value);
    chart.draw(now.changes, start, start + Number(span.value));
  }

  return { element, update };
}

function viewCards() {
  const element = h("section.views", { "aria-label": "Views" });
  const list = keyedList(element, (view) => view.name, viewCard);
  return { element, update: () => list(now.zone.views) };
}

export function livePage() {
  const guide = guideCard();
  const live = !now.status.read_only;
  const makers = [answerCard, live && teachCard, viewCards, live && todayCard, recentCard];
  const parts = now.zone ? makers.filter(Boolean).map((make) => make()) : [];
  const board = h(
    "div.board",
    parts.map((part) => part.element),
  );

  function update() {
    guide.update();
    board.hidden = !now.zone?.views.length;
    if (!board.hidden) for (const part of parts) part.update();
  }

  return { element: h("div.page", guide.element, board), update };
}
