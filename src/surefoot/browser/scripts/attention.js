// Tracks where a person's pointer or finger rests. No listener is added until `lingered` is first called.

const LINGER_MS = 350;
/** @typedef {{element: Element, began: number, ended?: number}} Stay */
/** @type {Stay | undefined} */
let stay;
/** @type {Stay | undefined} */
let lastLongStay;
let followingPointer = false;

/** @param {Element | null} element */
function pointerIsOn(element) {
  if (element === stay?.element) return;
  if (stay && Date.now() - stay.began >= LINGER_MS) lastLongStay = { ...stay, ended: Date.now() };
  stay = element ? { element, began: Date.now() } : undefined;
}

function followPointer() {
  followingPointer = true;
  /** @param {PointerEvent} event */
  const follow = (event) => {
    const gone = event.type === "pointerout" && !event.relatedTarget;
    if (event.isTrusted) pointerIsOn(gone ? null : elementAtPoint(event.clientX, event.clientY));
  };
  for (const type of /** @type {const} */ (["pointermove", "pointerdown", "pointerout"])) {
    addEventListener(type, follow, { capture: true, passive: true });
  }
}

/**
 * Returns the latest long rest: its times in milliseconds, and the numbers of its element and that element's ancestors.
 * @returns {{began: number, ended: number, numbers: number[]} | null}
 */
function lingered() {
  if (!followingPointer) followPointer();
  const found = stay && Date.now() - stay.began >= LINGER_MS ? stay : lastLongStay;
  if (!found?.element.isConnected) return null;
  const chain = [];
  for (let each = /** @type {Element | null} */ (found.element); each; each = parentOf(each)) chain.push(each);
  const words = childrenOf(found.element).filter((node) => node instanceof Text);
  const label = found.element.closest("label")?.control;
  const known = [...(label ? [label] : []), ...words, ...chain].flatMap((node) => numbers.get(node) ?? []);
  return { began: found.began, ended: found.ended ?? Date.now(), numbers: known };
}
