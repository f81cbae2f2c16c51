// Walks the DOM into a pruned tree of the visible controls, text, images and containers, from which Python builds a snapshot.
// Each node of that tree is an item, whose `states` is a string such as " offscreen floating". For each element, the walk
// skips it if no person could see it, visits its children, and then makes it a control, a container, or nothing at all,
// in which case its children take its place. It also lists the elements that may hide a closed shadow root, as `suspects`.

/** Python raises this limit when it reads a page's list. */
let mostItems = 60_000;
const TALLEST_MESSAGE_PX = 300;
const LONGEST_INITIALS = 3;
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

/** Holds the elements that have been checked for a closed shadow root. @type {WeakSet<Element>} */
let probed = new WeakSet();
/** Holds the elements that Python should check next. @type {Element[]} */
let suspects = [];
/** Until a script of the page has closed a root, only custom and empty elements are suspected. */
let suspectsAll = false;

class Walk {
  /** @param {boolean} whole False to pass over everything outside the viewport. */
  constructor(whole) {
    this.viewport = viewportArea();
    const { fixed, hovered, hidden, unreadable } = pageSelectors();
    /** Holds the floating elements and their ancestors, which are entered even if offscreen. It is null if nothing is skipped. */
    this.mustEnter = whole ? null : parentsOfFloatingElements(fixed, unreadable);
    shownOnHover = hovered.length ? `:is(${hovered.join(",")})` : "";
    this.focused = focusedElement();
    this.revealed = revealedByHover(this.focused, hidden);
    this.count = 0;
    /** Records the layout, so that this walk can be reused after typing if nothing has moved. */
    this.drawing = new Drawing();
    /** Maps the visible box of a code editor or the like to the hidden control that takes its keys. @type {Map<Element, Element>} */
    this.drawnControls = new Map();
    /** @type {Item[]} */
    this.inSight = [];
    /** @type {Item[]} */
    this.floating = [];
  }

  run() {
    if (!document.documentElement) return [];
    const reach = scrollableArea(document.scrollingElement ?? document.documentElement, this.viewport);
    const inherited = { reach, reachIfAbsolute: reach, shown: this.viewport, opacity: 1, cursor: "", textStates: "", inForm: false };
    /** @type {Item[]} */
    const items = [];
    suspects = [];
    const hasClosedANewRoot = askPage("surefoot-closed-roots");
    if (hasClosedANewRoot) [probed, suspectsAll] = [new WeakSet(), true];
    findDrawnControls(document, this.drawnControls);
    this.visit(document.documentElement, inherited, items);
    if (markCovered(this.inSight, this.floating)) markCoveredSheets(items);
    return items;
  }

  /** Returns whether the element flows with the text around it. @param {Element} element @param {Inherited} above @param {Item[]} out */
  visit(element, above, out) {
    const tag = tagOf(element);
    if (NEVER_DRAWN.has(tag) || this.count > mostItems) return false;
    const area = areaOf(element);
    if (this.passesOver(element, tag, area)) return false;
    const style = getComputedStyle(element);
    const { display } = style;
    const painted = display !== "none" && style.visibility === "visible";
    const opacity = display === "none" ? 0 : opacityOf(style);
    this.drawing.boxes.push([element, area, painted && display !== "contents" && above.opacity * opacity > 0]);
    if ((!painted || opacity < FAINTEST) && awaitsHover(element)) {
      out.push(...hoverTools(element, above));
      return false;
    }
    if (display === "none") return false;
    noteIfSuspect(element, tag);
    const first = out.length;
    if (display === "contents") this.visitChildren(element, tag, painted ? style : null, null, above, out);
    else this.visitBox(element, { tag, style, inline: display === "inline", painted, opacity: above.opacity * opacity, area }, above, out);
    if (this.revealed.has(element)) markAsTools(out.slice(first));
    return display === "inline";
  }

  /**
   * @param {Element} element
   * @param {{tag: string, style: CSSStyleDeclaration, inline: boolean, painted: boolean, opacity: number, area: Area}} box
   * @param {Inherited} above @param {Item[]} out
   */
  visitBox(element, { tag, style, inline, painted, opacity, area }, above, out) {
    const { position } = style;
    const fixed = position === "fixed";
    const floats = fixed || position === "absolute";
    const reach = fixed ? this.viewport : floats ? above.reachIfAbsolute : above.reach;
    if ((hasSize(area) && !overlaps(area, reach)) || isPushedAway(element, position, area)) return;
    if (opacity < FAINTEST && !overlaysItsPicture(element, area)) return; // a transparent checkbox may lie over its styled copy
    const isPage = tag === "html" || (tag === "body" && getComputedStyle(document.documentElement).overflow === "visible");
    const overflow = isPage || inline ? "visible" : overflowOf(style);
    if (overflow !== "visible" && isTiny(area)) return;
    if (isClippedAway(style, area, position)) {
      this.drawing.styles.push([style, "clipPath", style.clipPath], [style, "clip", style.clip]);
      return;
    }

    // An element that escapes its parents' clipping is limited by the viewport alone.
    const shown = fixed || above.reach !== reach ? this.viewport : above.shown;
    const item = newItem(element, roleOf(element, tag), tag, "", overlaps(area, shown) ? "" : " offscreen", area);
    const classes = element.getAttribute("class") ?? "";
    const label = tag === "label" && element instanceof HTMLLabelElement ? element : null;
    const tone = heightOf(area) < TALLEST_MESSAGE_PX ? toneOfClasses(classes) : "";
    /** @type {Inherited} */
    const below = {
      reach,
      reachIfAbsolute: above.reachIfAbsolute,
      shown,
      opacity,
      cursor: style.cursor,
      textStates: above.textStates + tone + strokeOf(style) + (label?.control?.checkVisibility() ? " label" : ""),
      inForm: above.inForm || tag === "form",
    };
    if (overflow !== "visible" && !NO_CHILDREN.has(tag)) clipChildren(element, item, overflow, below);
    if (position !== "static") below.reachIfAbsolute = below.reach;

    const visible = painted && !isTiny(area) && !isUnseenField(element, tag, style, area, reach);
    // If this element only draws a hidden control, as a styled label does, then its item becomes that control's.
    const hiddenControl = visible && (this.drawnControls.get(element) ?? (label && hiddenControlOf(label)));
    const isEditor = tag !== "form" && /** @type {HTMLElement} */ (element).isContentEditable;
    const isLeaf = NO_CHILDREN.has(tag) || isEditor || (hiddenControl && !label);
    if (!isLeaf && (inline || style.contentVisibility !== "hidden"))
      this.visitChildren(element, tag, painted ? style : null, inline ? area : null, below, item.children);
    for (const child of item.children) item.controls += child.controls;
    putInShownOrder(item.children);
    completeCutText(element, item.children);

    if (hiddenControl) {
      standIns.set(hiddenControl, element);
      Object.assign(item, { node: hiddenControl, tag: hiddenControl.localName, role: roleOf(hiddenControl, hiddenControl.localName) });
      this.addControl(hiddenControl, item, above);
    } else if (visible && (isEditor || CONTROL_ROLES.has(item.role) || tag === "select" || wrapsASelect(element, item))) {
      if (!item.role && !isEditor) item.role = "combobox";
      if (isEditor && !TEXT_ROLES.has(item.role)) item.role = "textbox";
      standIns.delete(element);
      this.addControl(element, item, above);
    } else if (visible && !isPage && invitesClicks(element, item, below.cursor, above)) {
      if (element.getAttribute("draggable") === "true" || /grab|move/.test(below.cursor)) item.states += " draggable";
      if (below.cursor === "not-allowed") item.states += " disabled";
      item.role = drawnItems.get(element) ?? (item.role || (tag === "a" ? "link" : "clickable"));
      this.addControl(element, item, above);
    } else if (!describeContainer(element, item, above, { visible, classes, floats })) {
      unwrap(element, item, classes, out);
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
    if (item.tag === "input" || item.tag === "textarea" || item.tag === "select") watchField(/** @type {HTMLInputElement} */ (element));
    if (element === this.focused) item.states += " focused";
    if (!item.states.includes(" offscreen")) this.inSight.push(item);
  }

  /** Returns whether a walk of the viewport alone skips the element. @param {Element} element @param {string} tag @param {Area} area */
  passesOver(element, tag, area) {
    if (!this.mustEnter || !hasSize(area) || overlaps(area, this.viewport) || this.mustEnter.has(element)) return false;
    // A row is read whole, with its table's header, so that its record can be identified. A layout row is not.
    const cell = tag === "tr" && !element.closest("thead") ? null : element.closest("td, th, thead");
    if (cell && cell.clientHeight < this.viewport.bottom) return false;
    const spillsIntoSight = area.bottom <= 0 && area.top + element.scrollHeight > 0;
    return !spillsIntoSight;
  }

  /**
   * @param {Element} element @param {string} tag @param {CSSStyleDeclaration | null} style Null if its own text is invisible.
   * @param {Area | null} snug Its area, if that fits its content. @param {Inherited} below @param {Item[]} out
   */
  visitChildren(element, tag, style, snug, below, out) {
    const shadow = shadowOf(element);
    if (shadow) {
      watch(shadow);
      findDrawnControls(shadow, this.drawnControls);
    }
    let children = childrenOf(element, tag, shadow);
    if (tag === "details" && !element.hasAttribute("open")) children = children.filter((child) => child.nodeName === "SUMMARY");
    const words = children.map((child) => (child.nodeType === Node.TEXT_NODE ? squash(/** @type {Text} */ (child).data) : null));
    const hasWords = words.some(Boolean);
    const color = hasWords ? style?.color : undefined;
    const ink = style && color ? inkOf(style, color) : null;
    if (style && color) this.drawing.styles.push([style, "color", color]);
    // Highlighted code consists only of wrappers, but still reads as one text.
    const prose = children.length > 1 && (hasWords || tag === "pre" || tag === "code") ? new Prose(out) : null;
    for (let at = 0; at < children.length; at++) {
      const child = children[at];
      const name = words[at];
      const found = prose ? [] : out;
      let inline = true;
      if (name === null) {
        if (!(child instanceof Element)) continue;
        inline = this.visit(child, below, found);
      } else if (name && ink !== null) {
        const text = textItem(/** @type {Text} */ (child), name, ink, children.length === 1 ? snug : null, below);
        if (text) found.push(text);
        this.count++;
      }
      prose?.add(child, found, inline);
    }
  }
}

/**
 * Puts a wrapper's children in its place. Its class is often the only clue to what a card's text means, and its tooltip
 * to what initials stand for, so the children inherit those.
 * @param {Element} wrapper @param {Item} item @param {string} classes @param {Item[]} out
 */
function unwrap(wrapper, { children, area }, classes, out) {
  for (const child of children) {
    if (classes && child.role === "text" && heightOf(area) < TALLEST_MESSAGE_PX) child.more ??= { attributes: { class: classes.slice(0, 60) } };
    if (child.name.length <= LONGEST_INITIALS && !child.controls && wrapper.hasAttribute("title"))
      ((child.more ??= {}).attributes ??= {}).hint ||= squash(wrapper.getAttribute("title") ?? "");
    out.push(child);
  }
}

/** @param {Area} area */
const hasSize = (area) => area.right > area.left && area.bottom > area.top;

/** @param {Element} element @param {string} tag */
function noteIfSuspect(element, tag) {
  const mayHost = tag.includes("-") || (MAY_HOST_SHADOW.has(tag) && (suspectsAll || !(element.firstElementChild || element.textContent?.trim())));
  if (mayHost && !probed.has(element) && !shadowOf(element)) suspects.push(element);
}

/**
 * Narrows the area in which the children of a clipping element can be seen or scrolled to.
 * @param {Element} element @param {Item} item @param {string} overflow @param {Inherited} below
 */
function clipChildren(element, item, overflow, below) {
  if (cutsOffAList(element, overflow)) overflow = "scroll";
  const spareX = element.scrollWidth - element.clientWidth;
  const spareY = element.scrollHeight - element.clientHeight;
  const scrolls = /auto|scroll/.test(overflow) && (spareX > 2 || spareY > 2);
  const isCutText = (spareX > 2 || spareY > 2) && endsInEllipsis(element);
  below.reach = scrolls || isCutText ? scrollableArea(element, item.area) : intersection(below.reach, item.area);
  below.shown = intersection(below.shown, item.area);
  if (scrolls) item.more = { scroll: [Math.abs(element.scrollLeft), Math.abs(element.scrollTop), spareX, spareY].map(Math.round) };
}

/**
 * Returns the tree as JSON: a row for each item, in reading order, that begins with its parent's row number.
 * If nodes were added since `listenersKnownAt`, it returns the new structure version, so that Python looks up listeners first.
 * @param {boolean} whole @param {number | null} listenersKnownAt
 */
function walk(whole, listenersKnownAt) {
  const version = currentVersion();
  if (listenersKnownAt !== null && listenersKnownAt !== structureVersion) return structureVersion;
  editedSinceWalk.clear();
  sweepNumbers();
  for (const field of heldAtWalk.keys()) if (!field.isConnected) heldAtWalk.delete(field);
  const walker = new Walk(whole);
  const { round } = Math;
  /** @type {unknown[][]} */
  const rows = [];
  /** @param {Item[]} items @param {number} parent */
  const flatten = (items, parent) => {
    for (const { node, role, tag, name, states, area, more, children } of items) {
      rows.push([parent, numberOf(node), role, tag, name, states, round(area.left), round(area.top), round(widthOf(area)), round(heightOf(area)), more ?? 0]);
      if (children.length) flatten(children, rows.length);
    }
  };
  flatten(walker.run(), 0);
  lastWalk = whole && !suspects.length ? { version, at: performance.now(), changesBesidesTyping, drawing: walker.drawing, rows } : null;
  const page = document.scrollingElement ?? document.documentElement;
  const spare = page ? [page.scrollWidth - page.clientWidth, page.scrollHeight - page.clientHeight] : [0, 0];
  return JSON.stringify({
    url: location.href,
    title: document.title,
    lang: languageOf(document.body ?? document.documentElement),
    size: [innerWidth, innerHeight],
    scroll: [Math.abs(scrollX), scrollY, ...spare].map((each) => Math.max(0, Math.round(each))),
    version,
    edits,
    mutations,
    suspects: suspects.length,
    truncated: walker.count > mostItems,
    rows,
  });
}
