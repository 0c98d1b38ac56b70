// The queue of moments that the zone was not sure of.

import { get } from "../api.js";
import { button, h, keyedList, setText } from "../dom.js";
import { change, reported } from "../notices.js";
import { nothingYet } from "../parts/badge.js";
import { askLabel, labelChips } from "../parts/label.js";
import { loaded } from "../parts/loaded.js";
import { thumbnail } from "../parts/thumbnail.js";
import { now } from "../watch.js";
import { count, dayAndClock, quoted } from "../words.js";

function doubtCard(doubt) {
  const resolve = (label) =>
    change(
      "resolve",
      { zone: doubt.zone, doubt: doubt.id, label },
      () => (label === null ? "Dismissed." : `Labelled as ${quoted(label)}.`),
    );
  const chips = labelChips("Label it", (label) => reported(resolve(label)));
  const seen = h("p.hint");
  const actions = h(
    "div.row",
    button("New label", () => askLabel({ title: "Label this moment", verb: "Save", run: resolve })),
    button("Dismiss", () => reported(resolve(null)), ".link"),
  );
  const facts = h(
    "div",
    h("h2", doubt.guess ? `Perhaps ${quoted(doubt.guess)}` : "Unknown"),
    h("p.hint", dayAndClock(doubt.time)),
    seen,
  );
  const element = h(
    "article.card.doubt",
    { "aria-label": `Doubt ${doubt.id}` },
    h("div.beside", thumbnail(doubt), facts),
    !now.status.read_only && [chips.element, actions],
  );

  function update({ sightings, views }) {
    setText(
      seen,
      `Seen ${sightings === 1 ? "once" : count(sightings, "time")}, by ${views.join(", ")}`,
    );
    chips.update();
  }

  return { element, update };
}

export function doubtsPage() {
  const zone = now.zone?.name;
  const cards = h("div.cards");
  const list = keyedList(cards, (doubt) => `${doubt.id} ${doubt.time}`, doubtCard);
  const nothing = nothingYet(
    "No doubts",
    "Moments that the zone is not sure of will wait here for a label.",
  );
  const places = new Map(); // cards keep their places, so that none moves under a finger
  const content = loaded(
    () => (zone ? get("doubts", { zone }) : []),
    (doubts) => {
      for (const { id } of doubts) if (!places.has(id)) places.set(id, places.size);
      list(doubts.sort((a, b) => places.get(a.id) - places.get(b.id)));
      nothing.hidden = doubts.length > 0;
    },
  );
  nothing.hidden = true;
  const heading = h(
    "div",
    h("h1", "Doubts"),
    h("p.hint", "Each one that you label becomes an example."),
  );
  return {
    element: h("div.page", heading, content.element, nothing, cards),
    update: () =>
      content.update(`${now.revision} ${now.zone?.doubts} ${Math.floor(Date.now() / 10000)}`),
  };
}
