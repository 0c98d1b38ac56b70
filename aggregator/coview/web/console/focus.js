// When what has the focus goes away, the focus moves to what stood nearest to it.

let trail = []; // the last focused element, and then its neighbours and ancestors, nearest first

const isShown = (element) => element?.isConnected && element.checkVisibility();

function remember({ target }) {
  if (target.closest("dialog")) return;
  trail = [target];
  for (let at = target; at.parentElement && at !== document.body; at = at.parentElement) {
    if (at.matches("li, article")) trail.push(at.nextElementSibling, at.previousElementSibling);
    if (at.parentElement.matches("li, article, section, main")) trail.push(at.parentElement);
  }
}

/** It never lands on a button, which a second press would then press. */
function rescue() {
  const lost = document.activeElement === document.body || !isShown(document.activeElement);
  if (!lost || !trail.length || isShown(trail[0]) || document.querySelector("dialog")) return;
  const heir = trail.find(isShown) ?? document.querySelector("main");
  heir.tabIndex = -1;
  heir.focus({ preventScroll: true });
}

export function keepFocus() {
  document.addEventListener("focusin", remember);
  const changes = { subtree: true, childList: true, attributeFilter: ["hidden"] };
  new MutationObserver(rescue).observe(document.body, changes);
}
