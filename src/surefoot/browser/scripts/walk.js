// The walk: from the DOM to a pruned tree of controls, text, images and the containers that group them.

const MOST_ITEMS = 60_000;
const MOST_OPTIONS = 2000;
const NEVER_DRAWN = setOf("script style template noscript head meta link title option optgroup datalist defs symbol");
const NO_CHILDREN = setOf("input textarea select iframe frame img canvas video audio object embed progress");
const MAY_HOST_SHADOW = setOf("div span section article aside main nav header footer p");
const KEPT_WHEN_EMPTY = setOf("cell columnheader rowheader frame progressbar");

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
 *
 * @typedef {object} Inherited What an element passes down to its children.
 * @property {Area} reach What can be seen or scrolled to.
 * @property {Area} reachIfAbsolute The same for a child that escapes its unpositioned parents' clipping.
 * @property {Area} shown What is in sight now.
 * @property {string} cursor
 * @property {string} textStates
 * @property {boolean} inForm
 */

/** Elements that have been asked about a closed shadow root. @type {WeakSet<Element>} */
const probed = new WeakSet();
/** Those that the last walk would like asked. @type {Element[]} */
let suspects = [];

class Walk {
  /** @param {boolean} whole False to pass over everything outside the viewport. */
  constructor(whole) {
    this.viewport = viewportArea();
    this.mustEnter = whole ? null : parentsOfFloatingElements();
    this.focused = focusedElement();
    this.range = document.createRange();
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
    const inherited = { reach, reachIfAbsolute: reach, shown: this.viewport, cursor: "", textStates: "", inForm: false };
    /** @type {Item[]} */
    const items = [];
    suspects = [];
    findDrawnControls(document, this.drawnControls);
    if (document.documentElement) this.visit(document.documentElement, inherited, items);
    markCovered(this.inSight, this.floating);
    return items;
  }

  /** @param {Element} element @param {Inherited} above @param {Item[]} out */
  visit(element, above, out) {
    const tag = element.localName;
    if (NEVER_DRAWN.has(tag) || this.count > MOST_ITEMS) return;
    const rect = element.getBoundingClientRect();
    const hasSize = rect.width > 0 && rect.height > 0;
    if (hasSize && this.passesOver(element, rect)) return;
    const style = getComputedStyle(element);
    const { display, position } = style;
    if (display === "none") return;
    if (display === "contents") return this.visitChildren(element, style, rect, above, out);

    const fixed = position === "fixed";
    const reach = fixed ? this.viewport : position === "absolute" ? above.reachIfAbsolute : above.reach;
    if (hasSize && !overlaps(rect, reach)) return;
    if (position === "absolute" && rect.left + scrollX > FAR_OFF_PX && element.querySelector("*") === null) return;
    if (+style.opacity < 0.05 && !overlaysItsPicture(element, rect)) return;
    if (isClippedAway(style, rect)) return;
    const isPage = tag === "html" || (tag === "body" && getComputedStyle(document.documentElement).overflow === "visible");
    const overflow = isPage || display === "inline" ? "visible" : style.overflow;
    if (overflow !== "visible" && isTiny(rect)) return;

    const shown = fixed || (position === "absolute" && above.reach !== reach) ? this.viewport : above.shown;
    /** @type {Item} */
    const item = { node: element, role: roleOf(element, tag), tag, name: "", states: "", area: rect, children: [], controls: 0 };
    const classes = element.getAttribute("class") ?? "";
    const below = { ...above, reach, shown, cursor: style.cursor };
    if (overflow !== "visible" && !NO_CHILDREN.has(tag)) this.confine(element, item, overflow, below);
    if (position !== "static") below.reachIfAbsolute = below.reach;
    if (classes && rect.height < 300) below.textStates += toneOfClasses(classes);
    if (tag === "form") below.inForm = true;
    if (element instanceof HTMLLabelElement && element.control?.checkVisibility()) below.textStates += " label";

    const visible = style.visibility === "visible" && !isTiny(rect);
    const hiddenControl = visible && (this.drawnControls.get(element) ?? this.hiddenControlOf(element));
    const isEditor = tag !== "form" && /** @type {HTMLElement} */ (element).isContentEditable;
    if (!NO_CHILDREN.has(tag) && !isEditor && style.contentVisibility !== "hidden" && !(hiddenControl && tag !== "label"))
      this.visitChildren(element, style, rect, below, item.children);
    for (const child of item.children) item.controls += child.controls;
    if (!overlaps(rect, shown)) item.states += " offscreen";

    if (hiddenControl) {
      standIns.set(hiddenControl, element);
      item.node = hiddenControl;
      item.tag = hiddenControl.localName;
      item.role = roleOf(hiddenControl, item.tag);
      this.describeControl(hiddenControl, item, above);
    } else if (visible && (isEditor || CONTROL_ROLES.has(item.role) || tag === "select")) {
      if (isEditor && !TEXT_ROLES.has(item.role)) item.role = "textbox";
      standIns.delete(element);
      this.describeControl(element, item, above);
    } else if (visible && !isPage && this.invitesClicks(element, item, style.cursor, above)) {
      if (element.getAttribute("draggable") === "true" || /grab|move/.test(style.cursor)) item.states += " draggable";
      item.role ||= tag === "a" ? "link" : "clickable";
      this.describeControl(element, item, above);
    } else if (!this.describeContainer(element, item, visible, classes, fixed || position === "absolute", above)) {
      for (const child of item.children) {
        // The class of the wrapper is often all that says what a card's text is.
        if (classes && child.role === "text" && rect.height < 300) child.more ??= { attributes: { class: classes.slice(0, 60) } };
        out.push(child);
      }
      return;
    }
    if (fixed || position === "absolute") item.states += " floating";
    if (fixed || item.role === "dialog") this.floating.push(item);
    this.count++;
    out.push(item);
  }

  /** @param {Element} element @param {DOMRect} rect */
  passesOver(element, rect) {
    if (!this.mustEnter || overlaps(rect, this.viewport) || this.mustEnter.has(element)) return false;
    // A row is read whole, and with its table's head, or its record could not be known.
    if (/^(td|th|thead)$/.test(element.localName) || element.closest("td, th, thead")) return false;
    return rect.top >= this.viewport.bottom || rect.top + element.scrollHeight <= 0 || rect.bottom > 0;
  }

  /** An element that clips its content either lets it be scrolled to, or hides it. */
  confine(/** @type {Element} */ element, /** @type {Item} */ item, /** @type {string} */ overflow, /** @type {Inherited} */ below) {
    const spareX = element.scrollWidth - element.clientWidth;
    const spareY = element.scrollHeight - element.clientHeight;
    const scrolls = /auto|scroll/.test(overflow) && (spareX > 2 || spareY > 2);
    below.reach = scrolls ? scrollableArea(element, item.area) : intersection(below.reach, item.area);
    below.shown = intersection(below.shown, item.area);
    if (scrolls) item.more = { scroll: [Math.abs(element.scrollLeft), Math.abs(element.scrollTop), spareX, spareY].map(Math.round) };
  }

  /** A styled checkbox or file input is hidden, and its label stands for it. @param {Element} element */
  hiddenControlOf(element) {
    const control = element instanceof HTMLLabelElement ? element.control : null;
    if (!control?.matches("[type=checkbox], [type=radio], [type=file]") || canBeSeen(control)) return undefined;
    const first = [...(/** @type {HTMLInputElement} */ (control).labels ?? [])].find(canBeSeen);
    const walkedAnyway = control.checkVisibility() && overlaysItsPicture(control, control.getBoundingClientRect());
    return first === element && !walkedAnyway ? control : undefined;
  }

  /** @param {Element} element @param {Item} item @param {string} cursor @param {Inherited} above */
  invitesClicks(element, item, cursor, above) {
    if (item.role === "frame" || item.role === "form" || (element instanceof HTMLLabelElement && element.control)) return false;
    const { left, top, right, bottom } = item.area;
    if ((right - left) * (bottom - top) > (innerWidth * innerHeight) / 2 || item.more?.scroll) return false;
    if (element.getAttribute("draggable") === "true" || (cursor !== above.cursor && /pointer|grab|move/.test(cursor)))
      return !item.controls || item.children.some((child) => !child.controls && child.role !== "img" && !isLabelOf(child, item));
    if (cursor.endsWith("resize") && !item.children.length) return false;
    const listens = listening.has(element) || element.hasAttribute("onclick");
    // A listener above other controls is nearly always there for their sake.
    if (item.controls) return listens && item.role === "row";
    return listens ? item.children.length <= 6 : +(element.getAttribute("tabindex") ?? -1) >= 0 && item.children.length <= 2;
  }

  /** @param {Element} element @param {Item} item @param {Inherited} above */
  describeControl(element, item, above) {
    const inner = item.role === "combobox" ? everything(item.children).find((each) => each.states.includes(" editable")) : null;
    const stated = statedName(element);
    if (inner) {
      // The wrapper has the role and the input in it takes the keys: they are one control.
      Object.assign(inner, { role: "combobox", name: stated || inner.name });
      item.role = "generic";
      return;
    }
    const more = (item.more = { ...item.more, attributes: attributesOf(element) });
    const shownText = textOf(item.children);
    let value = valueOf(element);
    if (value === undefined && TEXT_ROLES.has(item.role)) value = shownText;
    if (value === "" && standIns.has(element) && element.getAttribute("type") !== "file") value = squash(wordsIn(/** @type {Element} */ (standIns.get(element))));
    if (value !== undefined) more.value = more.attributes.type === "password" ? "•".repeat(value && 8 || 0) : value;
    if (element instanceof HTMLSelectElement)
      more.options = [...element.options].slice(0, MOST_OPTIONS).map((each) => [squash(each.label), each.selected, each.matches(":disabled")]);

    const caption = element instanceof HTMLInputElement ? squash(captionOf(element)) : value === undefined ? shownText : "";
    item.name = stated || caption;
    if (stated && caption && caption !== stated) more.attributes.text = caption;
    item.states += statesOf(element, above.inForm);
    if (!item.name && value === undefined && !/checkbox|radio|switch/.test(item.role) && (item.name = iconName(element)))
      item.states += " guessed";
    if (element === this.focused) item.states += " focused";
    const parts = everything(item.children).filter((each) => each.role === "text").length;
    if (value !== undefined && !everything(item.children).some((each) => /^(button|link|option)$/.test(each.role))) item.controls = 0;
    if (!item.controls && (parts < 2 || value !== undefined)) item.children = [];
    item.controls++;
    if (!item.states.includes(" offscreen")) this.inSight.push(item);
  }

  /**
   * Returns false for a wrapper that adds nothing to its children.
   * @param {Element} element @param {Item} item @param {boolean} visible @param {string} classes
   * @param {boolean} floats @param {Inherited} above
   */
  describeContainer(element, item, visible, classes, floats, above) {
    const { children, area, tag } = item;
    if (visible && !shadowOf(element) && !probed.has(element) && (tag.includes("-") || (!element.firstChild && MAY_HOST_SHADOW.has(tag))))
      suspects.push(element);
    const busy = visible && (element.getAttribute("aria-busy") === "true" || /(^|[\s_-])(spinner|loader|loading)(\s|-border|$)/.test(classes));
    if (busy) item.states += " busy";
    const small = area.right - area.left <= 48 && area.bottom - area.top <= 48;
    const isIcon = !children.length && (tag === "svg" || (small && !item.role && !element.firstChild && /^(i|span)$/.test(tag)));
    if (visible && (item.role === "img" || isIcon)) {
      item.role = "img";
      item.name = squash(element.getAttribute("alt") ?? "") || statedName(element);
      if (!item.name && small && (item.name = iconName(element))) item.states += " guessed";
      return busy || !!item.name || !small;
    }
    if (!children.length && !(visible && (busy || KEPT_WHEN_EMPTY.has(item.role)))) return false;
    if (item.role === "frame") item.area = contentArea(element);
    if (!item.role && children.length < 2 && !floats && !busy && !item.more) return false;
    item.role ||= "generic";
    if (item.role !== "generic") item.name = statedName(element) || (item.role === "frame" && element.getAttribute("title")) || "";
    item.states += above.textStates.replace(" label", "");
    /** @type {Record<string, string>} */
    const attributes = classes ? { class: classes.slice(0, 120) } : {};
    for (const name of tag === "form" ? ["id", "method"] : /^t[dh]$/.test(tag) ? ["colspan"] : ["id"])
      if (element.hasAttribute(name)) attributes[name] = element.getAttribute(name) ?? "";
    if (element instanceof HTMLTableElement) attributes.rows = String(element.rows.length);
    item.more = { ...item.more, attributes };
    return true;
  }

  /** @param {Element} element @param {CSSStyleDeclaration} style @param {DOMRect} rect @param {Inherited} below @param {Item[]} out */
  visitChildren(element, style, rect, below, out) {
    const shadow = shadowOf(element);
    if (shadow) {
      watch(shadow);
      findDrawnControls(shadow, this.drawnControls);
    }
    const folded = element instanceof HTMLDetailsElement && !element.open;
    const children = childrenOf(element).filter((child) => !folded || child.nodeName === "SUMMARY");
    const isProse = children.some((child) => child instanceof Text && /\S/.test(child.data));
    /** The run of text that is being added to. @type {Item | null} */
    let run = null;
    let spaced = false;
    for (const child of children) {
      /** @type {Item[]} */
      const found = [];
      if (child instanceof Element) this.visit(child, below, isProse ? found : out);
      else if (child instanceof Text && isProse) this.visitText(child, style, children.length === 1 ? rect : null, below, found);
      if (!isProse) continue;
      const words = child.textContent ?? "";
      const inline = found.length === 1 && found[0].role === "text" && (child instanceof Text || getComputedStyle(/** @type {Element} */ (child)).display === "inline");
      if (inline && run && found[0].states.includes(" error") === run.states.includes(" error")) {
        run.name += (spaced || /^\s/.test(words) ? " " : "") + found[0].name;
        run.area = union(run.area, found[0].area);
        run.more = undefined;
      } else if (found.length || child.nodeName === "BR") {
        for (const each of found) out.push(each);
        run = inline ? found[0] : null;
      }
      if (words) spaced = /\s$/.test(words);
    }
  }

  /** @param {Text} text @param {CSSStyleDeclaration} style @param {DOMRect | null} parentRect @param {Inherited} above @param {Item[]} out */
  visitText(text, style, parentRect, above, out) {
    const name = squash(text.data);
    if (!name || style.visibility !== "visible" || parseFloat(style.fontSize) < SMALLEST_PX) return;
    let area = parentRect;
    if (!area || style.display !== "inline") {
      this.range.selectNodeContents(text);
      area = this.range.getBoundingClientRect();
    }
    const { color } = style;
    if (!area.width || !overlaps(area, above.reach) || (color === "rgba(0, 0, 0, 0)" && style.backgroundClip !== "text")) return;
    let states = above.textStates;
    if (isRed(color)) states += " error";
    if (+style.fontWeight >= 600) states += " bold";
    if (!overlaps(area, above.shown)) states += " offscreen";
    this.count++;
    out.push({ node: text, role: "text", tag: "", name, states, area, children: [], controls: 0 });
  }
}

/** @param {Item} text @param {Item} group */
const isLabelOf = (text, group) => everything(group.children).some((each) => each.controls && each.name === text.name);

/** @param {Area} a @param {Area} b @returns {Area} */
const union = (a, b) => ({
  left: Math.min(a.left, b.left),
  top: Math.min(a.top, b.top),
  right: Math.max(a.right, b.right),
  bottom: Math.max(a.bottom, b.bottom),
});

/** Where a frame's own viewport lies. @param {Element} frame @returns {Area} */
function contentArea(frame) {
  const rect = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  const left = rect.left + frame.clientLeft + parseFloat(style.paddingLeft);
  const top = rect.top + frame.clientTop + parseFloat(style.paddingTop);
  return { left, top, right: rect.right, bottom: rect.bottom };
}

/** @param {Item[]} items @returns {Item[]} */
const everything = (items) => items.flatMap((item) => (item.children.length ? [item, ...everything(item.children)] : item));

/** The words of these items, without those of the controls among them unless there are no others. @param {Item[]} items */
function textOf(items) {
  /** @param {Item[]} some @param {boolean} controls @returns {string[]} */
  const gather = (some, controls) =>
    some.flatMap((item) => {
      if (item.states.includes(" guessed") || (!controls && item.states.includes(" interactive"))) return [];
      if (/^(menu|group|listbox)$/.test(item.role) && item.controls) return [];
      return item.children.length ? gather(item.children, controls) : (controls && item.more?.value) || item.name || [];
    });
  return gather(items, false).join(" ") || gather(items, true).join(" ");
}

/** The tree as one string: a row for each item, in reading order, that begins with its parent's row number. */
function walk(/** @type {boolean} */ whole) {
  versionAtWalk = currentVersion();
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
    version: versionAtWalk,
    suspects: suspects.length,
    truncated: walker.count > MOST_ITEMS,
    rows,
  });
}
