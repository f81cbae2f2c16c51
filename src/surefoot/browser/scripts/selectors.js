// Runs CSS and XPath selectors, builds a selector for an element, and returns the visible part of an element's HTML.

/** @param {"css" | "xpath"} kind @param {string} selector @returns {number[][] | null} Each visible match's id and box, or null for a bad selector. */
function query(kind, selector) {
  /** @type {Node[]} */
  let found;
  try {
    if (kind === "css") found = [...watchedRoots].flatMap((root) => [...root.querySelectorAll(selector)]);
    else {
      const result = document.evaluate(selector, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
      found = Array.from({ length: result.snapshotLength }, (_, index) => /** @type {Node} */ (result.snapshotItem(index)));
    }
  } catch {
    return null;
  }
  return found.filter((node) => canBeSeen(surfaceOf(node))).slice(0, 50).map((node) => {
    const { x, y, width, height } = surfaceOf(node).getBoundingClientRect();
    return [numberOf(node), x, y, width, height];
  });
}

/** Returns a CSS selector for the element within its own document or shadow root. @param {Element} element @returns {string} */
function locatorOf(element) {
  const root = /** @type {Document} */ (element.getRootNode());
  const tag = CSS.escape(tagOf(element));
  for (const name of ["id", "data-testid", "name"]) {
    const value = element.getAttribute(name);
    const selector = value && (name === "id" ? `#${CSS.escape(value)}` : `${tag}[${name}="${CSS.escape(value)}"]`);
    if (selector && root.querySelectorAll(selector).length === 1) return selector;
  }
  let place = 1;
  for (let each = element.previousElementSibling; each; each = each.previousElementSibling) place++;
  const parent = element.parentElement;
  return parent && tag !== "body" ? `${locatorOf(parent)} > ${tag}:nth-child(${place})` : tag;
}

/** Returns the HTML without invisible elements or field values. @param {Node} node @returns {string} */
function visibleHtml(node) {
  const escaped = (/** @type {string} */ text) => text.replace(/[&<>"]/g, (each) => `&#${each.charCodeAt(0)};`);
  if (!(node instanceof Element)) return node instanceof Text ? escaped(node.data) : "";
  const tag = tagOf(node);
  if (NEVER_DRAWN.has(tag) || tag === "svg") return "";
  if (tag === "br") return "<br>";
  const style = getComputedStyle(node);
  const rect = node.getBoundingClientRect();
  const boxless = style.display === "contents" || (isTiny(rect) && style.overflow === "visible" && style.display !== "none");
  if (!boxless && !canBeSeen(node)) return "";
  const attributes = node.getAttributeNames().filter((name) => !/^(on|style$|value$)/.test(name)).map((name) => {
    const absolute = name === "href" || name === "src" ? /** @type {any} */ (node)[name] : null;
    return ` ${name}="${escaped(String(absolute ?? node.getAttribute(name)).slice(0, 500))}"`;
  });
  const inner = childrenOf(node).map(visibleHtml).join("");
  return `<${tag}${attributes.join("")}>` + (/^(img|input|hr)$/.test(tag) ? "" : `${inner}</${tag}>`);
}
