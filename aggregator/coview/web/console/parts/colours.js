// Each label keeps one colour, in every chart.

const hues = new Map();

/** Steps of the golden angle keep the first few labels far apart. */
export function coloured(element, label) {
  if (!hues.has(label)) hues.set(label, 215 + hues.size * 137.5);
  element.style.setProperty("--hue", hues.get(label));
  return element;
}
