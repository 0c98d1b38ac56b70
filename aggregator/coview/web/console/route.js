// The address, which holds the page, the zone and any filters: `#visits?zone=bench&unsure=1`.

import { now } from "./state.js";

export function route() {
  const [page, query] = location.hash.slice(1).split("?");
  return { ...Object.fromEntries(new URLSearchParams(query)), page };
}

export function withQuery(path, query) {
  const given = Object.entries(query).filter(([, value]) => value != null);
  const pairs = given.flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  return `${path}${pairs.length ? "?" : ""}${new URLSearchParams(pairs)}`;
}

/** It stays in the chosen zone, unless another is given. */
export function link(to) {
  const { page, ...query } = { zone: now.zone?.name, ...to };
  return withQuery(`#${page}`, query);
}
