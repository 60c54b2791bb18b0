// Whether a person can see a part of the page, by layout alone.
const SMALLEST_LEGIBLE = 3;

/** The node's ancestors as they are laid out, through slots and shadow roots, beginning with the nearest element. */
export function ancestors(node) {
  const chain = [];
  for (let at = node; at; at = at.assignedSlot ?? at.parentNode ?? at.host) {
    if (at instanceof Element) chain.push(at);
  }
  return chain;
}

/** checkVisibility is false for an element with no box of its own, such as a slot. */
function nearestBox(chain) {
  return chain.find((element) => getComputedStyle(element).display !== "contents");
}

export function isHidden(chain) {
  return !nearestBox(chain).checkVisibility({ visibilityProperty: true });
}

function intersect(a, b) {
  const [left, top] = [Math.max(a.left, b.left), Math.max(a.top, b.top)];
  const [right, bottom] = [Math.min(a.right, b.right), Math.min(a.bottom, b.bottom)];
  return new DOMRect(left, top, Math.max(0, right - left), Math.max(0, bottom - top));
}

function clip(rect, chain) {
  let shown = intersect(rect, new DOMRect(0, 0, innerWidth, innerHeight));
  let isEscaping = false;
  for (const element of chain.slice(0, chain.indexOf(document.body))) {
    const { position, overflow, display } = getComputedStyle(element);
    // An absolutely placed box is not clipped by the static boxes around it.
    if (isEscaping && position === "static") continue;
    if (overflow !== "visible" && display !== "contents") shown = intersect(shown, element.getBoundingClientRect());
    if (position === "fixed") break;
    isEscaping = position === "absolute";
  }
  return shown;
}

function isClear(colour) {
  return /^rgba\(.*, 0\)$/.test(colour);
}

/** Whether something with a background, such as a menu or the backdrop of a modal, lies over the rectangle's centre. */
function isCovered(rect, chain) {
  const scope = nearestBox(chain).getRootNode();
  for (const above of scope.elementsFromPoint(rect.x + rect.width / 2, rect.y + rect.height / 2)) {
    if (chain.includes(above)) return above.matches("html") && document.querySelector(":modal") !== null;
    if (above.matches(":modal")) return true;
    const parts = above.shadowRoot?.elementsFromPoint(rect.x + rect.width / 2, rect.y + rect.height / 2) ?? [];
    const layers = [above, ...parts.filter((part) => part.getRootNode() === above.shadowRoot)];
    if (layers.some((layer) => !isClear(getComputedStyle(layer).backgroundColor))) return true;
  }
  return false;
}

export function canSee(rect, chain) {
  const shown = clip(rect, chain);
  return (
    Math.min(shown.width, shown.height) >= SMALLEST_LEGIBLE &&
    shown.width * shown.height >= 0.5 * rect.width * rect.height &&
    nearestBox(chain).checkVisibility({ opacityProperty: true }) &&
    !isClear(getComputedStyle(chain[0]).color) &&
    !isCovered(shown, chain)
  );
}
