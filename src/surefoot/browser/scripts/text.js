// Text as a person reads it. "Order <b>1042</b>" is one run, however many nodes it is made of.

/** The nodes that were joined to the first of a run. @type {WeakMap<Node, Node[]>} */
const joinedTo = new WeakMap();
const textRange = document.createRange();

/** Every node of a run of text, by the number of its first. @param {number} number */
function partsOfText(number) {
  const first = numbered.get(number)?.deref();
  return [first, ...((first && joinedTo.get(first)) ?? [])];
}

/**
 * @param {Text} text @param {CSSStyleDeclaration} style Its parent's.
 * @param {DOMRect | null} parentRect Given if the text is all that its parent holds. @param {Inherited} above
 * @returns {Item | null}
 */
function textItem(text, style, parentRect, above) {
  const name = squash(text.data);
  if (!name || style.visibility !== "visible" || parseFloat(style.fontSize) < SMALLEST_PX) return null;
  let area = parentRect;
  if (!area || style.display !== "inline") {
    textRange.selectNodeContents(text);
    area = textRange.getBoundingClientRect();
  }
  const { color } = style;
  if (!area.width || !overlaps(area, above.reach) || (color === "rgba(0, 0, 0, 0)" && style.backgroundClip !== "text")) return null;
  let states = above.textStates;
  if (isRed(color)) states += " error";
  if (+style.fontWeight >= 600) states += " bold";
  if (!overlaps(area, above.shown)) states += " offscreen";
  joinedTo.delete(text);
  return { node: text, role: "text", tag: "", name, states, area, children: [], controls: 0 };
}

/** Takes the children of a paragraph in turn, and joins the text that flows on. */
class Prose {
  /** @param {Item[]} out */
  constructor(out) {
    this.out = out;
    /** The run that is being added to. @type {Item | null} */
    this.run = null;
    this.afterSpace = false;
  }

  /** @param {Node} child @param {Item[]} found What the walk made of it. */
  add(child, found) {
    const words = child instanceof Comment ? "" : (child.textContent ?? "");
    const isText = found.length === 1 && found[0].role === "text";
    const flows = isText && (!(child instanceof Element) || getComputedStyle(child).display === "inline");
    if (flows && this.run && found[0].states.includes(" error") === this.run.states.includes(" error")) {
      extendRun(this.run, found[0], this.afterSpace || /^\s/.test(words));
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
