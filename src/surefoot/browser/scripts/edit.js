// Keeps typed text in the intended field, since a key that lands elsewhere may be a shortcut of the page.
// Python calls `expectText` before it types. If no script would notice, the text is inserted at once, and otherwise it
// is typed key by key. Either way, listeners here cancel it if the focus has moved. A `number` is Python's id for a node.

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

/**
 * Holds the input that is expected: so many `keys`, or one insertion. `structure` is `structureVersion` as typing began.
 * @type {{field: Element, keys: number, inserts: boolean, until: number, structure: number} | null}
 */
let typing = null;

/** Returns whether a script of the page may listen to what is typed in the field. @param {Element} field */
function hearsTyping(field) {
  const isNative = field instanceof HTMLTextAreaElement || (field instanceof HTMLInputElement && TYPES_OF_PLAIN_TEXT.test(field.type));
  if (!isNative || lineage(field).some((each) => closedRoots.has(each)) || !askPage("surefoot-knows-listeners")) return true;
  // A script in the page's own world, which tracks listeners, answers yes by cancelling this event.
  return !field.dispatchEvent(new Event("surefoot-hears-typing", { cancelable: true, composed: true }));
}

/** Holds when the field was clicked, or focused by script. */
let enteredAt = 0;

/** Returns whether entering the field has left a timer of at most `longest` ms. @param {number} longest */
const isStillEntering = (longest) => hasTimers(enteredAt, longest);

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
  return guardTyping(field, { keys, mayInsert, over });
}

/**
 * Lets the next `keys` keystrokes reach only this field, since elsewhere they would be shortcuts.
 * Returns true if no script listens or may be about to, and then guards one insertion instead.
 * @param {HTMLInputElement} field @param {{keys: number, mayInsert: boolean, over: boolean}} expected
 */
function guardTyping(field, { keys, mayInsert, over }) {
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
  return !animating(enteredAt) && guardTyping(/** @type {HTMLInputElement} */ (elementAt(number)), { keys: 0, mayInsert: true, over: false });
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
// A key or a press shows that the expected insertion is not coming.
for (const type of ["keydown", "pointerdown"])
  addEventListener(type, (event) => {
    if (event.isTrusted && typing) typing.inserts = false;
  }, { capture: true });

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
