// Finds the point at which a click hits an element, trying several spots on it and scrolling if necessary.
// A `number` is Python's id for a node. A node's surface is the element that a person sees in its place, such as a styled label.

const SPOTS = [[0.5, 0.5], [0.25, 0.5], [0.75, 0.5], [0.5, 0.2], [0.5, 0.8], [0.05, 0.5], [0.95, 0.5], [0.1, 0.1], [0.9, 0.9]];
const NATIVE_CONTROLS = "a[href], button, input, select, textarea, [role=button], [role=link], [role=checkbox], [onclick]";

/** @param {Node} node @returns {DOMRect[]} */
function rectsOf(node) {
  if (node instanceof Element) return [...surfaceOf(node).getClientRects()];
  const range = document.createRange();
  range.selectNodeContents(node);
  return [...range.getClientRects()];
}

/** A click on a row must not land on the row's own Delete button. @param {Element} surface @param {Node} node @param {Element} hit */
function landsOnInnerControl(surface, node, hit) {
  for (let /** @type {Element | null} */ each = hit; each && each !== surface && holds(surface, each); each = parentOf(each))
    if (each !== node && (each.matches(NATIVE_CONTROLS) || listening.has(each)) && each.clientWidth < surface.clientWidth * 0.6) return true;
  return false;
}

/** @param {Node} node @param {number[]} preferred A spot as fractions of the width and height. */
function reachablePoint(node, preferred) {
  const surface = surfaceOf(node);
  let fallback = null;
  for (const rect of rectsOf(node)) {
    if (!overlaps(rect, viewportArea())) continue;
    const { left, top, right, bottom } = intersection(rect, viewportArea());
    for (const [across, down] of [preferred, ...SPOTS]) {
      const point = { x: left + (right - left) * across, y: top + (bottom - top) * down };
      const hit = elementAtPoint(point.x, point.y);
      if (!hit || !reaches(node, hit)) continue;
      if (!landsOnInnerControl(surface, node, hit)) return point;
      if (surface.matches(NATIVE_CONTROLS) && !hit.matches(NATIVE_CONTROLS)) fallback ??= point;
    }
  }
  return fallback;
}

/** Returns whether a node has been hidden since the page was read. @param {Node} node */
function hasVanished(node) {
  const surface = surfaceOf(node);
  if (surface.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
  return getComputedStyle(surface).display !== "contents" && !overlaysItsPicture(surface, surface.getBoundingClientRect());
}

/** Returns a point that hits the node, or the reason that none does. It scrolls only if it must. @param {number} number @param {number[]} preferred */
function aim(number, preferred) {
  const node = nodeAt(number);
  const surface = surfaceOf(node);
  if (hasVanished(node)) return { miss: "hidden" };
  let point = reachablePoint(node, preferred);
  const scrolled = !point;
  for (const block of /** @type {const} */ (["center", "end", "start"])) {
    if (point) break;
    surface.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
    point = reachablePoint(node, preferred);
  }
  // Sticky bars may cover the middle and both edges.
  for (const down of [0.25, 0.75]) {
    if (point) break;
    scrollBy({ top: surface.getBoundingClientRect().top - innerHeight * down, behavior: "instant" });
    point = reachablePoint(node, preferred);
  }
  if (point) return { ...point, scrolled };
  const { left, top, right, bottom } = surface.getBoundingClientRect();
  const hit = elementAtPoint((left + right) / 2, (top + bottom) / 2);
  const cover = outermostFixed(hit);
  if (isBackdrop(hit, node) || (cover && !holds(cover, node)))
    return { miss: "covered", by: squash(/** @type {HTMLElement} */ (cover ?? hit).innerText ?? "").slice(0, 80) };
  return { miss: "unreachable" };
}

/** Returns the boxes of an element and its parent. @param {number} number */
function placeOf(number) {
  const surface = surfaceOf(nodeAt(number));
  return [surface, parentOf(surface) ?? surface].map(areaOf).map((area) => [area.left, area.top, widthOf(area), heightOf(area)]);
}

/** Converts a point in a child frame to this frame's viewport. @param {number} number @param {number} x @param {number} y */
function aimThroughFrame(number, x, y) {
  const frame = elementAt(number);
  const scale = frame.getBoundingClientRect().width / frame.offsetWidth;
  const place = () => ({ x: contentArea(frame).left + x * scale, y: contentArea(frame).top + y * scale });
  const clear = () => elementAtPoint(place().x, place().y) === frame;
  const scrolled = !clear();
  if (scrolled) frame.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  if (!clear()) scrollBy({ top: place().y - innerHeight / 2, behavior: "instant" });
  return clear() ? { ...place(), scrolled } : { miss: "covered", by: "" };
}

