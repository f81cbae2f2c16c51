// Reports a person's gestures to recorder.py. The page is read during the event, before its own listeners can change it.
// A report has the `page` as a tree, and the ids of the event's node and its ancestors (`path`) and of its text nodes
// (`texts`), by which Python finds the control or text in that tree. Typing is reported as one "fill" when it begins,
// and then as "typed" for each new value, which only updates that step. A "hover" is reported late, just before a click
// on something that it revealed.

const SET_AT_ONCE = /^(checkbox|radio|file|range|color|date|time|datetime-local|month|week)$/;
const SHORTEST_DRAG = 12;
const HOVER_EFFECT_MS = 700;
const HIDDEN_TEXT = "••••••••";

/** Remembers password fields, since a "show password" button turns one into plain text. @type {WeakSet<Node>} */
const passwordFields = new WeakSet();
/** @type {Element | null} */
let typingInto = null;
/** Enter in a field makes the browser click the form's button, which must not be recorded as a second step. */
let enterIsDown = false;
/** @type {{x: number, y: number, node: Element} | null} */
let pressedAt = null;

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
  for (const each of event.composedPath()) {
    const trigger = each instanceof Element && revealedBy.get(each);
    if (trigger) report("hover", trigger);
  }
  pressedAt = event.type === "pointerdown" ? { x: event.clientX, y: event.clientY, node: sourceOf(event) } : null;
  hovered = null;
  report("click", sourceOf(event), { right: event.button === 2 });
}

/** Reports a drag if the press ends some distance away, on another element. @param {MouseEvent} event */
function noteRelease(event) {
  const from = pressedAt;
  pressedAt = null;
  if (!from || Math.hypot(event.clientX - from.x, event.clientY - from.y) < SHORTEST_DRAG || String(getSelection())) return;
  const under = document.elementsFromPoint(event.clientX, event.clientY).find((each) => !from.node.contains(each));
  if (under) report("drop", under);
}

/** Holds the element that was last hovered, until a press or a key. @type {{node: Element, at: number} | null} */
let hovered = null;
/** @type {WeakMap<Element, Element | null>} Each control in sight, with what had to be hovered for it to show. */
const revealedBy = new WeakMap();
/** A pointer that rests on a page while it loads has revealed nothing. */
let hasSeenLoadedPage = false;

function noteWhatShows() {
  const trigger = hasSeenLoadedPage && hovered && performance.now() - hovered.at < HOVER_EFFECT_MS ? hovered.node : null;
  for (const each of document.querySelectorAll("a, button, [role=menuitem], [role=button], [onclick]")) {
    if (!each.checkVisibility({ visibilityProperty: true, opacityProperty: true })) revealedBy.delete(each);
    else if (!revealedBy.has(each)) revealedBy.set(each, each.contains(trigger) ? null : trigger);
  }
  hasSeenLoadedPage = document.readyState !== "loading";
}

/** @param {PointerEvent} event */
function noteHover(event) {
  hovered = { node: sourceOf(event), at: performance.now() };
  noteWhatShows();
}

/** Returns whether a key is a shortcut: not typing, a move of the focus, or a keyboard click. @param {KeyboardEvent} event @param {HTMLElement} at */
function isShortcut(event, at) {
  if (/^(Control|Alt|AltGraph|Meta|Shift|Tab|CapsLock|Dead)$/.test(event.key)) return false;
  const commands = (event.ctrlKey || event.metaKey) && !event.altKey;
  if (at.isContentEditable || at.matches("input, textarea, select")) return commands && !/^([acvxyz]|Arrow.*|Backspace|Delete|Home|End)$/i.test(event.key);
  return commands || !(/^(Enter| )$/.test(event.key) && at.matches("a, button, summary"));
}

/** @param {KeyboardEvent} event */
function noteKey(event) {
  const field = sourceOf(event);
  const inOneLine = field instanceof HTMLInputElement && !/^(submit|button|reset|image)$/.test(field.type);
  enterIsDown = event.key === "Enter" && inOneLine;
  const picks = /^Arrow(Up|Down)$/.test(event.key) && inOneLine && /^(text|search)$/.test(field.type);
  if (!event.isTrusted || !(enterIsDown || picks || event.key === "Escape" || isShortcut(event, field))) return;
  typingInto = hovered = null;
  const held = ["Control", "Alt", "Meta", ...(event.key.length > 1 ? ["Shift"] : [])].filter((each) => event.getModifierState(each));
  report("press", field, { key: [...held, event.key].join("+") });
}

addEventListener("pointerdown", notePress, true);
addEventListener("pointerup", noteRelease, true);
addEventListener("drop", noteRelease, true);
addEventListener("pointerover", noteHover, true);
addEventListener("DOMContentLoaded", noteWhatShows);
setInterval(noteWhatShows, 200);
noteWhatShows();
addEventListener("click", notePress, true);
addEventListener("keydown", noteKey, true);
addEventListener("keyup", () => (enterIsDown = false), true);
addEventListener("beforeinput", (event) => event.isTrusted && !enterIsDown && noteTyping(sourceOf(event)), true);
addEventListener("input", noteInput, true);
