// Drawing a camera's region of interest.

import { get, post } from "../api.js";
import { ask } from "../dialog.js";
import { button, field, fill, h } from "../dom.js";
import { change } from "../notices.js";
import { count } from "../words.js";
import { callout } from "./badge.js";
import { onDrag } from "./drag.js";
import { placeBox, preview } from "./preview.js";

const SAVE = "Save region";

export function drawRegion(view) {
  const picture = preview(view.zone, view.name);
  const box = h("div.region.drawn");
  const warning = h("div", { role: "alert" });
  const inputs = ["Left", "Top", "Width", "Height"].map((name, index) => {
    const limits = { min: index < 2 ? 0 : 1, max: 100, step: "any", required: true };
    return field(`${name} %`, h("input", { type: "number", oninput: typed, ...limits }));
  });
  let roi; // null goes back to the node's own setting
  let warned = null; // the submit button, once it has said what saving would cost

  function set(shares, show = true) {
    roi = shares;
    box.hidden = !roi;
    if (roi) placeBox(box, roi);
    if (show) {
      inputs.forEach(({ control }, index) => {
        control.value = roi ? +(roi[index] * 100).toFixed(1) : "";
        control.required = Boolean(roi);
      });
    }
    fill(warning, !roi && h("p.hint", "Saving goes back to the region in the node's settings."));
    if (warned) fill(warned, SAVE);
    warned = null;
  }

  function typed() {
    set(
      inputs.map(({ control }) => control.value / 100),
      false,
    );
  }

  async function save(submit) {
    if (String(roi) === String(view.roi)) return true;
    const request = { zone: view.zone, view: view.name, roi };
    const { retires } = warned ? {} : await post("roi", request);
    if (retires) {
      const cost = `This retires ${count(retires, "example")} whose frames ${view.name} lacks. `;
      fill(
        warning,
        callout(
          `${cost}They are kept, and count again when you choose this region among the earlier ones.`,
        ),
      );
      warned = fill(submit, "Retire and save");
      return false;
    }
    const next =
      view.background === "none" ? "" : " Now clear the scene, and teach the empty scene again.";
    await change(
      "roi",
      { ...request, confirm: true },
      () => `Saved the region of ${view.name}.${next}`,
    );
  }

  picture.classList.add("drawing");
  picture.append(box);
  onDrag(picture, (from, to) => {
    const [[x, right], [y, bottom]] = [0, 1].map((axis) =>
      [from[axis], to[axis]].map((share) => Math.round(share * 100)).sort((a, b) => a - b),
    );
    if (right > x && bottom > y) set([x, y, right - x, bottom - y].map((part) => part / 100));
  });
  const earlier = h("div.chips", { role: "group", "aria-label": "Earlier regions" });
  const offer = ({ roi: shares, examples }) => {
    const numbers = shares.map((share) => +(share * 100).toFixed(1)).join(", ");
    const text = `Earlier: ${numbers}${examples ? ` · ${count(examples, "example")}` : ""}`;
    return String(shares) !== String(view.roi) && button(text, () => set(shares), ".chip");
  };
  get("console/regions", { zone: view.zone, view: view.name }).then(
    (regions) => fill(earlier, regions.map(offer)),
    (error) => fill(warning, callout(error.message)),
  );
  set(view.roi);
  ask({
    title: `Region of ${view.name}`,
    body: [
      h(
        "p.hint",
        { tabindex: -1, autofocus: true },
        "Drag over the part that matters. The rest is ignored.",
      ),
      picture,
      h("div.numbers", inputs),
      h(
        "div.row",
        button("Whole picture", () => set([0, 0, 1, 1])),
        button("Node's setting", () => set(null)),
      ),
      earlier,
      warning,
    ],
    verb: SAVE,
    run: save,
  });
}
