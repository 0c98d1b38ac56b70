// The first run: from no sensors to the first right answer.

import { button, h, redraw } from "../dom.js";
import { icon } from "../icons.js";
import { notify, reported } from "../notices.js";
import { now, refresh } from "../watch.js";
import { KINDS, kindText, setKind } from "./kind.js";
import { teachEmpty } from "./lessons.js";

// What the aggregator cannot know is remembered by the tab, for each zone.
const key = (fact) => `guide.${fact}.${now.zone?.name ?? "default"}`;
const knows = (fact) => sessionStorage.getItem(key(fact)) !== null;
const learn = (fact) => sessionStorage.setItem(key(fact), "");

function finish(text) {
  learn("finished");
  if (text) notify(text);
  refresh();
}

function chooseKind() {
  const choose = async (kind) => {
    if (kind !== now.zone?.kind && !(await reported(setKind(now.zone?.name, kind)))) return;
    learn("kind");
    refresh();
  };
  const choices = Object.keys(KINDS).map((kind) =>
    button(kindText(kind), () => choose(kind), ".choice"),
  );
  return h("div.choices", choices);
}

/** Lines break only between words, and never after a flag's dashes. */
function command(text) {
  return h(
    "pre",
    text.split(" ").map((word, index) => [index > 0 && " ", h("span", word)]),
  );
}

function addSensor() {
  const { node_port: port, needs_keys: needsKeys } = now.status;
  const zone = now.zone && now.zone.name !== "default" ? ` --set cam.zone=${now.zone.name}` : "";
  const view = `cam=camera:0 --set node.previews=true${zone}`;
  return [
    !needsKeys && [
      h("p", "For a sensor on the aggregator's machine, run there:"),
      command(`coview-node run ${view} --aggregator 127.0.0.1:${port}`),
    ],
    h("p", `For a sensor on ${needsKeys ? "any" : "another"} machine, run on the aggregator's:`),
    command("coview enroll NAME"),
    needsKeys
      ? [
          h("p", "Move the file that it writes to the sensor's machine, and run there:"),
          command(`coview-node run NAME.toml ${view}`),
        ]
      : h("p", "It says what to do next."),
    h(
      "p.hint",
      "A source may also be ",
      h("code", "mic:default"),
      " or an RTSP address. This page goes on when a sensor connects.",
    ),
  ];
}

function showEmpty() {
  const taught = button(
    "It is empty now",
    async () => {
      taught.ariaBusy = taught.disabled = true;
      await reported(teachEmpty(now.zone));
      taught.ariaBusy = taught.disabled = false;
    },
    ".primary",
  );
  return [
    h(
      "p",
      "Aim the cameras by their pictures below. Then take everything away, and step out of view.",
    ),
    h("div.row", taught),
  ];
}

function teachTwo() {
  const what = now.zone.kind === "states" ? "Set up a state" : "Show a thing or make a sound";
  const which = now.zone.classes ? "One is taught. Now another. " : "";
  return h(
    "p",
    `${which}${what}, type its label under Teach, and hold the button for two seconds.`,
  );
}

function tryIt() {
  return [
    h(
      "p",
      "Show either again, and watch the answer. If it is wrong, press the right label under it.",
    ),
    h(
      "div.row",
      button(
        "It is right",
        () => finish("All set. A second lesson for each class makes it surer."),
        ".primary",
      ),
    ),
  ];
}

function steps() {
  const { views = [], classes = 0, kind = "objects" } = now.zone ?? {};
  const guessed = views.some((view) => view.background === "guess");
  return [
    ["Choose what to recognise", knows("kind") || classes > 0 || kind === "states", chooseKind],
    ["Connect a sensor", views.length > 0, addSensor],
    kind === "objects" && [
      "Show the empty scene",
      views.length > 0 && (!guessed || classes > 0),
      showEmpty,
    ],
    ["Teach two classes", classes >= 2, teachTwo],
    ["Try it", false, tryIt],
  ].filter(Boolean);
}

export function guideCard() {
  const element = h("section.card.guide", { "aria-label": "Getting started" });

  function update() {
    const { views = [], classes = 0 } = now.zone ?? {};
    if (!classes) learn("begun");
    const wanted = !views.length || (knows("begun") && !knows("finished"));
    element.hidden = now.status.read_only || !wanted;
    const all = steps();
    const at = all.findIndex(([, done]) => !done);
    redraw(element, [at, all.length, classes, views.length > 0], () => [
      h(
        "div.row.apart",
        h("h2", views.length ? "Getting started" : "No sensors yet"),
        views.length > 0 && button("Skip", () => finish(), ".link"),
      ),
      h(
        "ol.steps",
        all.map(([title, done], index) =>
          h(
            "li",
            { "aria-current": index === at && "step", "data-done": done },
            h("span.number", done ? [icon("good"), h("span.unseen", "Done:")] : `${index + 1}`),
            h("span.title", title),
          ),
        ),
      ),
      h("div.stack", { "aria-live": "polite" }, h("h3", all[at][0]), all[at][2]()),
    ]);
  }

  return { element, update };
}
