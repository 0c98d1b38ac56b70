// A double click, a double tap or a bouncing key presses once, whatever has slid into its place.

const QUICK = 400; // milliseconds
const NEAR = 16; // pixels
let last = null; // the last click that pressed a button

function repeats(event) {
  if (!last) return false;
  if (event.detail > 1) return true;
  if (event.timeStamp - last.timeStamp > QUICK) return false;
  if (!event.detail) return !last.detail && event.target === last.target;
  return Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY) < NEAR;
}

function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

export function pressOnce() {
  addEventListener(
    "click",
    (event) => {
      if (!event.isTrusted) return;
      if (repeats(event)) swallow(event);
      else last = event.target.closest("button") ? event : null;
    },
    true,
  );
  addEventListener(
    "keydown",
    (event) => event.repeat && event.key === "Enter" && swallow(event),
    true,
  );
}
