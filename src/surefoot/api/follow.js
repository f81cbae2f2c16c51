/**
 * @typedef {object} Rule Where a value stands: after a label, or at a selector.
 * @property {string} [label]
 * @property {number} [up] How many parents above the label's text the search for the value starts.
 * @property {boolean} [next] Whether the value is in the next element, and not in the rest of that one.
 * @property {string} [selector]
 * @property {string} unseen A selector for parts that a person does not see.
 *
 * @typedef {object} Job
 * @property {string} [url] The page to fetch and read unrendered. Without it, the page that is shown.
 * @property {Rule[]} [rules] To apply.
 * @property {string[]} [words] To look for as labels.
 * @property {{label: string, value: string}} [example] To make rules for.
 */

/** Applies rules to a page, or proposes them. @param {Job} job */
async (job) => {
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

  /** The elements in which a rule finds its value. @param {Document} page @param {Rule} rule */
  function placesOf(page, { label, up = 0, next, selector = "" }) {
    if (!label) return [...page.querySelectorAll(selector)].filter((each) => !each.closest(NEVER_SEEN));
    const isTheLabel = (/** @type {string} */ text) => text.includes(label) && squash(text).split(":")[0].trim() === label;
    return holdersOf(page, isTheLabel).flatMap((holder) => {
      for (let level = 0; level < up; level++) holder = holder.parentElement ?? holder;
      return (next ? holder.nextElementSibling : holder) ?? [];
    });
  }

  /** Null unless the page has just one such value. @param {Document} page @param {Rule} rule */
  function apply(page, rule) {
    const texts = placesOf(page, rule).map((each) => squash(textOf(each, rule.unseen)));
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

  /** From the plainest to the most exact. @param {Element} element */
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

  /** A label is surer than a place, which shifts when a field is missing. @param {{label: string, value: string}} example */
  function propose({ label, value }) {
    const isTheValue = (/** @type {Element} */ each) => bare(textOf(each, unseenIn(each))) === bare(value);
    const starts = holdersOf(document, (text) => !!bare(text) && bare(value).startsWith(bare(text)));
    const holders = starts.flatMap((each) => [each, each.parentElement, each.parentElement?.parentElement, each.closest("h1")]);
    const fitting = [...new Set(holders)].flatMap((each) => (each && (each.textContent ?? "").length < value.length * 3 + 200 && isTheValue(each) ? each : []));
    const beside = fitting.map((each) => squash(each.previousElementSibling?.textContent ?? "").replace(/\s*:$/, ""));
    /** @type {Omit<Rule, "unseen">[]} */
    const rules = [];
    for (const each of new Set([label, ...beside].filter((text) => text && text.length < 50)))
      for (let up = 0; up < MOST_LEVELS; up++) rules.push({ label: each, up, next: true }, { label: each, up, next: false });
    if (!label) for (const each of fitting) for (const selector of selectorsOf(each)) rules.push({ selector });
    const whole = rules.map((rule) => ({ ...rule, unseen: placesOf(document, { ...rule, unseen: "" }).slice(0, 1).map(unseenIn).join("") }));
    return whole.filter((rule) => bare(apply(document, rule) ?? "") === bare(value));
  }

  /** The browser decodes and parses it, and runs none of its scripts. @param {string} url @returns {Promise<XMLHttpRequest>} */
  const fetched = (url) =>
    new Promise((resolve) => {
      const request = Object.assign(new XMLHttpRequest(), { onloadend: () => resolve(request) });
      request.open("GET", url);
      request.setRequestHeader("Accept", "text/html");
      Object.assign(request, { responseType: "document", timeout: 30_000 }).send();
    });

  if (job.example) return propose(job.example);
  const answer = job.url ? await fetched(job.url) : null;
  const page = answer ? /** @type {Document | null} */ (answer.response) : document;
  const mayLabel = (/** @type {string} */ words) => (/** @type {string} */ text) => {
    const label = text.split(":", 1)[0].trim();
    return label.length < words.length + 12 && label.toLowerCase().includes(words.toLowerCase());
  };
  return {
    status: answer?.status ?? 200,
    retry_after: answer?.getResponseHeader("Retry-After") ?? null,
    values: (job.rules ?? []).map((rule) => (page?.body ? apply(page, rule) : null)),
    mentioned: (job.words ?? []).filter((each) => page?.body && holdersOf(page, mayLabel(each)).length),
  };
}
