// The walk: from the DOM to a pruned tree of the controls, text, images and containers that a person can see.

const MOST_ITEMS = 60_000;
const NEVER_DRAWN = setOf("script style template noscript head meta link title option optgroup datalist defs symbol");
const NO_CHILDREN = setOf("input textarea select iframe frame img canvas video audio object embed progress");
const MAY_HOST_SHADOW = setOf("article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span");

/**
 * @typedef {object} Inherited What an element passes down to its children.
 * @property {Area} reach What can be seen or scrolled to.
 * @property {Area} reachIfAbsolute The same for a child that escapes its unpositioned parents' clipping.
 * @property {Area} shown What is in sight now.
 * @property {number} opacity
 * @property {string} cursor
 * @property {string} textStates
 * @property {boolean} inForm
 */

/** Elements that have been asked about a closed shadow root. @type {WeakSet<Element>} */
let probed = new WeakSet();
/** Those that the last walk would like asked. @type {Element[]} */
let suspects = [];
/** Until a script of the page has closed a root, only custom and empty elements are suspected. */
let suspectsAll = false;

class Walk {
  /** @param {boolean} whole False to pass over everything outside the viewport. */
  constructor(whole) {
    this.viewport = viewportArea();
    this.mustEnter = whole ? null : parentsOfFloatingElements();
    this.focused = focusedElement();
    this.count = 0;
    /** @type {Map<Element, Element>} */
    this.drawnControls = new Map();
    /** @type {Item[]} */
    this.inSight = [];
    /** @type {Item[]} */
    this.floating = [];
  }

  run() {
    const reach = scrollableArea(document.scrollingElement ?? document.documentElement, this.viewport);
    const inherited = { reach, reachIfAbsolute: reach, shown: this.viewport, opacity: 1, cursor: "", textStates: "", inForm: false };
    /** @type {Item[]} */
    const items = [];
    suspects = [];
    if (askPage("surefoot-closed-roots")) [probed, suspectsAll] = [new WeakSet(), true];
    findDrawnControls(document, this.drawnControls);
    if (document.documentElement) this.visit(document.documentElement, inherited, items);
    markCovered(this.inSight, this.floating);
    return items;
  }

  /** @param {Element} element @param {Inherited} above @param {Item[]} out */
  visit(element, above, out) {
    const tag = tagOf(element);
    if (NEVER_DRAWN.has(tag) || this.count > MOST_ITEMS) return;
    const rect = element.getBoundingClientRect();
    const hasSize = rect.width > 0 && rect.height > 0;
    if (hasSize && this.passesOver(element, tag, rect)) return;
    const style = getComputedStyle(element);
    const { display, position } = style;
    if (display === "none") return;
    suspectOfClosedRoot(element, tag);
    if (display === "contents") return this.visitChildren(element, style, rect, above, out);

    const fixed = position === "fixed";
    const floats = fixed || position === "absolute";
    const reach = fixed ? this.viewport : floats ? above.reachIfAbsolute : above.reach;
    const opacity = above.opacity * opacityOf(style);
    const isPage = tag === "html" || (tag === "body" && getComputedStyle(document.documentElement).overflow === "visible");
    const overflow = isPage || display === "inline" ? "visible" : overflowOf(style);
    if ((hasSize && !overlaps(rect, reach)) || isPushedAway(element, position, rect)) return;
    if (opacity < FAINTEST && !overlaysItsPicture(element, rect)) return;
    if (isClippedAway(style, rect) || (overflow !== "visible" && isTiny(rect))) return;

    const shown = fixed || above.reach !== reach ? this.viewport : above.shown;
    /** @type {Item} */
    const item = { node: element, role: roleOf(element, tag), tag, name: "", states: "", area: rect, children: [], controls: 0 };
    const classes = element.getAttribute("class") ?? "";
    const below = { ...above, reach, shown, opacity, cursor: style.cursor };
    if (overflow !== "visible" && !NO_CHILDREN.has(tag)) confine(element, item, overflow, below);
    if (position !== "static") below.reachIfAbsolute = below.reach;
    if (classes && rect.height < 300) below.textStates += toneOfClasses(classes);
    if (tag === "form") below.inForm = true;
    if (element instanceof HTMLLabelElement && element.control?.checkVisibility()) below.textStates += " label";
    if (!overlaps(rect, shown)) item.states += " offscreen";

    const visible = style.visibility === "visible" && !isTiny(rect) && !isUnseenField(element, tag, style, rect, reach);
    const hiddenControl = visible && (this.drawnControls.get(element) ?? hiddenControlOf(element));
    const isEditor = tag !== "form" && /** @type {HTMLElement} */ (element).isContentEditable;
    const isLeaf = NO_CHILDREN.has(tag) || isEditor || (hiddenControl && tag !== "label");
    if (!isLeaf && style.contentVisibility !== "hidden") this.visitChildren(element, style, rect, below, item.children);
    for (const child of item.children) item.controls += child.controls;

    if (hiddenControl) {
      standIns.set(hiddenControl, element);
      Object.assign(item, { node: hiddenControl, tag: hiddenControl.localName, role: roleOf(hiddenControl, hiddenControl.localName) });
      this.addControl(hiddenControl, item, above);
    } else if (visible && (isEditor || CONTROL_ROLES.has(item.role) || tag === "select")) {
      if (isEditor && !TEXT_ROLES.has(item.role)) item.role = "textbox";
      standIns.delete(element);
      this.addControl(element, item, above);
    } else if (visible && !isPage && invitesClicks(element, item, below.cursor, above)) {
      if (element.getAttribute("draggable") === "true" || /grab|move/.test(below.cursor)) item.states += " draggable";
      item.role ||= tag === "a" ? "link" : "clickable";
      this.addControl(element, item, above);
    } else if (!describeContainer(element, item, visible, classes, floats, above)) {
      for (const child of item.children) {
        // The class of the wrapper is often all that says what a card's text is.
        if (classes && child.role === "text" && rect.height < 300) child.more ??= { attributes: { class: classes.slice(0, 60) } };
        out.push(child);
      }
      return;
    }
    if (floats) item.states += " floating";
    if (fixed || item.role === "dialog") this.floating.push(item);
    this.count++;
    out.push(item);
  }

  /** @param {Element} element @param {Item} item @param {Inherited} above */
  addControl(element, item, above) {
    if (!describeControl(element, item, above)) return;
    if (/^(input|textarea|select)$/.test(item.tag)) watchField(/** @type {HTMLInputElement} */ (element));
    if (element === this.focused) item.states += " focused";
    if (!item.states.includes(" offscreen")) this.inSight.push(item);
  }

  /** @param {Element} element @param {string} tag @param {DOMRect} rect */
  passesOver(element, tag, rect) {
    if (!this.mustEnter || overlaps(rect, this.viewport) || this.mustEnter.has(element)) return false;
    // A row is read whole, and with its table's head, or its record could not be known.
    if (tag === "td" || tag === "th" || tag === "thead" || element.closest("td, th, thead")) return false;
    const spillsIntoSight = rect.bottom <= 0 && rect.top + element.scrollHeight > 0;
    return !spillsIntoSight;
  }

  /** @param {Element} element @param {CSSStyleDeclaration} style @param {DOMRect} rect @param {Inherited} below @param {Item[]} out */
  visitChildren(element, style, rect, below, out) {
    const shadow = shadowOf(element);
    if (shadow) {
      watch(shadow);
      findDrawnControls(shadow, this.drawnControls);
    }
    let children = childrenOf(element);
    if (element instanceof HTMLDetailsElement && !element.open) children = children.filter((child) => child.nodeName === "SUMMARY");
    if (!children.some((child) => child instanceof Text && /\S/.test(child.data))) {
      for (const child of children) if (child instanceof Element) this.visit(child, below, out);
      return;
    }
    const prose = new Prose(out);
    for (const child of children) {
      /** @type {Item[]} */
      const found = [];
      const text = child instanceof Text && textItem(child, style, children.length === 1 ? rect : null, below);
      if (text) this.count += found.push(text);
      else if (child instanceof Element) this.visit(child, below, found);
      prose.add(child, found);
    }
  }
}

/** @param {Element} element @param {string} tag */
function suspectOfClosedRoot(element, tag) {
  const mayHost = tag.includes("-") || (MAY_HOST_SHADOW.has(tag) && (suspectsAll || !element.firstChild));
  if (mayHost && !probed.has(element) && !shadowOf(element)) suspects.push(element);
}

/**
 * An element that clips its content either lets it be scrolled to, or hides it.
 * @param {Element} element @param {Item} item @param {string} overflow @param {Inherited} below
 */
function confine(element, item, overflow, below) {
  const spareX = element.scrollWidth - element.clientWidth;
  const spareY = element.scrollHeight - element.clientHeight;
  const scrolls = /auto|scroll/.test(overflow) && (spareX > 2 || spareY > 2);
  below.reach = scrolls ? scrollableArea(element, item.area) : intersection(below.reach, item.area);
  below.shown = intersection(below.shown, item.area);
  if (scrolls) item.more = { scroll: [Math.abs(element.scrollLeft), Math.abs(element.scrollTop), spareX, spareY].map(Math.round) };
}

/** The tree as one string: a row for each item, in reading order, that begins with its parent's row number. @param {boolean} whole */
function walk(whole) {
  const version = currentVersion();
  for (const field of heldAtWalk.keys()) if (!field.isConnected) heldAtWalk.delete(field);
  const walker = new Walk(whole);
  /** @type {unknown[][]} */
  const rows = [];
  /** @param {Item[]} items @param {number} parent */
  const flatten = (items, parent) => {
    for (const { node, role, tag, name, states, area, more, children } of items) {
      const box = [area.left, area.top, area.right - area.left, area.bottom - area.top].map(Math.round);
      rows.push([parent, numberOf(node), role, tag, name, states, box, more ?? null]);
      if (children.length) flatten(children, rows.length);
    }
  };
  flatten(walker.run(), 0);
  const page = document.scrollingElement ?? document.documentElement;
  const spare = page ? [page.scrollWidth - page.clientWidth, page.scrollHeight - page.clientHeight] : [0, 0];
  return JSON.stringify({
    url: location.href,
    title: document.title,
    size: [innerWidth, innerHeight],
    scroll: [Math.abs(scrollX), scrollY, ...spare].map((each) => Math.max(0, Math.round(each))),
    version,
    suspects: suspects.length,
    truncated: walker.count > MOST_ITEMS,
    rows,
  });
}
