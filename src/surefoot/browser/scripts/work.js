// Reading single elements, and the few things that no pointer or key can do.

/** The field that keys would go to, and what it holds. @param {number} number The field that was clicked. */
function focusState(number) {
  const wanted = numbered.get(number);
  const focused = focusedElement();
  if (!focused || !takesText(focused) || /** @type {HTMLInputElement} */ (focused).readOnly) return null;
  const own = !!wanted && (focused === wanted || holds(surfaceOf(wanted), focused));
  return { number: numberOf(focused), own, value: valueOf(focused) ?? "" };
}

/** @param {number} number @param {number[]} indexes */
function selectOptions(number, indexes) {
  const select = /** @type {HTMLSelectElement} */ (elementAt(number));
  select.scrollIntoView({ block: "nearest", behavior: "instant" });
  select.focus();
  for (const index of indexes) select.options[index].selected = true;
  announceChange(select);
}

/** Date, time, colour and range inputs take keys in an order that depends on the locale. @param {number} number @param {string} value */
function setValue(number, value) {
  const input = /** @type {HTMLInputElement} */ (elementAt(number));
  input.focus();
  input.value = value;
  announceChange(input);
}

/** @param {Element} element */
function announceChange(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/** @param {number | null} number A panel, or null for the page. */
const scrollerAt = (number) => (number ? elementAt(number) : (document.scrollingElement ?? document.documentElement));

/** A point at which the wheel turns this scroller, and not one inside it. @param {number | null} number */
function wheelPoint(number) {
  const scroller = scrollerAt(number);
  if (number) scroller.scrollIntoView({ block: "nearest", behavior: "instant" });
  const area = number ? intersection(scroller.getBoundingClientRect(), viewportArea()) : viewportArea();
  for (const [across, down] of SPOTS) {
    const point = { x: area.left + (area.right - area.left) * across, y: area.top + (area.bottom - area.top) * down };
    let each = elementAtPoint(point.x, point.y);
    const takesWheel = (/** @type {Element} */ inner) =>
      inner.matches("iframe, select, canvas, [type=number]") ||
      (/auto|scroll/.test(getComputedStyle(inner).overflow) && (inner.scrollHeight > inner.clientHeight || inner.scrollWidth > inner.clientWidth));
    while (each && each !== scroller && !takesWheel(each)) each = parentOf(each);
    if (each === scroller || (!each && !number)) return point;
  }
  return null;
}

/** Waits for a scroll to begin and come to rest. @param {number | null} number @param {number[] | null} from */
async function scrollPosition(number, from) {
  const scroller = scrollerAt(number);
  const now = () => [Math.round(scroller.scrollLeft), Math.round(scroller.scrollTop)];
  for (let paints = 0, last = String(from); from && paints < 90; paints++) {
    await nextPaint();
    if (String(now()) === last && (last !== String(from) || paints > 6)) break;
    last = String(now());
  }
  return now();
}

/** @param {"css" | "xpath"} kind @param {string} selector @returns {number[][] | null} Each match, then its ancestors. */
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

/** A CSS selector for the element within its own document or shadow root. @param {Element} element @returns {string} */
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

/** Markup with what cannot be seen left out, and with no field's value. @param {Node} node @returns {string} */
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
