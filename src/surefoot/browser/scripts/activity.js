// Whether the page is still reacting, and what has changed since it was last read.

const LONGEST_ANIMATION_MS = 1200;
const LONGEST_CHURN_MS = 700;

/** Goes up with anything that may change what a person sees. */
let version = 0;
let lastActivityAt = 0;
let activityWhenQuiet = 0;
let versionAtWalk = 0;
/** Goes up when nodes come or go. */
let structureVersion = 0;
/** When the text or children of a node, or of anything in it, last changed. @type {WeakMap<Node, number>} */
const rewrittenAt = new WeakMap();
/** @type {Set<Document | ShadowRoot>} */
const watchedRoots = new Set();

/** @param {MutationRecord[]} records */
function noteMutations(records) {
  if (!records.length) return;
  noteActivity();
  for (const record of records) {
    if (record.type === "attributes") continue;
    if (record.addedNodes.length) structureVersion++;
    /** @type {Node | null} */
    let node = record.target;
    for (; node && rewrittenAt.get(node) !== version; node = parentOf(node)) rewrittenAt.set(node, version);
  }
}

function noteActivity() {
  version++;
  lastActivityAt = performance.now();
}

const observer = new MutationObserver(noteMutations);

/** @param {Document | ShadowRoot} root */
function watch(root) {
  if (watchedRoots.has(root)) return;
  watchedRoots.add(root);
  observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
  root.addEventListener("scroll", noteActivity, { capture: true, passive: true });
}

watch(document);
for (const type of ["input", "focusin", "pointerover", "transitionend", "animationend", "load", "toggle"])
  document.addEventListener(type, () => version++, { capture: true, passive: true });
addEventListener("resize", noteActivity);

function currentVersion() {
  noteMutations(observer.takeRecords());
  return version;
}

/** @param {number} number */
function unchangedSinceWalk(number) {
  const node = numbered.get(number)?.deref();
  currentVersion();
  return !!node?.isConnected && (rewrittenAt.get(node) ?? 0) <= versionAtWalk;
}

/** A frame that is out of sight is never painted, hence the timer. */
const nextPaint = () =>
  new Promise((done) => {
    requestAnimationFrame(() => nextTask().then(done));
    setTimeout(done, 60);
  });

const nextTask = () =>
  new Promise((done) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = done;
    channel.port2.postMessage(null);
  });

/** Asks main-world/timers.js, which answers yes by cancelling the event. @param {number} since @param {number} patience */
const timersPending = (since, patience) =>
  !dispatchEvent(new CustomEvent("surefoot-timers", { cancelable: true, detail: `${since} ${patience}` }));

/** A change of colour moves and hides nothing, so it is not worth waiting for. @param {number} since */
function animating(since) {
  for (const root of watchedRoots) {
    if (!root.isConnected) watchedRoots.delete(root);
    for (const animation of root.getAnimations()) {
      if (animation.playState !== "running" || Number(animation.startTime ?? since) < since - 50) continue;
      if (animation instanceof CSSTransition && /color|shadow|background|border|outline|fill|stroke/.test(animation.transitionProperty)) continue;
      if (Number(animation.effect?.getComputedTiming().endTime) <= LONGEST_ANIMATION_MS) return true;
    }
  }
  return false;
}

/**
 * Waits for the timers, animations and redrawing that began in the last `age` ms. Returns false if time ran out.
 * @param {number} age @param {number} patience The longest timer worth waiting for. @param {number} limit
 */
async function quiet(age, patience, limit) {
  const start = performance.now();
  const since = start - age;
  let reactingUntil = start;
  await nextTask();
  for (let seen = lastActivityAt >= since ? activityWhenQuiet : lastActivityAt; ; await nextPaint()) {
    const now = performance.now();
    currentVersion();
    if (timersPending(since, patience) || animating(since)) reactingUntil = now;
    else if (seen === lastActivityAt || now - reactingUntil > LONGEST_CHURN_MS) break;
    if (now - start > limit) return false;
    seen = lastActivityAt;
  }
  activityWhenQuiet = lastActivityAt;
  return true;
}
