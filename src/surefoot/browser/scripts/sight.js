// Decides what a person can see. Anything else is left out of the snapshot, so a honeypot field (a "trap") is never filled.
// `canBeSeen` combines the checks: an element must be opaque, not tiny, not clipped away, and within `reach`, which is
// the area that scrolling can bring into view. The last functions are exceptions, for hidden controls that people do use.

const SMALLEST_PX = 5;
const FAR_OFF_PX = 3000;
const FAINTEST = 0.05;
const FEWEST_ROWS = 3;

/** @typedef {{left: number, top: number, right: number, bottom: number}} Area */

/** Returns a plain copy of the bounding box, since each read of a DOMRect is a native call. @param {Element | Range} drawn @returns {Area} */
function areaOf(drawn) {
  const { left, top, right, bottom } = drawn.getBoundingClientRect();
  const isFlat = bottom - top < SMALLEST_PX && right - left >= SMALLEST_PX;
  const spill = isFlat && drawn instanceof Element ? Math.max(0, glyphHeight(drawn) - (bottom - top)) / 2 : 0;
  return { left, top: top - spill, right, bottom: bottom + spill };
}

/** Returns the height of an icon font's glyph, which spills out of a box with next to no line height, or else 0. @param {Element} element */
function glyphHeight(element) {
  if (element.firstChild || getComputedStyle(element).overflow !== "visible") return 0;
  const { content, fontSize } = getComputedStyle(element, "::before");
  return /^"\S/.test(content) && content !== '""' ? parseFloat(fontSize) : 0;
}

/** @param {Area} area */
const widthOf = (area) => area.right - area.left;
/** @param {Area} area */
const heightOf = (area) => area.bottom - area.top;

/** @param {Area} a @param {Area} b */
const overlaps = (a, b) => a.right > b.left && a.left < b.right && a.bottom > b.top && a.top < b.bottom;

/** @param {Area} a @param {Area} b @returns {Area} */
const intersection = (a, b) => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});

/** @param {Area} a @param {Area} b @returns {Area} */
const union = (a, b) => ({
  left: Math.min(a.left, b.left),
  top: Math.min(a.top, b.top),
  right: Math.max(a.right, b.right),
  bottom: Math.max(a.bottom, b.bottom),
});

/** @param {Area} area */
const isTiny = (area) => widthOf(area) < SMALLEST_PX || heightOf(area) < SMALLEST_PX;

/** @returns {Area} */
const viewportArea = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });

/** Returns the area that scrolling can bring into view. @param {Element} scroller @param {Area} shown @returns {Area} */
function scrollableArea(scroller, shown) {
  const backwards = getComputedStyle(scroller);
  const spareX = backwards.direction === "rtl" ? scroller.scrollWidth - scroller.clientWidth : 0;
  const spareY = backwards.flexDirection === "column-reverse" ? scroller.scrollHeight - scroller.clientHeight : 0;
  const left = shown.left - scroller.scrollLeft - spareX;
  const top = shown.top - scroller.scrollTop - spareY;
  return { left, top, right: Math.max(shown.right, left + scroller.scrollWidth), bottom: Infinity };
}

/** @param {CSSStyleDeclaration} style @param {Area} rect @param {string} position */
function isClippedAway(style, rect, position = style.position) {
  const path = style.clipPath;
  if (path !== "none") {
    const sizes = path.match(/-?[\d.]+(%|px)?/g) ?? [];
    /** @param {string | undefined} size @param {number} whole */
    const px = (size = "0", whole) => parseFloat(size) * (size.endsWith("%") ? whole / 100 : 1);
    if (path.startsWith("inset")) {
      const [top, right = top, bottom = top, left = right] = path.split("round")[0].match(/-?[\d.]+(%|px)?/g) ?? [];
      const width = widthOf(rect) - px(left, widthOf(rect)) - px(right, widthOf(rect));
      return width < SMALLEST_PX || heightOf(rect) - px(top, heightOf(rect)) - px(bottom, heightOf(rect)) < SMALLEST_PX;
    }
    if (/^(circle|ellipse)\(\d/.test(path)) return px(sizes[0], widthOf(rect)) < SMALLEST_PX / 2;
    if (path.startsWith("polygon")) return new Set(sizes.map(parseFloat)).size === 1;
  }
  if (position !== "absolute" && position !== "fixed") return false;
  const [top, right, bottom, left] = (style.getPropertyValue("clip").match(/-?[\d.]+/g) ?? []).map(Number);
  return right - left < SMALLEST_PX || bottom - top < SMALLEST_PX;
}

/** @param {CSSStyleDeclaration} style */
function opacityOf(style) {
  const { opacity, filter } = style;
  return +opacity * (filter === "none" ? 1 : +(/opacity\((.+?)\)/.exec(filter)?.[1] ?? 1));
}

/** Returns the tag and first class, which similar rows or columns share. @param {Element | null} element */
const kindOf = (element) => `${element?.localName} ${element?.classList[0] ?? ""}`;

/**
 * Returns whether a box with no native scroll bar shows only part of a list, as one with a custom bar does.
 * A field out of sight may be a trap, unless it is in a table.
 * @param {Element} box @param {string} overflow
 */
function cutsOffAList(box, overflow) {
  if (!overflow.endsWith("hidden") || box.scrollHeight - box.clientHeight < SMALLEST_PX) return false;
  const shown = areaOf(box);
  const isCut = (/** @type {Area} */ area) => hasSize(area) && (area.top < shown.top - SMALLEST_PX || area.bottom > shown.bottom + SMALLEST_PX);
  const isTrap = (/** @type {Element} */ field) => takesText(field) && !field.closest("td") && !overlaps(areaOf(field), shown);
  if ([...box.querySelectorAll("input, textarea")].some((field) => field.checkVisibility() && isTrap(field))) return false;
  // It descends through the parts that are cut off, until it finds similar rows of which only some show.
  for (let /** @type {Element | undefined} */ holder = box; holder; ) {
    /** @type {Element[]} */
    const parts = [...holder.children];
    const cut = parts.findLast((each) => isCut(areaOf(each)) && each.textContent?.trim());
    const rows = cut && cut.localName !== "p" ? parts.filter((each) => kindOf(each) === kindOf(cut)).map(areaOf) : [];
    if (rows.length >= FEWEST_ROWS && rows.some((row) => overlaps(row, shown)) && !rows.every((row) => overlaps(row, shown))) return true;
    holder = cut;
  }
  return false;
}

/**
 * Returns whether a row's list has more rows that are clipped where no scrolling shows them.
 * A looping carousel has copies of its slides at both ends, which do not count.
 * @param {Element} row
 */
function hasClippedRows(row) {
  const isLaidOut = (/** @type {Element} */ each) =>
    each.checkVisibility({ opacityProperty: true, visibilityProperty: true }) && !isTiny(areaOf(each)) && /static|relative/.test(getComputedStyle(each).position);
  for (const level of lineage(row).slice(0, 3)) {
    const rows = [...(level.parentElement?.children ?? [])].filter((each) => kindOf(each) === kindOf(level) && each.textContent?.trim());
    if (rows.length < 2) continue;
    const isACopy = (/** @type {Element} */ end) => rows.some((each) => each.textContent === end.textContent && canBeSeen(each));
    return [rows.find(isLaidOut), rows.findLast(isLaidOut)].some((end) => end && !canBeSeen(end) && !isACopy(end));
  }
  return false;
}

/** Paint containment clips as `overflow` does. @param {CSSStyleDeclaration} style */
function overflowOf(style) {
  const { overflow } = style;
  return overflow === "visible" && /paint|strict|content/.test(style.contain) ? "clip" : overflow;
}

/**
 * Returns whether a field is hidden by being placed far to the right or below, which only stretches the page.
 * @param {Element} element @param {string} position @param {Area} rect
 */
function isPushedAway(element, position, rect) {
  if (position === "static" || (rect.left < FAR_OFF_PX && rect.top < FAR_OFF_PX) || widthOf(rect) > 1000 || heightOf(rect) > 200) return false;
  if (!element.matches("input, textarea") && !element.querySelector("input, textarea")) return false;
  const content = (parentOf(element) ?? element).getBoundingClientRect();
  return rect.left - content.right > FAR_OFF_PX / 2 || rect.top - content.bottom > FAR_OFF_PX / 2;
}

/**
 * Returns whether a text field is hidden despite its box: it has no inner room, is transparent, or lies behind the page.
 * @param {Element} element @param {string} tag @param {CSSStyleDeclaration} style @param {Area} rect @param {Area} reach
 */
function isUnseenField(element, tag, style, rect, reach) {
  if ((tag !== "input" && tag !== "textarea") || !takesText(element)) return false;
  const room = element.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
  const headroom = element.clientHeight - parseFloat(style.paddingTop) - parseFloat(style.paddingBottom);
  const isSlit = (room < SMALLEST_PX && widthOf(rect) < 16) || (headroom < SMALLEST_PX && heightOf(rect) < 12);
  if (isSlit || (style.position === "static" && isTiny(intersection(rect, reach)))) return true;
  // People never tab into a trap. A widget that draws over its own input leaves it in the tab order.
  if (/** @type {HTMLElement} */ (element).tabIndex >= 0) return false;
  const clear = (/** @type {string} */ colour) => /^rgba.*, 0\)$/.test(colour);
  if (clear(style.color) && clear(style.backgroundColor) && (clear(style.borderBottomColor) || style.borderBottomWidth === "0px")) return true;
  return lineage(element).slice(0, 3).some((each) => +getComputedStyle(each).zIndex < 0);
}

/** Returns the element and its ancestors, innermost first. @param {Element} element */
function lineage(element) {
  const found = [];
  for (let /** @type {Element | null} */ each = element; each; each = parentOf(each)) found.push(each);
  return found;
}

/** Applies the walk's visibility checks to a single element. @param {Element} element */
function canBeSeen(element) {
  if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
  const rect = areaOf(element);
  let reach = scrollableArea(document.scrollingElement ?? document.documentElement, viewportArea());
  let opacity = 1;
  let reachIfAbsolute = reach;
  for (const each of lineage(element).reverse()) {
    const style = getComputedStyle(each);
    if (style.display === "contents" || each === document.documentElement || each === document.body) continue;
    const { position } = style;
    const box = each.getBoundingClientRect();
    reach = position === "fixed" ? viewportArea() : position === "absolute" ? reachIfAbsolute : reach;
    opacity *= opacityOf(style);
    if (opacity < FAINTEST || isClippedAway(style, box) || isPushedAway(each, position, box)) return false;
    if (each === element) return !isTiny(rect) && overlaps(rect, reach) && !isUnseenField(each, each.localName, style, rect, reach);
    const overflow = style.display === "inline" ? "visible" : overflowOf(style);
    if (overflow !== "visible" && (isTiny(box) || !overlaps(box, reach))) return false;
    const scrolls = /auto|scroll/.test(overflow) || cutsOffAList(each, overflow);
    if (overflow !== "visible") reach = scrolls ? scrollableArea(each, box) : intersection(reach, box);
    if (position !== "static") reachIfAbsolute = reach;
  }
  return true;
}

/** Returns whether a label covers the field. Such a field may stay transparent until it has the focus. @param {Element} element */
function liesUnderItsLabel(element) {
  const rect = element.getBoundingClientRect();
  const labels = takesText(element) && !isTiny(rect) ? [...labelsOf(element), ...pointedAt(element, "aria-labelledby")] : [];
  return labels.some((label) => !label.contains(element) && canBeSeen(label) && overlaps(label.getBoundingClientRect(), rect));
}

/** Returns whether this is a transparent native control laid over its styled replacement. @param {Element} element @param {Area} rect */
function overlaysItsPicture(element, rect) {
  if (liesUnderItsLabel(element)) return true;
  const choice = element.matches("select, input:is([type=checkbox], [type=radio], [type=file], [type=range])");
  const parent = parentOf(element);
  if (!choice || !parent || isTiny(rect) || !overlaps(rect, parent.getBoundingClientRect())) return false;
  return childrenOf(parent).some((each) => {
    const box = each !== element && each instanceof Element && canBeSeen(each) && each.getBoundingClientRect();
    return box && (overlaps(box, rect) || (each.localName === "label" && !(/** @type {any} */ (each).control)));
  });
}

/**
 * Code editors and searchable lists draw their own text and take keys in a control that cannot be seen.
 * This finds the visible box of each such control. A trap needs a `name` to be posted, and these have none.
 * @param {Document | ShadowRoot} root @param {Map<Element, Element>} found
 */
function findDrawnControls(root, found) {
  for (const control of root.querySelectorAll("textarea:not([name], [readonly][aria-hidden]), input[role=combobox], input[aria-autocomplete], div[role=textbox]")) {
    if (!takesText(control) || !control.checkVisibility() || canBeSeen(control) || liesUnderItsLabel(control)) continue;
    let box = parentOf(control);
    for (let up = 0; box && up < 3 && !(canBeSeen(box) && box.clientWidth >= 40); up++) box = parentOf(box);
    if (!box || !canBeSeen(box) || box.matches("body, form, main")) continue;
    const drawsText = () => [...box.querySelectorAll("div")].slice(0, 60).some((each) => getComputedStyle(each).cursor === "text");
    if (control.localName === "input" ? box.clientHeight < 200 : drawsText()) found.set(box, control);
  }
  // A slider's thumb is drawn around its input.
  for (const range of root.querySelectorAll("input[type=range]")) {
    const thumb = range.parentElement;
    if (thumb && range.checkVisibility() && thumb.clientWidth <= LARGEST_ICON_PX && !canBeSeen(range)) found.set(thumb, range);
  }
}
