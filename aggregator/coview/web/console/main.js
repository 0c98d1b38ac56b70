// The frame around the pages: navigation, zones, undo and the state of the connection.

import { button, fill, h, keyedList, redraw, setText } from "./dom.js";
import { icon } from "./icons.js";
import { takeTokenFromAddress } from "./login.js";
import { undo } from "./notices.js";
import { classesPage } from "./pages/classes.js";
import { doubtsPage } from "./pages/doubts.js";
import { fleetPage } from "./pages/fleet.js";
import { livePage } from "./pages/live.js";
import { recordingPage } from "./pages/recording.js";
import { recordingsPage } from "./pages/recordings.js";
import { badge, callout } from "./parts/badge.js";
import { choose, now, resultOf, staleness, start, watch } from "./watch.js";
import { answerText } from "./words.js";

// Each makes `{element, update}`, and is made again when the zone changes.
const PAGES = {
  live: ["Live", livePage],
  classes: ["Classes", classesPage],
  doubts: ["Doubts", doubtsPage],
  fleet: ["Fleet", fleetPage],
  recordings: ["Recordings", (name) => (name ? recordingPage(name) : recordingsPage())],
};
const main = document.querySelector("main");
const [pages, zones, alerts, connection, undoButton] = "pages zones alerts connection undo"
  .split(" ")
  .map((id) => document.getElementById(id));
let page = null;

const listPages = keyedList(pages, String, (name) => {
  const tally = h("span.tally");
  const element = h("a", { href: `#${name}` }, icon(name), h("span", PAGES[name][0]), tally);
  const update = () => {
    const troubled = now.status.zones.flatMap((zone) => zone.views).filter((view) => view.problem);
    setText(tally, String({ doubts: now.zone?.doubts, fleet: troubled.length }[name] || ""));
    element.ariaCurrent = name === page.name ? "page" : null;
  };
  return { element, update };
});

const listZones = keyedList(
  zones,
  (zone) => zone.name,
  ({ name }) => {
    const answer = h("strong", { dir: "auto" });
    const element = button([h("span", name), answer], () => choose(name));
    const update = (zone) => {
      const result = resultOf(zone);
      setText(answer, result && !staleness(zone) ? answerText(result.label) : "No results");
      element.ariaPressed = name === now.zone.name;
    };
    return { element, update };
  },
);

function showConnection() {
  const { trouble, status, zone } = now;
  const [state, word] = trouble
    ? ["missing", "Offline"]
    : zone && staleness(zone)
      ? ["degraded", "Stale"]
      : ["clean", status?.read_only ? "Replay" : "Connected"];
  redraw(connection, [word, !status], () => (status || trouble) && badge(state, word));
  const lost = `Connection lost. ${trouble} Trying again…`;
  const problems = trouble ? [lost] : (status?.problems ?? []);
  redraw(alerts, problems, () => problems.map(callout));
  document.body.classList.toggle("offline", Boolean(trouble));
}

function update() {
  showConnection();
  if (!now.status) return;
  const names = Object.keys(PAGES).filter((name) => name !== "recordings" || !now.status.read_only);
  const [asked, query] = location.hash.slice(1).split("?");
  const name = names.includes(asked) ? asked : "live";
  const key = JSON.stringify([name, query, now.zone?.name, now.status.read_only]);
  if (key !== page?.key) {
    const [title, make] = PAGES[name];
    page = { name, key, ...make(new URLSearchParams(query).get("name")) };
    fill(main, page.element);
    document.title = `${title} · Coview`;
  }
  page.update();
  listPages(names);
  listZones(now.status.zones);
  zones.hidden = now.status.zones.length < 2;
  undoButton.hidden = !now.status.undo;
  redraw(undoButton, now.status.undo, () => [icon("undo"), "Undo ", h("span", now.status.undo)]);
}

undoButton.addEventListener("click", () => undo(now.status.undo_change));
addEventListener("hashchange", async () => {
  if (location.hash.startsWith("#token=")) return location.reload();
  update();
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
});
watch(update);
await takeTokenFromAddress();
start();
