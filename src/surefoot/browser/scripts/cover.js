// Detects controls that are covered, and the modal that covers them. An `Item` is an element's node in the snapshot's tree.
// A node's surface is the element that a person sees in its place, such as the styled label of a hidden checkbox.

/** @param {Node} node */
const surfaceOf = (node) => standIns.get(node) ?? /** @type {Element} */ (node instanceof Element ? node : parentOf(node));

/** Returns whether a click that lands on `hit` operates `node`. @param {Node} node @param {Element | null} hit */
function reaches(node, hit) {
  const surface = surfaceOf(node);
  if (!hit) return false;
  if (holds(surface, hit) || hit.closest("label")?.control === node) return true;
  // Text that is slotted straight into a shadow tree is reported as its host.
  if (shadowOf(hit) && holds(hit, surface)) return true;
  // A widget draws its value or placeholder over its own input.
  const wrapper = surface.matches("input, select") ? parentOf(surface) : node instanceof HTMLInputElement && takesText(node) ? surface : null;
  const widget = wrapper && parentOf(wrapper);
  return !!widget && widget.clientHeight < 80 && holds(widget, hit) && !hit.closest("a, button, input, select");
}

/** @param {Element | null} element */
function outermostFixed(element) {
  let found = null;
  for (; element; element = parentOf(element)) if (getComputedStyle(element).position === "fixed") found = element;
  return found;
}

/** Returns whether `hit` is part of an overlay that fills the viewport. @param {Element | null} hit @param {Node} below */
function isBackdrop(hit, below) {
  for (const part of hit ? ["::before", "::after"] : []) {
    const { position, width, height } = getComputedStyle(/** @type {Element} */ (hit), part);
    if (position === "fixed" && parseFloat(width) >= innerWidth * 0.9 && parseFloat(height) >= innerHeight * 0.9) return true;
  }
  if (hit === document.documentElement) return true; // the page is inert, or takes no pointer events
  for (let each = hit; each && !holds(each, below); each = parentOf(each)) {
    const { width, height } = each.getBoundingClientRect();
    if (width >= innerWidth * 0.9 && height >= innerHeight * 0.9) return true;
  }
  return false;
}

/**
 * Marks the covered controls, and returns the modal if there is one.
 * @param {Item[]} controls Those in the viewport. @param {Item[]} floating Fixed elements and dialogs, inner first.
 */
function markCovered(controls, floating) {
  const viewport = viewportArea();
  let backdrop = false;
  for (const item of controls) {
    const rects = surfaceOf(item.node).getClientRects();
    const { left, top, right, bottom } = intersection(rects.length > 1 ? rects[0] : item.area, viewport);
    const hit = elementAtPoint((left + right) / 2, (top + bottom) / 2);
    if (reaches(item.node, hit) || item.states.includes(" disabled")) continue;
    item.states += " covered";
    backdrop ||= isBackdrop(hit, item.node);
  }
  const usable = floating.filter((item) =>
    everything(item.children).some((each) => each.role === "frame" || (each.states.includes(" interactive") && !/ covered| offscreen/.test(each.states))),
  );
  const dialogs = usable.filter((item) => item.role === "dialog");
  const declared = dialogs.findLast((item) => surfaceOf(item.node).matches(":modal"));
  const central = () => outermostFixed(elementAtPoint(innerWidth / 2, innerHeight / 2));
  const isNoBar = (/** @type {Item} */ item) => widthOf(item.area) < innerWidth * 0.9 || heightOf(item.area) > 90;
  // With no native modal, a backdrop implies one: the last dialog, or the panel in the middle, or any that is no bar.
  const modal = declared ?? (backdrop ? (dialogs.at(-1) ?? usable.find((item) => item.node === central()) ?? usable.findLast(isNoBar)) : null);
  if (modal) Object.assign(modal, { role: "dialog", states: `${modal.states} modal` });
  return modal;
}

/** Marks the floating panels that lie under the modal, to tell them from toasts above it. @param {Item[]} items */
function markCoveredSheets(items) {
  const isOnTop = (/** @type {Item} */ { node, area, states, children }) => {
    if (children.length || / covered| offscreen/.test(states)) return false;
    return reaches(node, elementAtPoint((area.left + area.right) / 2, (area.top + area.bottom) / 2));
  };
  const isModal = (/** @type {Item} */ each) => each.states.includes(" modal");
  for (const item of items) {
    if (isModal(item)) continue;
    const parts = item.states.includes(" floating") ? [item, ...everything(item.children)] : null;
    if (parts && (parts.some(isModal) || !parts.some(isOnTop))) item.states += " covered";
    markCoveredSheets(item.children);
  }
}
