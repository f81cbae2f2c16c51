// Finds what is one gesture away: the items of a closed menu ("offers"), and the controls that a row shows on hover ("tools").
// An `Item` is an element's node in the tree that becomes a snapshot. Its `controls` counts the controls in it, and
// the role "clickable" is for an element that takes clicks but has no role of its own.

const MOST_OFFERS = 300;
const MOST_HOVER_TOOLS = 12;
const ITEM = "a, button, label, [role^=menuitem], [role=option], [data-value], [onclick]";
const MARKS = /^[✓✔▾▼▴▲⌄]\s*|\s*[✓✔▾▼▴▲⌄]$/g;

/** Holds the inferred roles of the items of custom dropdowns and menus, which declare none. @type {WeakMap<Element, string>} */
const drawnItems = new WeakMap();

/** Holds a selector for whatever the page's `:hover` rules would show. */
let shownOnHover = "";

/** Returns the outermost clickable elements in `holder`, visible or not. @param {Element} holder @param {Element[]} found */
function pressablesIn(holder, found = [], cursor = getComputedStyle(holder).cursor) {
  for (const child of holder.children) {
    const style = getComputedStyle(child);
    if (style.display === "none" || found.length >= MOST_OFFERS) continue;
    const points = style.cursor === "pointer" && cursor !== "pointer";
    if (child.matches(ITEM) || ((points || listens(child)) && !child.querySelector(ITEM))) found.push(child);
    else pressablesIn(child, found, style.cursor);
  }
  return found;
}

/** Returns the list that a control opens: its `aria-controls`, or a floating next sibling or last child. @param {Element} control */
function menuOf(control) {
  const [named] = control.hasAttribute("aria-controls") ? pointedAt(control, "aria-controls") : [];
  if (named?.matches("[role=menu], [role=listbox]")) return named;
  const floats = (/** @type {Element | null} */ each) =>
    each?.firstElementChild && each.localName !== "svg" && !each.matches(ITEM) && each.className !== control.className &&
    getComputedStyle(each).position === "absolute";
  return [control.nextElementSibling, control.lastElementChild].find(floats) ?? null;
}

/**
 * Returns the items of a control's menu. A plain box that shows one of them, or whose items are values, becomes a dropdown.
 * @param {Element} element @param {Item} item @param {string} shownText @returns {{offers: string, choice?: string} | null}
 */
function describeMenu(element, item, shownText) {
  const menu = menuOf(element);
  const items = menu ? pressablesIn(menu) : [];
  const labels = items.map((each) => squash(wordsIn(each)).replace(MARKS, "")).filter(Boolean);
  if (!menu || labels.length < 2 || menu.matches("dialog, [role=dialog]")) return null;
  if (shownOnHover && menu.matches(shownOnHover) && !isAMenu(menu, items)) return null;
  const isOpen = menu.checkVisibility({ opacityProperty: true, visibilityProperty: true }) && !isTiny(areaOf(menu));
  const offers = isOpen ? "" : labels.join("\n");
  const choice = shownText.replace(MARKS, "");
  const holdsValues = labels.includes(choice) || items.every((each) => each.matches("[data-value], [role=option]"));
  const isDropdown = item.role === "clickable" && choice && holdsValues && !element.contains(menu);
  for (const each of items) drawnItems.set(each, isDropdown || takesText(element) || item.role === "combobox" ? "option" : "menuitem");
  if (!isDropdown) return { offers };
  item.role = "combobox";
  if (isOpen && !element.hasAttribute("aria-expanded")) item.states += " expanded";
  return { offers, choice };
}

/** Tells a menu, whose items are stacked, from a row's tools, which are side by side. @param {Element} holder @param {Element[]} items */
function isAMenu(holder, [first, second]) {
  if (holder.closest("nav, [role=navigation], [role=menubar], [role=menu]")) return true;
  if (!second) return false;
  if (hasSize(areaOf(first))) return areaOf(second).top >= areaOf(first).bottom && !isIconSized(areaOf(first));
  return getComputedStyle(first).display === "block" || tagOf(first.parentElement ?? first) === "li";
}

/** @param {Element} hidden */
const awaitsHover = (hidden) =>
  !!shownOnHover && hidden.matches(shownOnHover) && !hidden.matches("input, select") && !!parentOf(hidden)?.checkVisibility({ visibilityProperty: true });

/**
 * Returns the controls that a hover would reveal. Text fields are left out, since a hidden one may be a honeypot.
 * @param {Element} hidden @param {Inherited} above @returns {Item[]}
 */
function hoverTools(hidden, above) {
  const host = lineage(hidden).slice(1).find((each) => !isTiny(areaOf(each)));
  if (!host) return [];
  const inner = hidden.matches(ITEM) ? [hidden] : pressablesIn(hidden);
  const isItselfATool = !inner.length && (listens(hidden) || hidden.hasAttribute("title"));
  const tools = isItselfATool ? [hidden] : inner;
  if (inner[0] !== hidden && isAMenu(hidden, tools)) return [];
  const area = areaOf(host);
  const isPermalink = (/** @type {Element} */ each) => /^#[^/!]/.test(each.getAttribute("href") ?? "") && squash(each.textContent ?? "").length < 2;
  return tools.slice(0, MOST_HOVER_TOOLS).filter((each) => !isPermalink(each) && tagOf(each) !== "label").map((tool) => {
    const role = roleOf(tool, tagOf(tool));
    const states = overlaps(area, above.shown) ? " on_hover" : " on_hover offscreen";
    const item = newItem(tool, CONTROL_ROLES.has(role) ? role : "clickable", tagOf(tool), "", states, area);
    const words = squash(wordsIn(tool));
    if (words) item.children.push(newItem(tool, "text", "", words, "", area));
    describeControl(tool, item, above);
    // Python moves the pointer onto the host to reveal the tool.
    Object.assign(item.more?.attributes ?? {}, { host: String(numberOf(host)) });
    // It is not visible yet, so it does not affect whether its row is itself a control.
    return Object.assign(item, { controls: 0 });
  });
}
