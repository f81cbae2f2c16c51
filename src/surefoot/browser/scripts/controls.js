// Fills in a control's item, which is its node in the tree that becomes a snapshot: its role, value, options, name and states.
// The name is what labels or ARIA state, or else the caption drawn on the control, or else a guess from its icon or tooltip.
// The items inside it are already known, and `controls` counts the controls among them. The role "clickable" is for an
// element with no control role, such as a `<div>` with a listener. `drawnItems` has the items of custom menus, and
// `standIns` maps a hidden control to the visible element that a person operates in its place.

const MOST_OPTIONS = 2000;
const HAS_A_WORD = /\p{L}{3}|\p{Ll}{2}|\p{Lo}/u;

/** Matches the cross that clears a dropdown, which is not part of its value. */
const CLEARS = /^[×✕✖⨯]\s*|\s*[×✕✖⨯]$/g;

/** Leaves out the buttons that clear or open a dropdown, whose names are not its value. @param {Item[]} items @returns {Item[]} */
const withoutIconButtons = (items) =>
  items
    .filter(({ role, name, more }) => role !== "button" || (more?.attributes?.icon === undefined && HAS_A_WORD.test(more?.attributes?.text ?? name)))
    .map((each) => ({ ...each, children: withoutIconButtons(each.children) }));

/**
 * Makes one control of a dropdown whose wrapper has the role, while the input in it takes the keys.
 * @param {Element} wrapper @param {Item} item @param {Item} input @param {string} statedOnWrapper
 */
function mergeIntoInput(wrapper, item, input, statedOnWrapper) {
  const select = selectBehind(wrapper);
  const borrowsItsName = select && (input.role === "searchbox" || !input.name);
  Object.assign(input, { role: "combobox", name: statedOnWrapper || (borrowsItsName && statedName(select)) || input.name });
  if (input.more?.attributes) input.more.attributes.offers = offersOf(select);
  item.role = "generic";
}

/** Fills in a control's item. Returns false if the element only wraps the control. @param {Element} element @param {Item} item @param {Inherited} above */
function describeControl(element, item, above) {
  recogniseToggle(element, item);
  // A custom menu's item may have a tick or an arrow (MARKS), which is no part of its name.
  if (drawnItems.has(element)) item.children = item.children.filter((each) => each.role !== "text" || each.name.replace(MARKS, ""));
  const parts = everything(item.children);
  const select = selectDrawnBy(element, item); // the hidden `<select>` that this widget operates
  if (select) item.role = "combobox";
  const stated = statedName(element) || (select ? statedName(select) : "");
  const inner = item.role === "combobox" ? parts.find((each) => each.states.includes(" editable")) : null;
  if (inner) {
    mergeIntoInput(element, item, inner, stated);
    return false;
  }
  const more = Object.assign((item.more ??= {}), { attributes: attributesOf(element) });
  const words = textOf(item.role === "combobox" ? withoutIconButtons(item.children) : item.children);
  let shownText = words;
  if (drawnItems.has(element)) shownText = words.replace(MARKS, "");
  else if (item.role === "combobox") shownText = words.replace(CLEARS, "");
  const menu = element instanceof HTMLSelectElement ? null : describeMenu(element, item, shownText);
  const value = menu?.choice ?? shownValueOf(element, item.role, shownText);
  const isField = value !== undefined;
  if (isField) more.value = maskedIfPassword(element, value);
  // A native select has `options`. A custom dropdown or a closed menu has `offers`, which are only labels.
  if (element instanceof HTMLSelectElement)
    more.options = [...element.options].slice(0, MOST_OPTIONS).map((each) => [squash(each.label), each.selected, each.matches(":disabled")]);
  else if (item.role === "combobox") more.attributes.offers = menu?.offers || offersOf(selectBehind(element));
  else if (menu?.offers) more.attributes.offers = menu.offers;

  const caption = element instanceof HTMLInputElement ? squash(captionOf(element)) : isField ? "" : shownText;
  item.name = stated || caption;
  if (stated && caption && caption !== stated) more.attributes.text = caption;
  item.states += statesOf(element, item, above.inForm);
  if (!isField && !/checkbox|radio|switch/.test(item.role) && !HAS_A_WORD.test(caption)) {
    // An icon or a caption such as "×" says little, so its tooltip, its hidden text and its classes are kept as clues.
    if (!item.name) guessName(element, item);
    else if (!stated && item.role !== "link") more.attributes.hint = tooltipOf(element) || (/\p{L}/u.test(caption) ? "" : iconName(element));
    if (!caption && !stated) more.attributes.unseen = squash(wordsIn(element));
    if (!caption) more.attributes.icon = `${iconName(element)} ${markupWords(element)}`.trim();
  }

  const last = parts.at(-1);
  if (caption && !isField && last?.role === "img") more.attributes.endIcon = `${last.name} ${last.more?.attributes?.icon ?? ""}`.trim();

  dropDecoration(item, parts, isField);
  item.controls++;
  return true;
}

/**
 * Drops a control's children, unless they are controls in their own right or the several texts of a card.
 * A clickable part of a field or a button, such as its arrow, is only decoration.
 * @param {Item} item @param {Item[]} parts Its descendants. @param {boolean} isField
 */
function dropDecoration(item, parts, isField) {
  const dropsDown = (/** @type {Item} */ each) => each.role === "clickable" && !overlaps(each.area, item.area);
  if (isField && !parts.some((each) => /^(button|link|option)$/.test(each.role) || dropsDown(each))) item.controls = 0;
  const isOnlyDrawing = (/** @type {Item} */ each) => !each.states.includes(" interactive") || each.role === "clickable";
  if (/^(button|checkbox|radio|switch|tab)$/.test(item.role) && parts.every(isOnlyDrawing)) item.controls = 0;
  const hasTools = parts.some((each) => each.states.includes(" on_hover")); // controls that appear only on hover
  if (!item.controls && !hasTools && (isField || parts.filter((each) => each.role === "text").length < 2)) item.children = [];
}

/** @param {Element} field @param {string} value */
const maskedIfPassword = (field, value) => (value && field.getAttribute("type")?.toLowerCase() === "password" ? "••••••••" : value);

/** Returns the value that a person sees. A widget may draw it in place of the input's own. @param {Element} element @param {string} role @param {string} shownText */
function shownValueOf(element, role, shownText) {
  const value = valueOf(element) ?? (TEXT_ROLES.has(role) ? shownText : undefined);
  const drawn = standIns.get(element);
  return value === "" && drawn && element.getAttribute("type") !== "file" ? withoutHint(drawn, squash(wordsIn(drawn))) : value;
}
