// Decides whether an element with no control role, such as a `<div>`, is clickable anyway. It needs a sign: a pointer
// cursor, a click listener, a tab stop, `draggable` or a place in a custom menu. It must not be a whole region, nor
// merely a wrapper around the real controls. An element's `item` is its node in the tree being built. Its children are
// already known, and `controls` counts those in it.

const TALLEST_ROW_PX = 200;
const WIDEST_BLANK_CONTROL_PX = 300;

/** Returns whether it has a click handler. An element that names an action or a URL often has a delegated one. @param {Element} element */
const listens = (element) =>
  listening.has(element) || element.hasAttribute("onclick") || element.hasAttribute("data-href") ||
  (tagOf(element) !== "form" && /^(click->|[\w-]+$)/.test(element.getAttribute("data-action") ?? ""));

/** Returns whether a sibling of the same class listens too, as in a list. @param {Element} element */
const isOneOfSeveral = (element) =>
  [element.previousElementSibling, element.nextElementSibling].some((each) => each && listens(each) && each.classList[0] === element.classList[0]);

/** Returns whether it is too big to be one control, as a form, a list or a panel is. @param {Item} item */
function isARegion(item) {
  if (/^(frame|form|list|table)$/.test(item.role) || item.more?.scroll) return true;
  if (widthOf(item.area) * heightOf(item.area) > (innerWidth * innerHeight) / 2) return true;
  const isARow = (/** @type {Item} */ each) => each.role === "row";
  return item.children.some(isARow) || (!item.controls && everything(item.children).filter(isARow).length > 2);
}

/** @param {Element} element @param {Item} item @param {string} cursor @param {Inherited} above What its parent passes down. */
function invitesClicks(element, item, cursor, above) {
  const hasListener = listens(element) || drawnItems.has(element); // the latter holds the items of custom menus
  // A link with no address shows its pointer even where its row does too.
  const hasOwnCursor = cursor !== above.cursor || (item.tag === "a" && item.children.length > 0);
  const looksClickable = element.getAttribute("draggable") === "true" || (hasOwnCursor && /pointer|grab|move|not-allowed/.test(cursor));
  const takesFocus = element.hasAttribute("tabindex") && /** @type {HTMLElement} */ (element).tabIndex >= 0;
  if (!hasListener && !looksClickable && !takesFocus) return false;
  if ((element instanceof HTMLLabelElement && namesAField(element)) || isARegion(item)) return false;
  if (looksClickable) return !item.controls || saysMoreThanItsControls(item);
  const isBackdropOrSplitter = !item.children.length && (widthOf(item.area) > WIDEST_BLANK_CONTROL_PX || cursor.endsWith("resize"));
  if (isBackdropOrSplitter) return false;
  // A listener on an ancestor of controls is nearly always event delegation, unless that ancestor is a row.
  const isARow = hasListener && (item.role === "row" || (isOneOfSeveral(element) && heightOf(item.area) < TALLEST_ROW_PX));
  if (item.controls) return isARow && (item.role === "row" || saysMoreThanItsControls(item));
  return isARow || item.children.length <= (hasListener ? 6 : 2);
}

/** Returns whether a label belongs to a field. Scripts often connect one that the markup does not. @param {HTMLLabelElement} label */
const namesAField = (label) => !!(label.control || label.htmlFor || label.parentElement?.querySelector(":scope > :is(input, select, textarea)"));

/** Tells a card that holds a button, which is clickable itself, from a wrapper around a field, label and hint. @param {Item} group */
function saysMoreThanItsControls(group) {
  const parts = everything(group.children);
  const controls = parts.filter((each) => each.states.includes(" interactive"));
  const bare = (/** @type {Item} */ each) => each.name.replace(/^\*\s*|[\s:*]+$/g, "");
  const isLabel = (/** @type {Item} */ each) => each.states.includes(" label") || controls.some((control) => control.name && control.name === bare(each));
  const isField = (/** @type {Item} */ each) => each.more?.value !== undefined || /checkbox|radio|switch/.test(each.role);
  const texts = parts.filter((each) => each.role === "text");
  if (controls.length === 1 && isField(controls[0]) && group.role !== "row" && texts.some(isLabel)) return false;
  return group.children.some((child) => !child.controls && child.role !== "img" && !isLabel(child));
}
