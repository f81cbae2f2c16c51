// Classifies an element for walk.js, after its children: as a control, an image, a container, or nothing worth keeping.

const MOST_OPTIONS = 2000;
const LARGEST_ICON_PX = 48;
const TALLEST_ROW_PX = 200;
const WIDEST_BLANK_CONTROL_PX = 300;
/** An empty cell keeps its place, however narrow, or the columns after it would shift. */
const CELL_ROLES = setOf("cell columnheader rowheader");
const KEPT_WHEN_EMPTY = setOf("frame progressbar");
const HAS_A_WORD = /\p{L}{3}|\p{Ll}{2}|\p{Lo}/u;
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

/** Returns the hidden checkbox, radio or file input that a styled label stands for. @param {HTMLLabelElement} element */
function hiddenControlOf(element) {
  const { control } = element;
  if (!control?.matches("[type=checkbox], [type=radio], [type=file]") || canBeSeen(control)) return undefined;
  const first = labelsOf(control).find(canBeSeen);
  const rect = control.getBoundingClientRect();
  const walkedAnyway = control.checkVisibility() && !isClippedAway(getComputedStyle(control), rect) && overlaysItsPicture(control, rect);
  return first === element && !walkedAnyway ? control : undefined;
}

/** Returns whether it has a click handler. An element that names an action or a URL often has a delegated one. @param {Element} element */
const listens = (element) =>
  listening.has(element) || element.hasAttribute("onclick") || element.hasAttribute("data-href") ||
  (tagOf(element) !== "form" && /^(click->|[\w-]+$)/.test(element.getAttribute("data-action") ?? ""));

/** @param {Element} element */
const isOneOfSeveral = (element) =>
  [element.previousElementSibling, element.nextElementSibling].some((each) => each && listens(each) && each.classList[0] === element.classList[0]);

/** Returns whether an element with no control role is clickable anyway. @param {Element} element @param {Item} item @param {string} cursor @param {Inherited} above */
function invitesClicks(element, item, cursor, above) {
  const hasListener = listens(element) || drawnItems.has(element);
  // A link with no address shows its pointer even where its row does too.
  const hasOwnCursor = cursor !== above.cursor || (item.tag === "a" && item.children.length > 0);
  const looksClickable = element.getAttribute("draggable") === "true" || (hasOwnCursor && /pointer|grab|move|not-allowed/.test(cursor));
  const takesFocus = element.hasAttribute("tabindex") && /** @type {HTMLElement} */ (element).tabIndex >= 0;
  if (!hasListener && !looksClickable && !takesFocus) return false;
  if (item.role === "frame" || item.role === "form" || (element instanceof HTMLLabelElement && namesAField(element))) return false;
  const { left, top, right, bottom } = item.area;
  if ((right - left) * (bottom - top) > (innerWidth * innerHeight) / 2 || item.more?.scroll) return false;
  if (item.role === "list" || item.role === "table" || item.children.some((each) => each.role === "row")) return false;
  if (!item.controls && everything(item.children).filter((each) => each.role === "row").length > 2) return false;
  if (!looksClickable && !item.children.length && right - left > WIDEST_BLANK_CONTROL_PX) return false;
  if (looksClickable) return !item.controls || saysMoreThanItsControls(item);
  if (cursor.endsWith("resize") && !item.children.length) return false;
  // A listener on an ancestor of controls is nearly always event delegation.
  const isARow = hasListener && (item.role === "row" || (isOneOfSeveral(element) && heightOf(item.area) < TALLEST_ROW_PX));
  if (item.controls) return isARow && (item.role === "row" || saysMoreThanItsControls(item));
  return isARow || item.children.length <= (hasListener ? 6 : 2);
}

/** Returns whether a label belongs to a field. Scripts often connect one that the markup does not. @param {HTMLLabelElement} label */
const namesAField = (label) => !!(label.control || label.htmlFor || label.parentElement?.querySelector(":scope > :is(input, select, textarea)"));

/** Returns whether a widget is built around a hidden `<select>`, which makes it a dropdown. @param {Element} element @param {Item} item */
function wrapsASelect(element, item) {
  if (item.role || item.area.bottom - item.area.top > 150 || !(listening.has(element) || element.hasAttribute("tabindex"))) return false;
  const select = element.querySelector(":scope > select");
  return !!select && !canBeSeen(select);
}

/**
 * Returns the hidden `<select>` beside a widget, if this link, button or nameless input operates it.
 * @param {Element} element @param {Item} item
 */
function selectDrawnBy(element, item) {
  const goesNowhere = item.role === "link" && /^(javascript:|#?$)/.test(element.getAttribute("href") ?? "");
  const isBare = item.role === "textbox" && item.tag === "input" && !element.hasAttribute("name");
  if (!(goesNowhere || isBare || item.role === "clickable" || (item.role === "button" && !element.matches("[type=submit]")))) return null;
  /** @type {Element | null} */
  let holder = isBare ? element.parentElement : element;
  for (let up = 0; holder && up < 3; up++, holder = holder.parentElement) {
    const select = [holder.previousElementSibling, holder.nextElementSibling].find((each) => each instanceof HTMLSelectElement);
    if (!(select instanceof HTMLSelectElement)) continue;
    if (canBeSeen(select) || overlaysItsPicture(select, areaOf(select)) || holder.clientHeight > 100) return null;
    if (isBare) return select.multiple ? select : null;
    const chosen = select.value ? squash(select.selectedOptions[0]?.label ?? "") : "";
    const isOnlyACaption = holder === element && element.matches("a, button") && !chosen;
    return !select.multiple && !isOnlyACaption && widthOf(item.area) > holder.clientWidth * 0.6 && textOf(item.children).includes(chosen) ? select : null;
  }
  return null;
}

/** Returns the hidden `<select>` that a widget stands for. @param {Element} widget */
function selectBehind(widget) {
  /** @type {Element | null} */
  let holder = widget;
  for (let up = 0; holder && up < 5 && holder.clientHeight < 200; up++, holder = parentOf(holder)) {
    const [select, ...others] = holder.querySelectorAll("select");
    if (!select) continue;
    if (others.length || canBeSeen(select) || holder.querySelectorAll("[role=combobox]").length > 2) break;
    return select;
  }
  return null;
}

/** Returns the labels of the options, one to a line. @param {HTMLSelectElement | null} select */
const offersOf = (select) => [...(select?.options ?? [])].slice(0, 300).map((each) => squash(each.label)).filter(Boolean).join("\n");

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

/** Matches the cross that clears a dropdown, which is not part of its value. */
const CLEARS = /^[×✕✖⨯]\s*|\s*[×✕✖⨯]$/g;

/** Leaves out the buttons that clear or open a dropdown, whose names are not its value. @param {Item[]} items @returns {Item[]} */
const withoutIconButtons = (items) =>
  items
    .filter(({ role, name, more }) => role !== "button" || (more?.attributes?.icon === undefined && HAS_A_WORD.test(more?.attributes?.text ?? name)))
    .map((each) => ({ ...each, children: withoutIconButtons(each.children) }));

/** Fills in a control's item. Returns false if the element only wraps the control. @param {Element} element @param {Item} item @param {Inherited} above */
function describeControl(element, item, above) {
  recogniseToggle(element, item);
  if (drawnItems.has(element)) item.children = item.children.filter((each) => each.role !== "text" || each.name.replace(MARKS, ""));
  const parts = everything(item.children);
  const select = selectDrawnBy(element, item);
  if (select) item.role = "combobox";
  const stated = statedName(element) || (select ? statedName(select) : "");
  const inner = item.role === "combobox" ? parts.find((each) => each.states.includes(" editable")) : null;
  if (inner) {
    // The wrapper has the role and the input in it takes the keys: they are one control.
    const behind = selectBehind(element);
    const borrowsItsName = behind && (inner.role === "searchbox" || !inner.name);
    Object.assign(inner, { role: "combobox", name: stated || (borrowsItsName && statedName(behind)) || inner.name });
    if (inner.more?.attributes) inner.more.attributes.offers = offersOf(behind);
    item.role = "generic";
    return false;
  }
  const more = Object.assign((item.more ??= {}), { attributes: attributesOf(element) });
  const words = textOf(item.role === "combobox" ? withoutIconButtons(item.children) : item.children);
  const shownText = drawnItems.has(element) ? words.replace(MARKS, "") : item.role === "combobox" ? words.replace(CLEARS, "") : words;
  const menu = element instanceof HTMLSelectElement ? null : describeMenu(element, item, shownText);
  const value = menu?.choice ?? shownValueOf(element, item.role, shownText);
  const isField = value !== undefined;
  if (isField) more.value = maskedIfPassword(element, value);
  if (element instanceof HTMLSelectElement)
    more.options = [...element.options].slice(0, MOST_OPTIONS).map((each) => [squash(each.label), each.selected, each.matches(":disabled")]);
  else if (item.role === "combobox") more.attributes.offers = menu?.offers || offersOf(selectBehind(element));
  else if (menu?.offers) more.attributes.offers = menu.offers;

  const caption = element instanceof HTMLInputElement ? squash(captionOf(element)) : isField ? "" : shownText;
  item.name = stated || caption;
  if (stated && caption && caption !== stated) more.attributes.text = caption;
  item.states += statesOf(element, item, above.inForm);
  if (!isField && !/checkbox|radio|switch/.test(item.role) && !HAS_A_WORD.test(caption)) {
    if (!item.name) guessName(element, item);
    else if (!stated && item.role !== "link") more.attributes.hint = tooltipOf(element) || (/\p{L}/u.test(caption) ? "" : iconName(element));
    if (!caption && !stated) more.attributes.unseen = squash(wordsIn(element));
    if (!caption) more.attributes.icon = `${iconName(element)} ${markupWords(element)}`.trim();
  }

  const last = parts.at(-1);
  if (caption && !isField && last?.role === "img") more.attributes.endIcon = `${last.name} ${last.more?.attributes?.icon ?? ""}`.trim();

  // Children are kept for the controls among them, or for the several texts of a card.
  const dropsDown = (/** @type {Item} */ each) => each.role === "clickable" && !overlaps(each.area, item.area);
  if (isField && !parts.some((each) => /^(button|link|option)$/.test(each.role) || dropsDown(each))) item.controls = 0;
  const isOnlyDrawing = (/** @type {Item} */ each) => !each.states.includes(" interactive") || each.role === "clickable";
  if (/^(button|checkbox|radio|switch|tab)$/.test(item.role) && parts.every(isOnlyDrawing)) item.controls = 0;
  const hasTools = parts.some((each) => each.states.includes(" on_hover"));
  if (!item.controls && !hasTools && (isField || parts.filter((each) => each.role === "text").length < 2)) item.children = [];
  item.controls++;
  return true;
}

/** @param {Element} field @param {string} value */
const maskedIfPassword = (field, value) => (value && field.getAttribute("type")?.toLowerCase() === "password" ? "••••••••" : value);

/** Returns the value that a person sees. A widget may draw it in place of the input's own. @param {Element} element @param {string} role @param {string} shownText */
function shownValueOf(element, role, shownText) {
  const value = valueOf(element) ?? (TEXT_ROLES.has(role) ? shownText : undefined);
  const drawn = standIns.get(element);
  return value === "" && drawn && element.getAttribute("type") !== "file" ? withoutHint(drawn, squash(wordsIn(drawn))) : value;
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
 * @param {Element} element @param {Item} item @param {boolean} visible @param {string} classes
 * @param {boolean} floats @param {Inherited} above
 */
function describeContainer(element, item, visible, classes, floats, above) {
  const { children, tag } = item;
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
  if (!children.length && !CELL_ROLES.has(item.role) && !(visible && (busy || KEPT_WHEN_EMPTY.has(item.role)))) return false;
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
  /** @type {Record<string, string>} */
  const attributes = classes ? { class: classes.slice(0, 120) } : {};
  if (item.role === "table" && element.ariaRowCount) attributes["aria-rowcount"] = element.ariaRowCount;
  if (tag === "form") Object.assign(attributes, destinationOf(element));
  for (const name of tag === "form" ? ["id", "method"] : tag === "td" || tag === "th" ? ["colspan", "rowspan", "aria-sort"] : CELL_ROLES.has(item.role) ? ["id", "aria-sort"] : ["id"])
    if (element.hasAttribute(name)) attributes[name] = element.getAttribute(name) ?? "";
  if (tag === "table" && element instanceof HTMLTableElement) attributes.rows = String(element.rows.length);
  if (tag === "tr" && element.parentElement?.localName === "tfoot") attributes.foot = "";
  if (item.role === "table") attributes.lang = languageOf(element);
  (item.more ??= {}).attributes = attributes;
  return true;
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
