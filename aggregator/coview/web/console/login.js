// Trades the token for a cookie. The token comes from the address, or from the person.

import { ask } from "./dialog.js";
import { field, h } from "./dom.js";

let asking = null;

async function present(token) {
  const wrong = new Error("That is not this aggregator's token.");
  if (!/^[\w-]+$/.test(token)) throw wrong;
  const options = { method: "POST", headers: { Authorization: `Bearer ${token}` } };
  const response = await fetch("api/login", options).catch(() => {
    throw new Error("The aggregator did not answer.");
  });
  if (!response.ok) throw wrong;
  if ((await fetch("api/status")).status === 401) {
    throw new Error("The token is right, but this browser refused the cookie. Allow cookies here.");
  }
}

/** A wrong one is dropped, and the next request then asks for another. */
export async function takeTokenFromAddress() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return;
  history.replaceState(null, "", location.pathname);
  await present(token).catch(() => {});
}

export function logIn() {
  const input = h("input", { type: "password", required: true, autocomplete: "current-password" });
  asking ??= new Promise((resolve) =>
    ask({
      title: "Enter the token",
      body: [
        h("p.hint", "It is in the file ", h("code", "token"), " in the aggregator's home folder."),
        field("Token", input),
      ],
      verb: "Sign in",
      needed: true,
      run: () => present(input.value.trim()).then(resolve),
    }),
  ).finally(() => (asking = null));
  return asking;
}
