// The picture kept with an example or doubt, or a note that there is none.

import { address } from "../api.js";
import { h } from "../dom.js";
import { now } from "../watch.js";
import { dayAndClock } from "../words.js";

const RETRY = 2000; // milliseconds; a new moment's picture may still be on its way

export function thumbnail({ zone, time }) {
  const none = h("span.thumbnail.none", { title: dayAndClock(time) }, "No picture");
  if (now.status.read_only) return none;
  const src = address("thumbnail", { zone, time });
  const image = h("img.thumbnail", { loading: "lazy", src, alt: dayAndClock(time) });
  const retry = () => Object.assign(image, { loading: "eager", src: `${src}&again` });
  image.addEventListener("load", () => none.replaceWith(image));
  image.addEventListener("error", () => {
    image.replaceWith(none);
    const isNew = now.zone?.result?.time - time < 70;
    if (isNew && image.loading === "lazy") setTimeout(retry, RETRY);
  });
  return image;
}
