// Checks a click as it arrives, and cancels it if the target changed. A list can put another record in a row after we aim.
// Python arms the check, presses, and disarms it to learn the verdict. A `number` is its id for a node, and the witnesses
// are the texts that identify the target, such as the name in its row. A `version` counts the page's changes. Python
// passes its snapshot's, so a witness whose `rewrittenAt` is higher has changed since the target was chosen.

const PRESS_EVENTS = ["pointerdown", "mousedown", "touchstart", "pointerup", "mouseup", "touchend", "click", "dblclick", "auxclick", "contextmenu"];
const LONGEST_ARMED_MS = 10_000;

/**
 * @typedef {object} Press
 * @property {Node} node
 * @property {number[]} witnesses Nodes whose text must not have changed since `version`.
 * @property {number} version
 * @property {number} until
 * @property {"unseen" | "hit" | "missed" | "withheld"} verdict "withheld" if the button went down well, and the record then changed.
 * @property {Map<Element, string | null>} record What the record said when the button went down.
 */

/** @type {Press | null} */
let armed = null;
/** @type {Element | null} */
let focusedAtPress = null;

/** @param {number} number @param {number[]} witnesses @param {number} version */
function stillTrue(number, witnesses, version) {
  currentVersion();
  const unchanged = (/** @type {Node | undefined} */ node) => !!node?.isConnected && (rewrittenAt.get(node) ?? 0) <= version;
  return !!numbered.get(number)?.isConnected && witnesses.flatMap(partsOfText).every(unchanged);
}

/**
 * Aims at a node. Until `disarm`, a press on anything else, or on a row that now shows another record, is cancelled.
 * `preferred` is the spot to try first, as fractions of the node's width and height.
 * @param {number} number @param {number[]} preferred @param {number[]} witnesses @param {number} version
 */
function aimAndArm(number, preferred, witnesses, version) {
  const found = aim(number, preferred);
  focusedAtPress = focusedElement();
  enteredAt = performance.now();
  const until = enteredAt + LONGEST_ARMED_MS;
  armed = "miss" in found ? null : { node: nodeAt(number), witnesses, version, until, verdict: "unseen", record: new Map() };
  return found;
}

/** Arms a parent frame. It never sees a press that reaches the child, so any that it sees has missed. @param {number} number @param {number} x @param {number} y */
function aimThroughFrameAndArm(number, x, y) {
  const until = performance.now() + LONGEST_ARMED_MS;
  armed = { node: nodeAt(number), witnesses: [], version: 0, until, verdict: "missed", record: new Map() };
  return aimThroughFrame(number, x, y);
}

/** Ends the check. Returns the outcome of the press, and the field that it focused, if any. */
function disarm() {
  const press = armed;
  armed = null;
  const focus = focusAfter(press?.node, focusedAtPress);
  // A field is `own` if it is the target or inside it. It is inert if no script listens, so that text can be inserted.
  const inert = !!press && !!focus?.own && expectIfInert(focus.number);
  return { verdict: press?.verdict ?? "hit", focus: focus && { ...focus, inert } };
}

/** @param {Press} press @param {MouseEvent} event */
function judgeFirstEvent(press, event) {
  const { node, witnesses, version } = press;
  const lands = stillTrue(numberOf(node), witnesses, version) && !hasVanished(node) && reaches(node, elementAtPoint(event.clientX, event.clientY));
  press.verdict = lands ? "hit" : "missed";
  // A press may change a control's own label, or the text that is drawn over a field, so those are not compared.
  const liesOver = (/** @type {Element} */ words) => node instanceof HTMLInputElement && takesText(node) && !holds(words, node) && overlaps(areaOf(words), areaOf(node));
  for (const number of lands ? witnesses : [])
    if (nodeAt(number) !== node && !liesOver(elementAt(number))) press.record.set(elementAt(number), elementAt(number).textContent);
}

/** @param {Press} press */
const recordHasChanged = (press) =>
  press.node.isConnected && [...press.record].some(([cell, said]) => !cell.isConnected || cell.textContent !== said);

/** @param {Event} event */
function checkPress(event) {
  if (!armed || !event.isTrusted || performance.now() > armed.until) return;
  if (armed.verdict === "unseen" && event instanceof MouseEvent) judgeFirstEvent(armed, event);
  else if (armed.verdict === "hit" && armed.record.size && recordHasChanged(armed)) armed.verdict = "withheld";
  // Later events are the page's own reaction, such as a label's click on its checkbox.
  if (armed.verdict === "hit" && event.type === "click") armed.record.clear();
  if (armed.verdict === "unseen" || armed.verdict === "hit") return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

for (const type of PRESS_EVENTS) addEventListener(type, checkPress, { capture: true, passive: false });
