// Dragging across an element, by mouse, pen or finger.

const LEAST = 5; // pixels; less is a tap

/** Calls `moved(from, to)` with points `[x, y]` in shares of the element. */
export function onDrag(element, moved) {
  const clamp = (share) => Math.min(1, Math.max(0, share));
  const point = ({ clientX, clientY }) => {
    const box = element.getBoundingClientRect();
    return [clamp((clientX - box.left) / box.width), clamp((clientY - box.top) / box.height)];
  };
  let first = null;
  element.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    first = event;
    element.setPointerCapture(event.pointerId);
  });
  element.addEventListener("pointermove", (event) => {
    if (event.pointerId !== first?.pointerId) return;
    const far = Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY) > LEAST;
    if (far) moved(point(first), point(event));
  });
  for (const name of ["pointerup", "pointercancel"]) {
    element.addEventListener(name, () => (first = null));
  }
}
