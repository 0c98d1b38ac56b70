// What the zone was taught: each class's lessons, accuracy and confusions.

import { address, get } from "../api.js";
import { ask } from "../dialog.js";
import { button, fill, h, keyedList, redraw } from "../dom.js";
import { change, reported } from "../notices.js";
import { adviceButton } from "../parts/advice.js";
import { nothingYet } from "../parts/badge.js";
import { folderButtons } from "../parts/folder.js";
import { jobCard } from "../parts/job.js";
import { askLabel } from "../parts/label.js";
import { loaded } from "../parts/loaded.js";
import { thumbnail } from "../parts/thumbnail.js";
import { now } from "../watch.js";
import { count, dayAndClock, percent, quoted } from "../words.js";

const GLIMPSE = 6; // thumbnails shown before the lessons are opened

function groups(items, keyOf) {
  const found = new Map();
  for (const item of items)
    (found.get(keyOf(item)) ?? found.set(keyOf(item), []).get(keyOf(item))).push(item);
  return [...found];
}

function relabel(title, selection, value) {
  const describe = (to) => (report) =>
    `Labelled ${count(report.examples.length, "example")} as ${quoted(to)}.`;
  return askLabel({
    title,
    hint: "Choosing a class that exists adds to it.",
    verb: "Save",
    value,
    run: (to) => change("rename", { ...selection, to }, describe(to)),
  });
}

function forget(selection) {
  return change(
    "forget",
    selection,
    (report) => `Deleted ${count(report.examples.length, "example")}.`,
  );
}

function lessonRow(examples) {
  const { zone, label, time } = examples[0];
  const boxes = examples.map(({ id }) =>
    h("input", {
      type: "checkbox",
      value: id,
      "aria-label": `Example ${id}`,
      onchange: showActions,
    }),
  );
  const actions = h("div.row");

  function showActions() {
    const ticked = boxes.filter((box) => box.checked);
    const selection = { zone, examples: (ticked.length ? ticked : boxes).map((box) => +box.value) };
    const what = ticked.length ? count(ticked.length, "example") : "lesson";
    fill(
      actions,
      button(`Move ${what}`, () => relabel(`Move ${what}`, selection, label), ".link"),
      button(`Delete ${what}`, () => reported(forget(selection)), ".link"),
    );
  }

  const editable = !now.status.read_only;
  if (editable) showActions();
  const pictures = examples.map((example, index) =>
    h("label.pick", thumbnail(example), editable && boxes[index]),
  );
  return h(
    "li.stack",
    h("div.row.apart", h("span.hint", dayAndClock(time)), actions),
    h("div.strip", pictures),
  );
}

function score(report, lessons) {
  if (report?.accuracy == null) {
    const hint =
      lessons < 2 ? "Teach it once more to measure its accuracy." : "Accuracy is not measured.";
    return h("p.hint", hint);
  }
  const confusions = Object.entries(report.confused_with).map(
    ([other, share]) => `${quoted(other)} (${percent(share)})`,
  );
  return [
    h(
      "div.confidence",
      h("meter", { value: report.accuracy, "aria-hidden": "true" }),
      `${percent(report.accuracy)} right`,
    ),
    h(
      "p.hint",
      confusions.length ? `Confused with ${confusions.join(", ")}` : "Confused with nothing",
    ),
  ];
}

function classCard({ label }) {
  const selection = { zone: now.zone.name, label };
  const [size, scores, glimpse, list] = ["p.hint", "div.stack", "div.strip", "ul.lessons"].map(
    (s) => h(s),
  );
  const details = h(
    "details",
    { ontoggle: showLessons },
    h("summary", "Lessons and examples"),
    list,
  );
  const remove = () =>
    ask({
      title: `Delete ${quoted(label)}?`,
      body: h("p", "All its examples go. Undo brings them back, until the aggregator stops."),
      verb: "Delete",
      danger: true,
      run: () => forget(selection),
    });
  let isIgnored = false;
  const ignore = () => {
    const ignored = !isIgnored;
    const outcome = ignored ? "makes no visits or messages" : "is counted again";
    return reported(
      change("ignore", { ...selection, ignored }, () => `${quoted(label)} ${outcome}.`),
    );
  };
  const switching = button("Ignore", ignore, ".link");
  const actions = h(
    "div.row",
    switching,
    button("Rename", () => relabel(`Rename ${quoted(label)}`, selection, label), ".link"),
    button("Delete", remove, ".link"),
  );
  const element = h(
    "article.card",
    { "aria-label": label },
    h("div", h("div.heading", h("h2", h("bdi", label)), !now.status.read_only && actions), size),
    scores,
    glimpse,
    details,
  );
  let lessons = [];

  function showLessons() {
    const ids = lessons.map((examples) => examples.map(({ id }) => id));
    if (details.open) redraw(list, ids, () => lessons.map(lessonRow));
    glimpse.hidden = details.open;
  }

  function update({ examples, report, ignored }) {
    isIgnored = ignored;
    fill(switching, ignored ? "Count" : "Ignore");
    switching.hidden = examples[0].blocked;
    lessons = groups(examples, (example) => example.lesson)
      .map(([, group]) => group)
      .reverse();
    const sizes = `${count(examples.length, "example")} in ${count(lessons.length, "lesson")}`;
    fill(size, ignored ? `${sizes} · ignored` : sizes);
    fill(
      scores,
      examples[0].blocked
        ? h("p.hint", "How this view looks when blocked.")
        : score(report, lessons.length),
    );
    const some = examples.filter((_, index) => index % Math.ceil(examples.length / GLIMPSE) === 0);
    redraw(
      glimpse,
      some.map(({ id }) => id),
      () => some.map(thumbnail),
    );
    showLessons();
  }

  return { element, update };
}

function toolbar(zone, job) {
  const picker = h("input", { type: "file", accept: ".coview", hidden: true });
  picker.addEventListener("change", async () => {
    const describe = (report) =>
      `Added ${count(report.examples.length, "example")} to ${report.zone}.`;
    await reported(change("import", picker.files[0], describe, { query: { zone } }));
    picker.value = "";
  });
  return h(
    "div.row",
    zone && !now.status.read_only && [adviceButton(job, zone), folderButtons(job, zone)],
    zone && h("a.button", { href: address("export", { zone }), download: true }, "Export"),
    !now.status.read_only && [button("Import", () => picker.click()), picker],
  );
}

export function classesPage() {
  const zone = now.zone?.name;
  const cards = h("div.cards");
  const list = keyedList(cards, (group) => group.label, classCard);
  const nothing = nothingYet(
    "Nothing is taught yet",
    "Teach on the ",
    h("a", { href: "#live" }, "Live page"),
    ", teach a folder, or import examples.",
  );
  const method = h("p.hint", "Accuracy comes from leaving out one lesson at a time.");
  const content = loaded(
    () =>
      Promise.all(["examples", "accuracy", "classes"].map((r) => (zone ? get(r, { zone }) : []))),
    ([all, reports, listed]) => {
      const classes = groups(all, (example) => example.label).sort(([a], [b]) =>
        a.localeCompare(b),
      );
      list(
        classes.map(([label, examples]) => ({
          label,
          examples,
          report: reports.find((r) => r.label === label),
          ignored: listed.some((r) => r.label === label && r.ignored),
        })),
      );
      nothing.hidden = all.length > 0;
    },
  );
  nothing.hidden = true;
  const job = jobCard();
  const heading = h("div.row.apart", h("div", h("h1", "Classes"), method), toolbar(zone, job));
  return {
    element: h("div.page", heading, job.element, content.element, nothing, cards),
    update() {
      job.update();
      content.update(now.revision);
    },
  };
}
