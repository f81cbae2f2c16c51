// Defines an item, which is a node of the pruned tree that becomes a snapshot, and fills in those that are not
// controls. A picture is kept unless it is an icon of which nothing is known. A container is kept if it has content and
// also has a role, groups several items, floats or scrolls. Cells, frames, progress bars and busy elements are kept
// even if empty. Any other is a mere wrapper, whose children take its place.

const LARGEST_ICON_PX = 48;
/** An empty cell keeps its place, however narrow, or the columns after it would shift. */
const CELL_ROLES = setOf("cell columnheader rowheader");
const KEPT_WHEN_EMPTY = setOf("frame progressbar");
const saysBusy = remembered((classes) => /(^|[\s_-])(spinner|loader|loading)(\s|-border|$)/.test(classes));

/**
 * @typedef {object} Item
 * @property {Node} node
 * @property {string} role
 * @property {string} tag
 * @property {string} name
 * @property {string} states Each with a space before it.
 * @property {Area} area
 * @property {Item[]} children
 * @property {number} controls How many controls it is or holds.
 * @property {{value?: string, attributes?: Record<string, string>, options?: unknown[], scroll?: number[]}} [more]
 */

/** @param {Node} node @param {string} role @param {string} tag @param {string} name @param {string} states @param {Area} area @returns {Item} */
const newItem = (node, role, tag, name, states, area) => ({ node, role, tag, name, states, area, children: [], controls: 0, more: undefined });

/** @param {Item[]} items @param {Item[]} found @returns {Item[]} */
function everything(items, found = []) {
  for (const item of items) {
    found.push(item);
    everything(item.children, found);
  }
  return found;
}

/** @param {Element} element @param {Item} item */
function isPicture(element, item) {
  if (item.role === "img") return true;
  if (item.children.length) return false;
  return item.tag === "svg" || ((item.tag === "i" || item.tag === "span") && !item.role && !element.firstChild && isIconSized(item.area));
}

/** @param {Area} area */
const isIconSized = (area) => area.right - area.left <= LARGEST_ICON_PX && area.bottom - area.top <= LARGEST_ICON_PX;

/**
 * Fills in a container's or an image's item. Returns false for a wrapper that adds nothing, and for a nameless icon.
 * @param {Element} element @param {Item} item @param {Inherited} above What its parent passes down.
 * @param {{visible: boolean, classes: string, floats: boolean}} look
 */
function describeContainer(element, item, above, { visible, classes, floats }) {
  const { children } = item;
  const busy = visible && (element.getAttribute("aria-busy") === "true" || saysBusy(classes));
  if (busy) item.states += " busy";
  if (visible && isPicture(element, item)) {
    item.role = "img";
    item.name = squash(element.getAttribute("alt") ?? "") || statedName(element);
    if (item.name || !isIconSized(item.area)) return true;
    guessName(element, item);
    const attributes = { icon: item.name ? "" : markupWords(element), hint: tooltipOf(element) };
    item.more = { attributes };
    return busy || !!(item.name || attributes.icon);
  }
  const mayBeEmpty = CELL_ROLES.has(item.role) || busy || (visible && KEPT_WHEN_EMPTY.has(item.role));
  if (!children.length && !mayBeEmpty) return false;
  const isLive = /polite|assertive/.test(element.getAttribute("aria-live") ?? "");
  if (isLive && !item.controls && heightOf(item.area) < TALLEST_MESSAGE_PX) item.role ||= "status";
  if (!item.role && children.length < 2 && !floats && !busy && !item.more) return false;
  if (item.role) item.name = statedName(element);
  else item.role = "generic";
  if (item.role === "frame") {
    item.area = contentArea(element);
    item.name ||= element.getAttribute("title") ?? "";
  }
  item.states += above.textStates.replace(" label", "");
  (item.more ??= {}).attributes = containerAttributes(element, item, classes);
  return true;
}

/** @param {Element} element @param {Item} item @param {string} classes */
function containerAttributes(element, { tag, role }, classes) {
  /** @type {Record<string, string>} */
  const attributes = classes ? { class: classes.slice(0, 120) } : {};
  if (role === "table" && element.ariaRowCount) attributes["aria-rowcount"] = element.ariaRowCount;
  if (tag === "form") Object.assign(attributes, destinationOf(element));
  let copied = CELL_ROLES.has(role) ? ["id", "aria-sort"] : ["id"];
  if (tag === "form") copied = ["id", "method"];
  if (tag === "td" || tag === "th") copied = ["colspan", "rowspan", "aria-sort"];
  for (const name of copied)
    if (element.hasAttribute(name)) attributes[name] = element.getAttribute(name) ?? "";
  if (tag === "table" && element instanceof HTMLTableElement) attributes.rows = String(element.rows.length);
  if (tag === "tr" && element.parentElement?.localName === "tfoot") attributes.foot = "";
  if (role === "table") attributes.lang = languageOf(element);
  return attributes;
}

/** Returns a form's action, and whether it has a hidden number, as a pagination form does. @param {Element} form */
function destinationOf(form) {
  const action = URL.parse(form.getAttribute("action") ?? "", document.baseURI)?.href ?? "";
  const hidden = [...form.querySelectorAll("input[type=hidden]")];
  return hidden.some((each) => /^\d{1,6}$/.test(each.getAttribute("value") ?? "")) ? { action, numbered: "" } : { action };
}

/** Sorts items by position, because a virtual list recycles its rows out of DOM order. @param {Item[]} items */
function putInShownOrder(items) {
  const [first] = items;
  const isPlaced = (/** @type {Item} */ each) => each.states.includes(" floating") && each.role === first.role;
  if (items.length < 2 || !items.every(isPlaced)) return;
  if (items.every((each) => each.area.left === first.area.left)) items.sort((a, b) => a.area.top - b.area.top);
  else if (CELL_ROLES.has(first.role)) items.sort((a, b) => a.area.left - b.area.left);
}

/** Returns the area of a frame's own viewport. @param {Element} frame @returns {Area} */
function contentArea(frame) {
  const rect = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  const left = rect.left + frame.clientLeft + parseFloat(style.paddingLeft);
  const top = rect.top + frame.clientTop + parseFloat(style.paddingTop);
  return { left, top, right: rect.right, bottom: rect.bottom };
}
