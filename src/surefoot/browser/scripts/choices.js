// Reads what a custom dropdown or tag field shows as chosen, which is often beside its input and not in it.
// The widget is the input with its nearest ancestors, and its frame is the first of those that is drawn as a box.
// Texts inside the frame are its choice. A text in a small box of its own, with an icon that removes it, is a tag.

const TALLEST_WIDGET_PX = 250;
const REMOVES = /^[×✕✖⨯x]$|\b(remove|close|delete|cancel|cross|times|xmark)/i;

/** Returns whether the element is drawn with a border, a shadow or a fill. @param {Element} element */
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

/** Returns the visible texts, except labels and the options on offer. @param {Node} node @returns {Text[]} */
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
  // The tag is the outermost wrapper of this text alone that is at most an icon wider than the box around the text.
  const boxed = own.find(isBoxed);
  const isSnug = (/** @type {Element} */ each) => !!boxed && widthOf(areaOf(each)) <= widthOf(areaOf(boxed)) + LARGEST_ICON_PX;
  const tag = own.findLast(isSnug);
  if (!tag || widthOf(areaOf(tag)) > widthOf(areaOf(holder)) * 0.8) return undefined;
  const icons = [...tag.querySelectorAll("*")].filter((each) => !holds(each, text) && isIconSized(areaOf(each)) && canBeSeen(each));
  const removes = (/** @type {Element} */ icon) => [squash(icon.textContent ?? ""), iconName(icon), icon.getAttribute("class") ?? ""].some((said) => REMOVES.test(said));
  return icons.find(removes) ?? icons.find((icon) => holds(frame, tag) && areaOf(icon).left >= areaOf(tag).right - LARGEST_ICON_PX);
}

/**
 * Returns the `typed` text, the `texts` in the frame, and the `tags`, each with the id of its remove button. The widget is
 * `framed` if the input is only part of its box, and `keyed` if one hidden field holds the real value, such as a customer's id.
 * @param {number} number
 */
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
