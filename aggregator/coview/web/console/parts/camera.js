// Adding a network camera by its address.

import { ask } from "../dialog.js";
import { button, field, h } from "../dom.js";
import { change } from "../notices.js";
import { now } from "../state.js";
import { labelInput } from "./label.js";

function freeName(zone) {
  const taken =
    now.status.zones.find(({ name }) => name === zone)?.views.map(({ name }) => name) ?? [];
  return ["cam", ...taken.map((_, index) => `cam${index + 2}`)].find(
    (name) => !taken.includes(name),
  );
}

function askCamera(zone) {
  const [address, name, place] = ["", freeName(zone), zone].map(labelInput);
  address.placeholder = "rtsp://user:password@192.168.1.20/stream";
  ask({
    title: "Add a camera",
    body: [
      field("Address", address),
      h("div.numbers", field("Name", name), field("Zone", place)),
      h(
        "p.hint",
        "The aggregator's machine reads the camera, and keeps its address. It waits for a first picture.",
      ),
    ],
    verb: "Connect",
    run: () =>
      change(
        "console/cameras",
        { address: address.value, name: name.value.trim(), zone: place.value.trim() },
        (added) => `Added the camera ${added.name}.`,
      ),
  });
}

export function addCameraButton(style = "") {
  return button("Add a camera", () => askCamera(now.zone?.name ?? "default"), style);
}
