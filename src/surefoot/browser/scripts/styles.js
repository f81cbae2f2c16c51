// Reads the style sheets to learn which elements are fixed, and which hidden ones a hover would show.
// A rule such as `tr:hover .actions { opacity: 1 }` is kept without its `:hover`, so that it matches while nothing is hovered.
// All such rules together form the selector `shownOnHover`.

/** @typedef {{fixed: string[], hovered: string[], hidden: string[]}} Selectors */

const HOVER = /(?<!\\):hover\b/g;
const HOVERS_AN_ANCESTOR = /(?<!\\):hover\b[^\s,]*\s+[^\s,+~]/;

/** @type {WeakMap<CSSStyleSheet, Selectors & {rules: number}>} */
const selectorsBySheet = new WeakMap();

/** Returns the selectors of all sheets. `unreadable` is true if a cross-origin sheet could not be read. */
function pageSelectors() {
  const found = { fixed: /** @type {string[]} */ ([]), hovered: /** @type {string[]} */ ([]), hidden: /** @type {string[]} */ ([]), unreadable: false };
  for (const sheet of [...document.styleSheets, ...document.adoptedStyleSheets]) {
    try {
      let known = selectorsBySheet.get(sheet);
      if (known?.rules !== sheet.cssRules.length) {
        known = { rules: sheet.cssRules.length, fixed: [], hovered: [], hidden: [] };
        gatherSelectors(sheet.cssRules, "", known);
        selectorsBySheet.set(sheet, known);
      }
      found.fixed.push(...known.fixed);
      found.hovered.push(...known.hovered);
      found.hidden.push(...known.hidden);
    } catch {
      found.unreadable = true;
    }
  }
  return found;
}

/** @param {CSSRuleList} rules @param {string} outer The selector of the rule that they are nested in. @param {Selectors} found */
function gatherSelectors(rules, outer, found) {
  for (const rule of rules) {
    const selector = rule instanceof CSSStyleRule ? rule.selectorText.replace(/(?<!\\)&/g, () => `:is(${outer})`) : outer;
    const { style, cssRules } = /** @type {Partial<CSSStyleRule>} */ (rule instanceof CSSImportRule ? (rule.styleSheet ?? {}) : rule);
    if (selector && style?.position === "fixed") found.fixed.push(selector);
    if (selector && style && hides(style) && isInForce(rule)) found.hidden.push(selector);
    if (selector.includes(":hover") && style && shows(style)) {
      // A comma inside brackets leaves halves that match nothing, so such a list is kept whole.
      const parts = selector.includes("(") ? [selector] : selector.split(",");
      found.hovered.push(...parts.filter((each) => HOVERS_AN_ANCESTOR.test(each)).map((each) => each.replace(HOVER, ":is(*)")));
    }
    if (cssRules?.length) gatherSelectors(cssRules, selector, found);
  }
}

/** @param {CSSStyleDeclaration} style */
const shows = ({ display, opacity, visibility, position, left }) =>
  (display && display !== "none") || parseFloat(opacity) > 0 || visibility === "visible" || position === "static" || /^(0px|auto)$/.test(left);

/** @param {CSSStyleDeclaration} style */
const hides = ({ display, opacity, visibility, left }) =>
  display === "none" || parseFloat(opacity) < FAINTEST || visibility === "hidden" || parseFloat(left) <= -999;

/** @param {CSSRule} rule */
const isInForce = ({ parentRule }) => !(parentRule instanceof CSSMediaRule) || matchMedia(parentRule.conditionText).matches;

/**
 * Returns the elements that are visible only because their row has the pointer or the focus.
 * @param {Element | null} focused @param {string[]} hidden
 */
function revealedByHover(focused, hidden) {
  const pointed = shownOnHover ? [[...document.querySelectorAll(":hover")].at(-1), focused] : [];
  const isARow = (/** @type {Element} */ each) => each !== document.documentElement && heightOf(areaOf(each)) < 2 * TALLEST_ROW_PX;
  const shown = pointed.flatMap((inner) => [...((inner && lineage(inner).findLast(isARow))?.querySelectorAll(shownOnHover) ?? [])]);
  const hiding = shown.length ? `:is(${hidden.join(",")})` : "";
  return new Set(shown.filter((each) => each.matches(hiding)));
}

/** Marks hover content as tools if it is only controls and separators, or one tooltip. Otherwise it is data. @param {Item[]} items */
function markAsTools(items) {
  const parts = everything(items);
  const data = parts.filter((each) => CELL_ROLES.has(each.role) || (each.role === "text" && /[\p{L}\p{N}]/u.test(each.name)));
  const isATooltip = data.length === 1 && !items.some((each) => each.controls);
  if (!data.length || isATooltip) for (const each of parts) each.states += " tool";
}

/** Returns the ancestors of fixed elements. A walk of the viewport must enter these even when they are offscreen.
 * @param {string[]} fixed @param {boolean} unreadable */
function parentsOfFloatingElements(fixed, unreadable) {
  const selectors = ["dialog[open]", ":popover-open", "[role=dialog]", "[role=alert]", "[style*=fixed]", ...fixed];
  /** @type {(Element | null)[]} */
  const floating = [...document.querySelectorAll(`:is(${selectors.join(",")})`)];
  // An unreadable sheet may fix anything, so whatever is at the viewport's edges and middle is included.
  if (unreadable)
    for (const x of [40, innerWidth / 2, innerWidth - 40])
      for (const y of [30, innerHeight / 2, innerHeight - 40]) floating.push(elementAtPoint(x, y));
  const parents = new Set();
  for (let element of floating) for (; element && !parents.has(element); element = parentOf(element)) parents.add(element);
  return parents;
}
