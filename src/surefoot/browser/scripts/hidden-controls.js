// Finds the hidden native control that a styled widget stands for: a label's checkbox, or a custom dropdown's `<select>`.
// An element's `item` is its node in the tree being built, with its role, its area and the items inside it.
// No markup ties a widget to its select, so they are paired by nearness and size. `listening` has the nodes with click
// listeners. A control `overlaysItsPicture` if it is transparent and lies over its styled replacement.

/** Returns the hidden checkbox, radio or file input that a styled label stands for. @param {HTMLLabelElement} element */
function hiddenControlOf(element) {
  const { control } = element;
  if (!control?.matches("[type=checkbox], [type=radio], [type=file]") || canBeSeen(control)) return undefined;
  const first = labelsOf(control).find(canBeSeen);
  const rect = control.getBoundingClientRect();
  // A transparent control that lies over its own picture is read by itself, and must not appear twice.
  const walkedAnyway = control.checkVisibility() && !isClippedAway(getComputedStyle(control), rect) && overlaysItsPicture(control, rect);
  return first === element && !walkedAnyway ? control : undefined;
}

/** Returns whether a widget is built around a hidden `<select>`, which makes it a dropdown. @param {Element} element @param {Item} item */
function wrapsASelect(element, item) {
  if (item.role || item.area.bottom - item.area.top > 150 || !(listening.has(element) || element.hasAttribute("tabindex"))) return false;
  const select = element.querySelector(":scope > select");
  return !!select && !canBeSeen(select);
}

/**
 * Returns the hidden `<select>` beside a widget, if this link, button or nameless input operates it.
 * The widget's `holder` is the element or a near ancestor, whichever is the first to stand next to a select.
 * @param {Element} element @param {Item} item
 */
function selectDrawnBy(element, item) {
  const goesNowhere = item.role === "link" && /^(javascript:|#?$)/.test(element.getAttribute("href") ?? "");
  const isNamelessInput = item.role === "textbox" && item.tag === "input" && !element.hasAttribute("name");
  if (!(goesNowhere || isNamelessInput || item.role === "clickable" || (item.role === "button" && !element.matches("[type=submit]")))) return null;
  /** @type {Element | null} */
  let holder = isNamelessInput ? element.parentElement : element;
  for (let up = 0; holder && up < 3; up++, holder = holder.parentElement) {
    const select = [holder.previousElementSibling, holder.nextElementSibling].find((each) => each instanceof HTMLSelectElement);
    if (!(select instanceof HTMLSelectElement)) continue;
    if (canBeSeen(select) || overlaysItsPicture(select, areaOf(select)) || holder.clientHeight > 100) return null;
    if (isNamelessInput) return select.multiple ? select : null; // it is a tag field's search box
    // A single choice's widget fills most of its holder and shows the chosen option, unlike a Go button beside it.
    const chosen = select.value ? squash(select.selectedOptions[0]?.label ?? "") : "";
    const isOnlyACaption = holder === element && element.matches("a, button") && !chosen;
    return !select.multiple && !isOnlyACaption && widthOf(item.area) > holder.clientWidth * 0.6 && textOf(item.children).includes(chosen) ? select : null;
  }
  return null;
}

/** Returns the only `<select>` in a small container round a known dropdown, if it is hidden. @param {Element} widget */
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
