// Guesses a name for a control or an image with no text, from its tooltips, icon classes and file names.

const ICON_NOISE = setOf(
  "icon icons ico fa fas far fab fal solid regular bi mdi glyphicon ui el i btn button svg img image outline outlined " +
    "sm md lg xs fw small large link item active wrapper container inline default primary secondary material symbols png gif",
);
const TOOLTIPS = ["aria-label", "title", "alt", "data-tooltip", "data-tip", "data-title", "data-original-title", "data-bs-original-title"];
/** Matches a class that selects one icon of a set, such as `icon-trash` or `fa-pencil`. */
const ICON_CLASS = /^(?:(?:[a-z]{2}-)?[a-z]*icons?|fa|bi|mdi|lucide)[-_]+([a-z\d_-]+)$/;

/** @param {Element} element */
const firstParts = (element) => (element.firstElementChild ? [element, ...[...element.querySelectorAll("*")].slice(0, 6)] : [element]);

/** @param {Element} element */
function tooltipOf(element) {
  for (const part of firstParts(element)) {
    const said = TOOLTIPS.map((name) => part.getAttribute(name)?.trim()).find(Boolean);
    if (said) return squash(said);
  }
  return "";
}

/** Returns whether an icon font draws the word as a picture, as with "check_circle". @param {Text} text @param {string} word */
function isLigature({ parentElement: holder }, word) {
  if (!holder || holder.childNodes.length > 1 || !/^[a-z][a-z\d_]+$/.test(word)) return false;
  return /^[^,]*(\bicons?|icons|symbols|awesome)\b/i.test(getComputedStyle(holder).fontFamily) || (holder.matches("i, span") && /-(icons|symbols)\b/.test(holder.className));
}

/** @param {string | null | undefined} identifier */
const tellingWords = (identifier) => (identifier ? wordsOfIdentifier(identifier) : "");
const wordsOfIdentifier = remembered((identifier) => {
  const found = identifier.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase().replace(/[a-z]*\d+[a-z][a-z\d]*/g, "").split(/[^a-z]+/);
  return [...new Set(found.filter((word) => (word.length > 1 || word === "x") && !ICON_NOISE.has(word)))].slice(0, 4).join(" ");
});

/** Returns the name of the icon or action, from `#archive`, `pencil.svg`, `icon-trash` or `data-action="likePost"`. @param {Element} element */
function iconName(element) {
  const action = element.getAttribute("data-action");
  if (action && /^[\w-]+$/.test(action)) return tellingWords(action);
  for (const part of firstParts(element).reverse()) {
    const source = part.localName === "use" ? part.getAttribute("href") ?? part.getAttribute("xlink:href") : part.getAttribute("src");
    const file = source?.startsWith("data:") ? "" : source?.split(/[/#]/).pop()?.replace(/[.?].*/, "");
    const picked = [...part.classList].map((each) => ICON_CLASS.exec(each)?.[1] ?? "").join(" ");
    const said = [part.getAttribute("data-icon") ?? part.getAttribute("data-testid"), file, picked].map(tellingWords).find(Boolean);
    if (said) return said;
  }
  return "";
}

/** Returns the words of its classes and ids. Most are about layout, so they help to find it but do not name it. @param {Element} element */
function markupWords(element) {
  const said = firstParts(element).reverse().flatMap((part) => [...[...part.classList].slice(0, 3), part.getAttribute("id")]);
  return [...new Set(said.flatMap((each) => tellingWords(each).split(" ")))].join(" ").trim().slice(0, 120);
}

/** @param {Element} element @param {Item} item */
function guessName(element, item) {
  item.name = tooltipOf(element) || squash(wordsIn(element)) || iconName(element);
  item.states += " guessed";
}
