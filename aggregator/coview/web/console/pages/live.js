// The chosen zone now: its answer, its views, teaching, its visits and its timeline.

import { h } from "../dom.js";
import { guideCard } from "../guide/guide.js";
import { answerCard } from "../parts/answer.js";
import { recentCard } from "../parts/recent.js";
import { teachCard } from "../parts/teach.js";
import { todayCard } from "../parts/today.js";
import { viewCards } from "../parts/view.js";
import { isReplay, now } from "../state.js";

export function livePage() {
  const live = !isReplay();
  const guide = live ? guideCard() : null;
  const makers = [answerCard, viewCards, live && teachCard, recentCard, live && todayCard];
  const parts = now.zone ? makers.filter(Boolean).map((make) => make()) : [];
  const board = h(
    "div.board",
    parts.map((part) => part.element),
  );

  function update() {
    guide?.update();
    board.hidden = !now.zone?.views.length;
    if (!board.hidden) for (const part of parts) part.update();
  }

  return {
    element: h("div.page", h("h1.unseen", "Live"), guide?.element, board),
    update,
    leave: () => parts.forEach((part) => part.leave?.()),
  };
}
