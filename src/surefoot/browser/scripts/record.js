// Tells Python what a person does. The page is read in the event itself, before its own listeners can change it.

const SET_AT_ONCE = /^(checkbox|radio|file|range|color|date|time|datetime-local|month|week)$/;
const HIDDEN_TEXT = "••••••••";

/** A password stays one when its eye icon has made it plain text. @type {WeakSet<Node>} */
const passwordFields = new WeakSet();
/** @type {Element | null} */
let typingInto = null;
/** Enter in a field makes the browser click the form's button, which is no second step. */
let enterIsDown = false;

/** @param {string} kind @param {Node} node @param {object} more */
function report(kind, node, more = {}) {
  const page = kind === "typed" ? null : walk(true, null);
  const path = [];
  for (let each = /** @type {Node | null} */ (node); each; each = parentOf(each)) path.push(numberOf(each));
  const texts = [...node.childNodes].filter((each) => each instanceof Text).map(numberOf);
  /** @type {any} */ (globalThis).surefootRecord(JSON.stringify({ kind, page, path, texts, ...more }));
}

/** @param {Event} event */
const sourceOf = (event) => /** @type {HTMLInputElement} */ (event.composedPath()[0]);

/** @param {HTMLInputElement} field */
function isSecret(field) {
  if (field.type === "password" || /password|one-time-code|cc-(number|csc)/.test(field.autocomplete ?? "")) passwordFields.add(field);
  return passwordFields.has(field);
}

/** @param {HTMLInputElement} field */
function noteTyping(field) {
  if (typingInto !== field) report("fill", (typingInto = field), { secret: isSecret(field) });
}

/** @param {Event} event */
function noteInput(event) {
  const field = sourceOf(event);
  if (field instanceof HTMLSelectElement) {
    typingInto = null;
    report("select", field, { options: [...field.selectedOptions].map((each) => squash(each.label)) });
  } else if (event.isTrusted && field.type === "file") {
    report("upload", field, { value: field.files?.[0]?.name ?? "" });
  } else if (event.isTrusted && /^(checkbox|radio)$/.test(field.type)) {
    typingInto = null;
    report("check", field, { on: field.checked });
  } else if (event.isTrusted || SET_AT_ONCE.test(field.type)) {
    noteTyping(field);
    report("typed", field, { value: isSecret(field) ? HIDDEN_TEXT : (valueOf(field) ?? "") });
  }
}

/** @param {MouseEvent} event */
function notePress(event) {
  const byKeyboard = event.type === "click" && event.detail === 0 && !enterIsDown;
  if (!event.isTrusted || !(event.type === "pointerdown" ? event.button !== 1 : byKeyboard)) return;
  typingInto = null;
  for (const field of document.querySelectorAll("input")) isSecret(field);
  report("click", sourceOf(event), { right: event.button === 2 });
}

/** @param {KeyboardEvent} event */
function noteKey(event) {
  const field = sourceOf(event);
  const inOneLine = field instanceof HTMLInputElement && !/^(submit|button|reset|image)$/.test(field.type);
  enterIsDown = event.key === "Enter" && inOneLine;
  const picks = /^Arrow(Up|Down)$/.test(event.key) && inOneLine && /^(text|search)$/.test(field.type);
  if (!event.isTrusted || !(enterIsDown || picks || event.key === "Escape")) return;
  typingInto = null;
  report("press", field, { key: event.key });
}

addEventListener("pointerdown", notePress, true);
addEventListener("click", notePress, true);
addEventListener("keydown", noteKey, true);
addEventListener("keyup", () => (enterIsDown = false), true);
addEventListener("beforeinput", (event) => event.isTrusted && !enterIsDown && noteTyping(sourceOf(event)), true);
addEventListener("input", noteInput, true);
