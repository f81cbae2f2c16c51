// Supports typing in fields and editors: it keeps keys in the intended field, and reads and selects text.

const LONGEST_TYPING_MS = 30_000;
const MS_BEFORE_A_FIRST_KEY = 20;
const TYPES_OF_PLAIN_TEXT = /^(text|search|email|url|tel|password|number)$/;

/** @param {Element} element */
const takesKeys = (element) => takesText(element) && !(/** @type {HTMLInputElement} */ (element).readOnly);

/** Classifies a field. A code editor differs in that it renders its own text, and only the visible lines. @param {Element} field */
function kindOfText(field) {
  if (field instanceof HTMLInputElement) return "line";
  if (field instanceof HTMLTextAreaElement) return standIns.has(field) ? "code" : "lines";
  const isCode = !(/** @type {HTMLElement} */ (field).isContentEditable) || /mono|courier/i.test(getComputedStyle(field).fontFamily);
  return isCode ? "code" : "rich";
}

/** @param {Element} field */
const textIn = (field) => (field instanceof HTMLInputElement ? field.value : (valueOf(field) ?? ""));

/** Describes the field that keys would go to. @param {Node | undefined} meant What was clicked. @param {Element | null} earlier What had the focus before. */
function focusAfter(meant, earlier) {
  const focused = focusedElement();
  if (!focused || !takesKeys(focused)) return null;
  const own = !!meant && (focused === meant || holds(surfaceOf(meant), focused));
  return own || focused !== earlier ? { number: numberOf(focused), own, kind: kindOfText(focused), text: textIn(focused) } : null;
}

/** @param {number} number */
const focusState = (number) => focusAfter(numbered.get(number), focusedAtPress);

const focusIsOneLine = () => focusedElement() instanceof HTMLInputElement;

/** @type {{field: Element, keys: number, inserts: boolean, until: number, structure: number} | null} */
let typing = null;

/** Returns whether a script of the page may listen to what is typed in the field. @param {Element} field */
function hearsTyping(field) {
  const isNative = field instanceof HTMLTextAreaElement || (field instanceof HTMLInputElement && TYPES_OF_PLAIN_TEXT.test(field.type));
  if (!isNative || lineage(field).some((each) => closedRoots.has(each)) || !askPage("surefoot-knows-listeners")) return true;
  return !field.dispatchEvent(new Event("surefoot-hears-typing", { cancelable: true, composed: true }));
}

/** Holds when the field was clicked, or focused by script. */
let enteredAt = 0;

/** Returns whether entering the field has left a timer of at most `longest` ms. @param {number} longest */
const isStillEntering = (longest) => askPage("surefoot-timers", `${enteredAt} ${longest}`);

/**
 * Focuses the field, and waits for what the page does just after that, such as adding listeners or moving the caret.
 * Returns true if the text should be inserted and not typed. With `over`, the old text is then already selected.
 * @param {number} number @param {number} keys @param {boolean} mayInsert @param {boolean} over
 */
async function expectText(number, keys, mayInsert, over) {
  const field = /** @type {HTMLInputElement} */ (elementAt(number));
  if (focusedElement() !== field) {
    enteredAt = performance.now();
    field.focus();
  }
  for (let waited = 0; waited <= MS_BEFORE_A_FIRST_KEY && isStillEntering(MS_BEFORE_A_FIRST_KEY); waited += 2)
    await new Promise((resolve) => setTimeout(resolve, 2));
  return guardTyping(field, keys, mayInsert, over);
}

/**
 * Lets the next `keys` keystrokes reach only this field, since elsewhere they would be shortcuts.
 * Returns true if no script listens or may be about to, and then guards one insertion instead.
 * @param {HTMLInputElement} field @param {number} keys @param {boolean} mayInsert @param {boolean} over
 */
function guardTyping(field, keys, mayInsert, over) {
  const inserts = mayInsert && !isStillEntering(LONGEST_TYPING_MS) && !hearsTyping(field);
  if (inserts && over) field.select();
  typing = { field, keys: inserts ? 0 : keys, inserts, until: performance.now() + LONGEST_TYPING_MS, structure: structureVersion };
  return inserts;
}

/**
 * Prepares an insertion into the field that a press has focused, if that can trigger nothing: no script listens,
 * and the press has left no timer or animation running. Returns whether it has.
 * @param {number} number
 */
function expectIfInert(number) {
  return !animating(enteredAt) && guardTyping(/** @type {HTMLInputElement} */ (elementAt(number)), 0, true, false);
}

/** Cancels input that would go anywhere but the intended field, or its re-rendered replacement. @param {Event} event @param {Element} field */
function keepFor(event, field) {
  const focused = focusedElement();
  const isAlike = (/** @type {string} */ name) => focused?.getAttribute(name) === field.getAttribute(name);
  const isRedrawn = !field.isConnected && !!focused && takesKeys(focused) && ["id", "name", "placeholder", "aria-label"].every(isAlike);
  if (focused === field || isRedrawn) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** @param {KeyboardEvent} event */
function checkKey(event) {
  if (!typing?.keys || !event.isTrusted || event.key.length > 1 || event.ctrlKey || event.metaKey || performance.now() > typing.until) return;
  typing.keys--;
  keepFor(event, typing.field);
}

/** @param {InputEvent} event */
function checkInsertion(event) {
  if (!typing?.inserts || !event.isTrusted || performance.now() > typing.until) return;
  typing.inserts = false;
  keepFor(event, typing.field);
}

addEventListener("keydown", checkKey, { capture: true });
addEventListener("beforeinput", checkInsertion, { capture: true });
for (const type of ["keydown", "pointerdown"]) addEventListener(type, (event) => event.isTrusted && typing && (typing.inserts = false), true);

/** @type {Element | null} */
let justLeft = null;

/** Blurs a field if it holds exactly this text and typing has opened no suggestions. @param {number} number @param {string} text */
function leaveIfPlain(number, text) {
  const field = elementAt(number);
  const { left, top, bottom } = field.getBoundingClientRect();
  const floats = (/** @type {Element} */ each) => !holds(each, field) && /absolute|fixed/.test(getComputedStyle(each).position);
  const hasPopupNearby = [top - 20, bottom + 20].some((y) => {
    const hit = elementAtPoint(left + 10, y);
    return hit && lineage(hit).some(floats);
  });
  currentVersion();
  const hasAList = field.matches("[role=combobox], [aria-autocomplete], [aria-haspopup], [aria-expanded]");
  const mayOffer = hasPopupNearby || hasAList || structureVersion !== typing?.structure;
  if (mayOffer || textIn(field) !== text) return false;
  field.blur();
  justLeft = field;
  return true;
}

/** Returns an editor's whole selection, rendered or not, through a synthetic copy event. The real clipboard is untouched. @param {number} number */
function selectedCode(number) {
  const field = elementAt(number);
  const clipboardData = new DataTransfer();
  field.dispatchEvent(new ClipboardEvent("copy", { clipboardData, bubbles: true, cancelable: true, composed: true }));
  return clipboardData.getData("text/plain") || (field instanceof HTMLTextAreaElement ? field.value : field.isContentEditable ? textIn(field) : "");
}

/** @param {number} number @param {string} text */
function paste(number, text) {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  elementAt(number).dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true }));
}

/**
 * Returns how often the words occur in the element, and selects them if that is once. Outside a field, any whitespace matches.
 * @param {number} number @param {string} words
 */
function selectWords(number, words) {
  const element = elementAt(number);
  const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  const { text, starts } = isField ? { text: element.value, starts: [] } : flowingText(element);
  const pattern = words.replace(/[.*+?^${}()|[\]\\]/g, "\\$&").replace(/\s+/g, isField ? "$&" : "\\s+");
  const found = [...text.matchAll(new RegExp(pattern, "g"))];
  if (found.length !== 1) return found.length;
  const [from, to] = [found[0].index, found[0].index + found[0][0].length];
  if (isField) selectInField(element, from, to);
  else {
    const first = starts.findLast(({ at }) => at <= from) ?? starts[0];
    const last = starts.findLast(({ at }) => at < to) ?? first;
    getSelection()?.setBaseAndExtent(first.node, Math.min(from - first.at, first.node.length), last.node, Math.min(to - last.at, last.node.length));
  }
  return 1;
}

/** An email or number field's selection can be moved but not set. @param {HTMLInputElement | HTMLTextAreaElement} field @param {number} from @param {number} to */
function selectInField(field, from, to) {
  if (field.selectionStart !== null) return field.setSelectionRange(from, to);
  getSelection()?.modify("move", "backward", "documentboundary");
  for (let at = 0; at < to; at++) getSelection()?.modify(at < from ? "move" : "extend", "forward", "character");
}

/** Returns an element's text with line breaks between blocks, and the offset of each text node. @param {Element} element */
function flowingText(element) {
  /** @type {{node: Text, at: number}[]} */
  const starts = [];
  let text = "";
  /** @param {Node} node */
  const read = (node) => {
    if (node instanceof Text) {
      starts.push({ node, at: text.length });
      text += node.data;
    } else if (node instanceof Element && !isLeftOut(node)) {
      const gap = node.localName === "br" || !/inline|contents/.test(getComputedStyle(node).display) ? "\n" : "";
      text += gap;
      childrenOf(node).forEach(read);
      text += gap;
    }
  };
  read(element);
  return { text, starts };
}

let submitIsHeld = false;

/** Stops Enter from submitting a form while `on`. Some widgets accept a tag or a cell only by that key. @param {number} _ @param {boolean} on */
const holdSubmit = (_, on) => (submitIsHeld = on);

/** Cancels a held submit, which the browser starts by clicking the form's default button. @param {Event} event */
function checkSubmit(event) {
  const button = /** @type {HTMLButtonElement} */ (event.composedPath()[0]);
  if (!submitIsHeld || (event.type === "click" && !(button.form && /^(submit|image)$/.test(button.type)))) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

for (const type of ["click", "submit"]) addEventListener(type, checkSubmit, { capture: true });
