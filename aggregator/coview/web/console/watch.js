// What the aggregator is doing now: its status each second, and the chosen zone's every result.

import { address, get } from "./api.js";
import { sleep } from "./dom.js";

const KEPT = 300; // seconds of changes
const listeners = [];
const heard = new Map(); // by zone: its latest result, and when that came
let stream = null;
let streamed = null; // the stream's zone
let edits = 0;
let polls = 0;
let scheduled = false;

export const now = {
  status: null,
  zone: null, // the chosen one's status
  classes: [], // its labels
  changes: [], // its results, wherever a label or a view's state changed
  visit: null, // the id of the last visit that it was heard to end
  revision: "", // differs whenever what it was taught may have
  trouble: "", // why the aggregator cannot be reached
};

export function watch(listener) {
  listeners.push(listener);
}

export function resultOf(zone) {
  return heard.get(zone.name)?.result ?? null;
}

/** Seconds since the zone's last result, or 0 while it is fresh. */
export function staleness(zone) {
  if (!heard.has(zone.name)) return 0;
  const age = (performance.now() - heard.get(zone.name).at) / 1000;
  return now.trouble || age > 3 + 2 / zone.rate ? age : 0;
}

export function choose(name) {
  sessionStorage.setItem("zone", name);
  adopt(now.status);
  return poll();
}

/** Call it after changing anything. */
export function refresh() {
  edits += 1;
  return poll();
}

export async function start() {
  document.addEventListener("visibilitychange", () => (document.hidden ? listen() : poll()));
  setInterval(announce, 1000);
  for (;;) {
    if (!document.hidden) await poll();
    await sleep(1);
  }
}

async function poll() {
  const number = ++polls;
  try {
    const status = await get("status", {}, 5);
    if (number !== polls) return;
    if (now.trouble) edits += 1;
    now.trouble = "";
    adopt(status);
    const { name, kind, classes, examples } = now.zone ?? {};
    const revision = JSON.stringify([name, kind, classes, examples, status.undo_change, edits]);
    if (name && revision !== now.revision) {
      const reports = await get("classes", { zone: name });
      if (number !== polls) return;
      const blocked = now.zone.views.map((view) => `${view.name} blocked`);
      now.classes = reports.map(({ label }) => label).filter((label) => !blocked.includes(label));
      now.revision = revision;
    }
  } catch (error) {
    now.trouble = error.message;
  }
  listen();
  announce();
}

function adopt(status) {
  const { zones } = status;
  const zone =
    zones.find(({ name }) => name === (sessionStorage.getItem("zone") ?? now.zone?.name)) ??
    zones.find(({ views }) => views.length) ??
    zones[0] ??
    null;
  if (zone?.name !== now.zone?.name) Object.assign(now, { classes: [], changes: [], revision: "" });
  Object.assign(now, { status, zone });
  for (const { name, result } of zones) {
    // The stream is ahead of the status, unless it is broken.
    const flowing = name === streamed && performance.now() - heard.get(name)?.at < 1000;
    if (result && !flowing && result.time !== heard.get(name)?.result.time) take(result);
  }
}

/** A hidden tab gives up its stream, since a browser has few connections for each host. */
function listen() {
  const zone = document.hidden || now.trouble ? null : (now.zone?.name ?? null);
  if (zone === streamed && stream?.readyState !== EventSource.CLOSED) return;
  stream?.close();
  streamed = zone;
  stream = zone && new EventSource(address("events", { zone }));
  stream?.addEventListener("message", (event) => take(JSON.parse(event.data)));
  stream?.addEventListener("open", async () => {
    const recent = await get("recent", { zone }).catch(() => []);
    if (zone !== now.zone?.name || !recent.length) return;
    now.changes = [...recent, ...now.changes.filter(({ time }) => time > recent.at(-1).time)];
  });
}

function outline({ label, views }) {
  return JSON.stringify([label, Object.entries(views).map(([name, { state }]) => [name, state])]);
}

function take(result) {
  heard.set(result.zone, { result, at: performance.now() });
  if (result.zone === now.zone?.name) {
    const { changes } = now;
    now.visit = result.visits?.at(-1)?.id ?? now.visit;
    while (changes.at(-1)?.time > result.time) changes.pop(); // the clock was set back
    if (!changes.length || outline(changes.at(-1)) !== outline(result)) changes.push(result);
    while (changes[1]?.time < result.time - KEPT) changes.shift();
  }
  announce();
}

function announce() {
  if (scheduled) return;
  scheduled = true;
  requestAnimationFrame(() => {
    scheduled = false;
    for (const listener of listeners) listener();
  });
}
