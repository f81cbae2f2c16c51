// Reads text as a person does: "Order <b>1042</b>" is one run of text, however many nodes it is made of.
// An `Item` is a node of the tree that describes the page. Its `states` are words, each after a space: " error" for red
// text, " tool" for a control or tooltip that shows on hover, and " guessed" for an inferred name, as from an icon.
// `above` comes from the ancestors: its `reach` is the area that can be scrolled to, and `shown` the area in sight.

/** Maps the first node of a run to the others. @type {WeakMap<Node, Node[]>} */
const joinedTo = new WeakMap();
const textRange = document.createRange();

/** Returns every node of a run of text, given the number of its first. @param {number} number */
function partsOfText(number) {
  const first = numbered.get(number);
  return [first, ...((first && joinedTo.get(first)) ?? [])];
}

/** Returns the states that a style gives its text, or null if the text is invisible. @param {CSSStyleDeclaration} style @param {string} color */
function inkOf(style, color) {
  if (parseFloat(style.fontSize) < SMALLEST_PX || (color === "rgba(0, 0, 0, 0)" && style.backgroundClip !== "text")) return null;
  return (isRed(color) ? " error" : "") + (+style.fontWeight >= 600 ? " bold" : "");
}

/** Returns " struck" for a line-through. It applies to children too, though their styles do not show it. @param {CSSStyleDeclaration} style */
const strokeOf = (style) => (style.textDecorationLine.includes("line-through") ? " struck" : "");

const ELLIPSIS = /\s*\[?(?:…|\.{3})\]?\s*/;

/** Returns whether CSS truncates the text. The hidden part is then still part of the value. @param {Element} element */
function endsInEllipsis(element) {
  const style = getComputedStyle(element);
  return style.textOverflow === "ellipsis" || style.webkitLineClamp !== "none";
}

/**
 * Replaces truncated text with the full value from a tooltip. The dots of "Save as…" are not a truncation.
 * @param {Element} element @param {Item[]} items
 */
function completeCutText(element, items) {
  for (const item of items) {
    if (!(item.role === "text" || item.role === "link") || !(item.name.includes("…") || item.name.includes("..."))) continue;
    const [start, end, ...more] = item.name.split(ELLIPSIS);
    const fits = (/** @type {string} */ said) => said.length > start.length + end.length && said.startsWith(start) && said.endsWith(end);
    const whole = TOOLTIPS.map((name) => squash(element.getAttribute(name) ?? "")).find(fits);
    if (whole && (start || end) && !more.length && !element.closest("button, [role=button], [role^=menu], nav, a[href='#']")) item.name = whole;
  }
}

/**
 * @param {Text} text @param {string} name @param {string} ink @param {Area | null} known Its area, if its parent's will do.
 * @param {Inherited} above @returns {Item | null}
 */
function textItem(text, name, ink, known, above) {
  if (!known) textRange.selectNodeContents(text);
  const area = known ?? areaOf(textRange);
  if (area.right === area.left || !overlaps(area, above.reach)) return null;
  joinedTo.delete(text);
  const place = overlaps(area, above.shown) ? "" : " offscreen";
  if (isLigature(text, name)) return newItem(text, "img", "", name.replaceAll("_", " "), ` guessed${place}`, area);
  return newItem(text, "text", "", name, above.textStates + ink + place, area);
}

/** Joins the inline text of a paragraph's children into runs. */
class Prose {
  /** @param {Item[]} out */
  constructor(out) {
    this.out = out;
    /** Holds the run that is being extended. @type {Item | null} */
    this.run = null;
    this.afterSpace = false;
  }

  /** @param {Node} child @param {Item[]} found What the walk made of it. @param {boolean} inline */
  add(child, found, inline) {
    const flows = inline && found.length === 1 && found[0].role === "text";
    // Only inline text or whitespace can affect the spacing.
    const words = flows || !found.length ? (child.textContent ?? "") : "";
    const isAlike = (/** @type {string} */ state) => found[0].states.includes(state) === this.run?.states.includes(state);
    if (flows && this.run && isAlike(" error") && isAlike(" struck") && isAlike(" tool")) {
      // Raised cents, or the number of a footnote, must not become more digits of the figure before them.
      const isRaised = child.nodeName === "SUP" && /^\d/.test(words) && /\d$/.test(this.run.name);
      extendRun(this.run, found[0], this.afterSpace || isRaised || /^\s/.test(words));
    } else if (found.length || child.nodeName === "BR") {
      for (const each of found) this.out.push(each);
      this.run = flows ? found[0] : null;
    }
    if (words) this.afterSpace = /\s/.test(words[words.length - 1]);
  }
}

/** @param {Item} run @param {Item} more @param {boolean} spaced */
function extendRun(run, more, spaced) {
  run.name += (spaced ? " " : "") + more.name;
  run.area = union(run.area, more.area);
  run.more = undefined;
  const parts = joinedTo.get(run.node) ?? [];
  parts.push(more.node, ...(joinedTo.get(more.node) ?? []));
  joinedTo.set(run.node, parts);
}

/** Returns the items' text. That of controls and icons is used only if there is no other. @param {Item[]} items */
function textOf(items) {
  if (items.length === 1 && items[0].role === "text") return items[0].name;
  /** @param {Item[]} some @param {boolean} controls @returns {string[]} */
  const gather = (some, controls) =>
    some.flatMap((item) => {
      if (/ guessed| on_hover/.test(item.states) || (!controls && item.states.includes(" interactive"))) return [];
      if (!controls && item.role === "img" && isIconSized(item.area)) return [];
      if (/^(menu|group|listbox)$/.test(item.role) && item.controls) return [];
      return item.children.length ? gather(item.children, controls) : (controls && item.more?.value) || item.name || [];
    });
  return gather(items, false).join(" ") || gather(items, true).join(" ");
}
