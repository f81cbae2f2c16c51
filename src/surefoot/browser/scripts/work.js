// Reads and operates single widgets (dropdowns, sliders, scrollers) where no pointer or key will do, and runs selectors.

const TALLEST_WIDGET_PX = 250;
const REMOVES = /^[×✕✖⨯x]$|\b(remove|close|delete|cancel|cross|times|xmark)/i;

/** @param {Element} element */
function isBoxed(element) {
  const bordered = (/** @type {CSSStyleDeclaration} */ style) => parseFloat(style.borderBottomWidth) > 0 || style.boxShadow !== "none";
  const style = getComputedStyle(element);
  const liesOverIt = (/** @type {Element} */ child) => getComputedStyle(child).position === "absolute" && bordered(getComputedStyle(child));
  const isFilled = element.localName !== "input" && style.backgroundColor !== "rgba(0, 0, 0, 0)";
  return bordered(style) || isFilled || bordered(getComputedStyle(element, "::before")) || [...element.children].some(liesOverIt);
}

/** Returns the control and its ancestors, stopping before one that holds another field. @param {Node} control */
function holdersOf(control) {
  const [surface, ...above] = lineage(surfaceOf(control)).slice(0, 6);
  const holdsAnother = (/** @type {Element} */ holder) =>
    [...holder.querySelectorAll("input, select, textarea")].some((each) => each !== control && !holds(surface, each) && canBeSeen(each));
  const end = above.findIndex((each) => each.clientHeight > TALLEST_WIDGET_PX || each.matches("form, body") || holdsAnother(each));
  return [surface, ...above.slice(0, end < 0 ? undefined : end)];
}

/** @param {Node} node @returns {Text[]} */
function drawnTexts(node) {
  if (!(node instanceof Element)) return node instanceof Text && /[\p{L}\p{N}]/u.test(node.data) ? [node] : [];
  const { display } = getComputedStyle(node);
  const isDrawn = display === "contents" || node.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  const isLeftOut = node.matches("label:not(:has(input)), legend, select, style, [role=listbox]") && !isAListOfTags(node);
  return isDrawn && !isLeftOut ? childrenOf(node).flatMap(drawnTexts) : [];
}

/** Returns whether a list box holds the choices made, each with its own button, and not those on offer. @param {Element} list */
const isAListOfTags = (list) =>
  list.matches("[role=listbox]") && [...list.children].every((each) => each.matches("[role=option][aria-selected=true]:has(button, [role=button])"));

/** Returns a tag's remove button. Inside the field's border, any icon at the end of a boxed text counts. @param {Text} text @param {Element} holder @param {Element} frame */
function removerOf(text, holder, frame) {
  const wrappers = lineage(/** @type {Element} */ (parentOf(text)));
  const saysNoMore = (/** @type {Element} */ each) => drawnTexts(each).every((other) => other === text || REMOVES.test(squash(other.data)));
  const own = wrappers.slice(0, wrappers.indexOf(holder)).filter((each) => saysNoMore(each) && !each.querySelector("input, [contenteditable=true]"));
  const boxed = own.find(isBoxed);
  const isSnug = (/** @type {Element} */ each) => !!boxed && widthOf(areaOf(each)) <= widthOf(areaOf(boxed)) + LARGEST_ICON_PX;
  const tag = own.findLast(isSnug);
  if (!tag || widthOf(areaOf(tag)) > widthOf(areaOf(holder)) * 0.8) return undefined;
  const icons = [...tag.querySelectorAll("*")].filter((each) => !holds(each, text) && isIconSized(areaOf(each)) && canBeSeen(each));
  const removes = (/** @type {Element} */ icon) => [squash(icon.textContent ?? ""), iconName(icon), icon.getAttribute("class") ?? ""].some((said) => REMOVES.test(said));
  return icons.find(removes) ?? icons.find((icon) => holds(frame, tag) && areaOf(icon).left >= areaOf(tag).right - LARGEST_ICON_PX);
}

/** Returns what a dropdown or a tag field shows as chosen, which is often beside its input and not in it. @param {number} number */
function choicesShown(number) {
  const control = nodeAt(number);
  const holders = holdersOf(control);
  const frame = holders.find(isBoxed) ?? holders[0];
  const isInside = (/** @type {Text} */ text) => {
    textRange.selectNodeContents(text);
    return overlaps(areaOf(textRange), areaOf(frame));
  };
  const outermost = holders[holders.length - 1];
  const tags = drawnTexts(outermost).flatMap((text) => {
    const remover = removerOf(text, outermost, frame);
    return remover && !holds(remover, text) ? [[squash(text.data), numberOf(remover)]] : [];
  });
  const texts = drawnTexts(frame).filter(isInside).map((text) => squash(text.data));
  const typed = control instanceof HTMLInputElement ? control.value : "";
  const [key, ...others] = (holders[2] ?? outermost).querySelectorAll("input[type=hidden], select");
  const keyed = !!key && !others.length && !canBeSeen(key) && /** @type {HTMLInputElement} */ (key).value !== typed;
  return { typed, texts, tags, framed: frame !== control, keyed };
}

/** Returns whether an option opens another level of a cascading menu. @param {number} number */
function opensALevel(number) {
  const option = surfaceOf(nodeAt(number));
  if (option.matches("[aria-haspopup]:not([aria-haspopup=false]), [aria-expanded]")) return true;
  const marks = [option, ...option.querySelectorAll("*")].map((each) => each.getAttribute("class") ?? "");
  return /[›»>▸▶]$/.test(squash(option.textContent ?? "")) || marks.some((each) => /expand|(arrow|chevron|caret|angle).?right/i.test(each));
}

/** Returns the point at this fraction of a slider's or a meter's track. @param {number} number @param {number} share */
function pointOnTrack(number, share) {
  const track = lineage(surfaceOf(nodeAt(number))).slice(0, 4).map(areaOf).find((area) => widthOf(area) > 4 * heightOf(area) && heightOf(area) < 60);
  return track && { x: track.left + Math.min(widthOf(track) * share, widthOf(track) - 1), y: (track.top + track.bottom) / 2 };
}

/** Returns how full a progress bar is, or null if it is indeterminate. @param {number} number */
function shareDone(number) {
  const bar = numbered.get(number);
  if (bar instanceof HTMLProgressElement) return bar.position < 0 ? null : bar.position;
  const now = bar instanceof Element && bar.getAttribute("aria-valuenow");
  return now ? Math.min(1, +now / +(bar.getAttribute("aria-valuemax") ?? 100)) : null;
}

/** @param {number} number @param {number[]} indexes @param {boolean} only */
function selectOptions(number, indexes, only) {
  const select = /** @type {HTMLSelectElement} */ (elementAt(number));
  select.scrollIntoView({ block: "nearest", behavior: "instant" });
  select.focus();
  if (only) select.selectedIndex = -1;
  for (const index of indexes) select.options[index].selected = true;
  announceChange(select);
}

/** Sets a value directly, since date, time, colour and range inputs take keys in a locale's order. @param {number} number @param {string} value */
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

/** Returns a point at which the wheel scrolls this element, and not one inside it. @param {number | null} number */
function wheelPoint(number) {
  const scroller = scrollerAt(number);
  if (number) scroller.scrollIntoView({ block: "nearest", behavior: "instant" });
  if (number && getComputedStyle(scroller).overflowY === "hidden" && scroller.scrollHeight > scroller.clientHeight) return null;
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

/** Returns the scroll position. With `from`, it first waits for a scroll to start and stop. @param {number | null} number @param {number[] | null} from */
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
