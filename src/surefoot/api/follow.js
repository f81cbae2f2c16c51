/**
 * Finds where a field stands on a page, and reads it from the same place on other pages. `follow_pages.py` calls it.
 *
 * @typedef {object} Rule Where a value stands: after a label, or at a selector.
 * @property {string} [label]
 * @property {number} [up] How many parents above the label's text the search for the value starts.
 * @property {boolean} [next] Whether the value is in the next element, and not in the rest of that one.
 * @property {string} [selector]
 * @property {string} [unseen] A selector for parts that a person does not see.
 *
 * @typedef {object} Job
 * @property {Rule[]} [rules] These are to be applied.
 * @property {{label: string, value: string}} [example] Rules are to be proposed for this.
 */

/** Applies rules to a page, or proposes them. @param {Job} job */
function readFields(job) {
  const MOST_LEVELS = 3;
  const NEVER_SEEN = "script, style, template, noscript, [hidden], [style*='display:none'], [style*='display: none']";
  const INLINE = /^(A|ABBR|B|CITE|CODE|EM|I|KBD|MARK|SAMP|SMALL|SPAN|STRONG|SUB|SUP|TIME|U|VAR)$/;
  const squash = (/** @type {string} */ text) => text.replace(/\s+/g, " ").trim();
  const bare = (/** @type {string} */ text) => text.replace(/\s/g, "");

  /** @param {Node} node @param {string} unseen @returns {string} */
  function textOf(node, unseen) {
    if (!(node instanceof Element)) return node instanceof Text ? node.data : "";
    if (node.matches(NEVER_SEEN) || (unseen && node.matches(unseen))) return "";
    const inner = [...node.childNodes].map((child) => textOf(child, unseen)).join("");
    return INLINE.test(node.nodeName) ? inner : ` ${inner} `;
  }

  /** @param {Document} page @param {(text: string) => boolean} test */
  function holdersOf(page, test) {
    const walker = page.createTreeWalker(page.body, NodeFilter.SHOW_TEXT);
    const found = [];
    for (let text; (text = /** @type {Text | null} */ (walker.nextNode())); )
      if (text.parentElement && test(text.data) && !text.parentElement.closest(NEVER_SEEN)) found.push(text.parentElement);
    return found;
  }

  /** Returns the elements in which a rule finds its value. @param {Document} page @param {Rule} rule */
  function placesOf(page, { label, up = 0, next, selector = "" }) {
    if (!label) return [...page.querySelectorAll(selector)].filter((each) => !each.closest(NEVER_SEEN));
    const isTheLabel = (/** @type {string} */ text) => text.includes(label) && squash(text).split(":")[0].trim() === label;
    return holdersOf(page, isTheLabel).flatMap((holder) => {
      for (let level = 0; level < up; level++) holder = holder.parentElement ?? holder;
      return (next ? holder.nextElementSibling : holder) ?? [];
    });
  }

  /** Returns the rule's value, or null unless the page has exactly one. @param {Document} page @param {Rule} rule */
  function apply(page, rule) {
    const texts = placesOf(page, rule).map((each) => squash(textOf(each, rule.unseen ?? "")));
    const { label } = rule;
    const rest = (/** @type {string} */ text) => (label && text.startsWith(label) ? text.slice(label.length).replace(/^[\s:]+/, "") : "");
    const values = new Set(label && !rule.next ? texts.map(rest) : texts);
    return (values.size === 1 && [...values][0]) || null;
  }

  /** @param {Element} element */
  const kindOf = (element) => element.localName + [...element.classList].map((each) => `.${CSS.escape(each)}`).join("");

  /** @param {Element} element */
  function unseenIn(element) {
    const unseen = [...element.querySelectorAll("[class]")].filter((each) => !each.checkVisibility({ visibilityProperty: true, opacityProperty: true }));
    return [...new Set(unseen.map(kindOf))].join(", ");
  }

  /** Yields selectors for the element, from the plainest to the most exact. @param {Element} element */
  function* selectorsOf(element) {
    let byKind = "";
    let byPlace = "";
    for (let at = /** @type {Element | null} */ (element), level = 0; at && level <= MOST_LEVELS; at = at.parentElement, level++) {
      const { localName, id } = at;
      const place = [...(at.parentElement?.children ?? [at])].filter((each) => each.localName === localName).indexOf(at) + 1;
      if (id) yield `#${CSS.escape(id)}${byKind}`;
      yield kindOf(at) + byKind;
      if (level) yield kindOf(at) + byPlace;
      [byKind, byPlace] = [` > ${kindOf(at)}${byKind}`, ` > ${localName}:nth-of-type(${place})${byPlace}`];
    }
  }

  /** Returns the elements whose whole text is the value. A breadcrumb may repeat it, so the main heading counts alone. @param {string} value */
  function elementsSaying(value) {
    const says = (/** @type {Element} */ each) =>
      (each.textContent ?? "").length < value.length * 3 + 200 && bare(textOf(each, unseenIn(each))) === bare(value);
    const headings = [...document.querySelectorAll("h1")].filter(says);
    if (headings.length) return headings;
    const starts = holdersOf(document, (text) => !!bare(text) && bare(value).startsWith(bare(text)));
    const holders = starts.flatMap((each) => [each, each.parentElement ?? each, each.parentElement?.parentElement ?? each]);
    return [...new Set(holders)].filter((each) => !each.closest("nav, [role=navigation]") && says(each));
  }

  /** Returns rules that give the value. Labels come first, since a position shifts when a field is missing. @param {{label: string, value: string}} example */
  function propose({ label, value }) {
    const saying = label ? [] : elementsSaying(value);
    const before = saying.map((each) => (each.matches("h1") ? "" : squash(each.previousElementSibling?.textContent ?? "")));
    const labels = new Set([label, ...before.map((each) => each.replace(/\s*:$/, ""))].filter((each) => each && each.length < 50));
    const levels = [...Array(MOST_LEVELS).keys()];
    /** @type {Rule[]} */
    const rules = [
      ...[...labels].flatMap((each) => levels.flatMap((up) => [true, false].map((next) => ({ label: each, up, next })))),
      ...saying.flatMap((each) => [...selectorsOf(each)].map((selector) => ({ selector }))),
    ];
    const found = rules.flatMap((rule) => placesOf(document, rule).slice(0, 1).map((place) => ({ rule: { ...rule, unseen: unseenIn(place) }, place })));
    // After a label in a line of text, the next element may be only the first part of the value.
    const isPartial = (/** @type {typeof found[0]} */ { rule, place }) => +(!!rule.next && INLINE.test(place.nodeName));
    const inOrder = found.sort((one, other) => isPartial(one) - isPartial(other)).map(({ rule }) => rule);
    return inOrder.filter((rule) => bare(apply(document, rule) ?? "") === bare(value));
  }

  if (job.example) return propose(job.example);
  return (job.rules ?? []).map((rule) => apply(document, rule));
}
