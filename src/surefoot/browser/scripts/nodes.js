// Gives DOM nodes the numbers by which Python refers to them, and traverses the tree through shadow roots and slots.
// The files in this folder share one scope, in an isolated world that the page cannot see or change.

/** @type {WeakMap<Node, number>} */
const numbers = new WeakMap();
/** @type {Map<number, Node>} */
const numbered = new Map();
let lastNumber = 0;

/** Python fills these two, because only CDP can find closed roots and listeners. @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
/** @type {WeakSet<Node>} */
const listening = new WeakSet();

/** Maps a hidden control to the visible element that a person operates in its place. @type {WeakMap<Node, Element>} */
const standIns = new WeakMap();

/** Returns a native getter, since a form's fields shadow its properties. @param {object} prototype @param {string} name @returns {(node: Node) => any} */
const trueProperty = (prototype, name) => Function.call.bind(/** @type {any} */ (Object.getOwnPropertyDescriptor(prototype, name)).get);
const tagOf = trueProperty(Element.prototype, "localName");
const parentNodeOf = trueProperty(Node.prototype, "parentNode");

/** @param {Node} node */
function numberOf(node) {
  let number = numbers.get(node);
  if (!number) numbers.set(node, (number = ++lastNumber));
  numbered.set(number, node);
  return number;
}

let numberedWhenSwept = 500;

/** Forgets the nodes that have left the page. One that comes back gets its old number. */
function sweepNumbers() {
  if (numbered.size < 2 * numberedWhenSwept) return;
  for (const [number, node] of numbered) if (!node.isConnected) numbered.delete(number);
  numberedWhenSwept = Math.max(500, numbered.size);
}

/** @param {number} number */
function nodeAt(number) {
  const node = numbered.get(number);
  if (!node?.isConnected) throw new Error("surefoot:gone");
  return node;
}

/** Returns the numbered element, or the parent of a text node. @param {number} number */
function elementAt(number) {
  const node = nodeAt(number);
  return /** @type {HTMLElement} */ (node instanceof Element ? node : parentOf(node));
}

/** @param {Element} element */
const shadowOf = (element) => element.shadowRoot ?? closedRoots.get(element) ?? null;

/** Finds a node's slot in a closed root, for which `assignedSlot` is null. @param {Node} node */
function closedSlotOf(node) {
  const root = closedRoots.get(parentNodeOf(node));
  return root && [...root.querySelectorAll("slot")].find((slot) => slot.assignedNodes().includes(node));
}

/** @param {Node} node @returns {Element | null} */
function parentOf(node) {
  const parent = /** @type {Element} */ (node).assignedSlot ?? closedSlotOf(node) ?? parentNodeOf(node);
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

/** @param {Element} element @param {string} tag @returns {Node[]} */
function childrenOf(element, tag = tagOf(element), shadow = shadowOf(element)) {
  const assigned = tag === "slot" && element instanceof HTMLSlotElement ? element.assignedNodes() : null;
  if (assigned?.length) return assigned;
  const children = [];
  for (let child = (shadow ?? element).firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/** @param {Node} outer @param {Node | null} node */
function holds(outer, node) {
  while (node && node !== outer) node = parentOf(node);
  return node === outer;
}

/** @param {number} x @param {number} y */
function elementAtPoint(x, y) {
  let element = document.elementFromPoint(x, y);
  while (element) {
    const inner = shadowOf(element)?.elementFromPoint(x, y);
    if (!inner || inner === element) break;
    element = inner;
  }
  return element;
}

function focusedElement() {
  let element = document.activeElement;
  for (let inner; element && (inner = shadowOf(element)?.activeElement); ) element = inner;
  return element;
}

/** Memoizes a function of one string. @template T @param {(text: string) => T} answer */
function remembered(answer) {
  /** @type {Map<string, T>} */
  const known = new Map();
  return (/** @type {string} */ text) => {
    let found = known.get(text);
    if (found === undefined) {
      if (known.size > 5000) known.clear();
      known.set(text, (found = answer(text)));
    }
    return found;
  };
}

/** @param {string} text */
const squash = (text) => text.replace(/[\s\u200b\ufeff\ue000-\uf8ff]+/g, " ").trim();
