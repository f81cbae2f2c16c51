// Tracks changes to the page, so that Python knows when it has settled and whether an earlier reading (a "walk") is stale.
// Observers keep the counters below. `quiet`, at the end, waits for timers, animations, streamed text and redrawing to stop.

const LONGEST_ANIMATION_MS = 1200;
const LONGEST_CHURN_MS = 700;
const MOST_POLLS_KEPT = 20;
const LONGEST_PAUSE_IN_A_STREAM_MS = 1000;

/** Increases with anything that may change what a person sees. */
let version = 0;
/** Activity is a change that delays settling: a mutation, a scroll or a resize. */
let lastActivityAt = 0;
/** Holds `lastActivityAt` as it was when `quiet` last ended before its limit. */
let activityWhenQuiet = 0;
/** Counts changes to nodes and to field values. */
let edits = 0;
/** Counts changes to nodes. */
let mutations = 0;
/** Increases with `version`, except for what typing alone causes: a new value, or a move of the focus or the pointer. */
let changesBesidesTyping = 0;
/** Increases when nodes are added. */
let structureVersion = 0;
/** Maps a node to the version at which its text or descendants last changed. @type {WeakMap<Node, number>} */
const rewrittenAt = new WeakMap();
/** @type {Set<Document | ShadowRoot>} */
const watchedRoots = new Set();

/** @param {MutationRecord[]} records */
function noteMutations(records) {
  if (!records.length) return;
  noteActivity();
  edits++;
  mutations++;
  for (const record of records) {
    if (record.type === "attributes") continue;
    if (record.addedNodes.length) structureVersion++;
    noteGrowth(record);
    /** @type {Node | null} */
    let node = record.target;
    for (; node && rewrittenAt.get(node) !== version; node = parentOf(node)) rewrittenAt.set(node, version);
  }
}

/** Tracks text that grows piece by piece, such as a streamed answer. @type {WeakMap<Node, {length: number, times: number, began: number, at: number}>} */
let growths = new WeakMap();
let stream = { began: -Infinity, until: 0 };
addEventListener("input", () => (growths = new WeakMap()), { capture: true, passive: true });

/** @param {MutationRecord} record */
function noteGrowth({ target, type, addedNodes }) {
  const addsWords = type === "characterData" || (addedNodes.length === 1 && ["#text", "SPAN", "P"].includes(addedNodes[0].nodeName));
  if (!addsWords || document.readyState === "loading" || target === document.body) return;
  const now = performance.now();
  const length = target.textContent?.length ?? 0;
  const last = growths.get(target);
  if (!last || length <= last.length || now - last.at >= LONGEST_PAUSE_IN_A_STREAM_MS) {
    growths.set(target, { length, at: now, times: 0, began: now });
    return;
  }
  const pause = now - last.at;
  const times = pause > 10 ? last.times + 1 : last.times; // pieces that arrive together count once
  growths.set(target, { length, at: now, times, began: last.began });
  // Text that has grown twice is a stream, whose next piece is awaited for a little over two pauses.
  if (times > 1) stream = { began: last.began, until: now + Math.min(LONGEST_PAUSE_IN_A_STREAM_MS, 300 + 2 * pause) };
}

function noteChange() {
  version++;
  changesBesidesTyping++;
}

function noteActivity() {
  noteChange();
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
for (const type of ["input", "focusin", "pointerover"]) document.addEventListener(type, () => version++, { capture: true, passive: true });
for (const type of ["transitionend", "animationend", "load", "toggle"]) document.addEventListener(type, noteChange, { capture: true, passive: true });
addEventListener("resize", noteActivity);
// The browser shows that a value is invalid once its field is left.
addEventListener("focusout", (event) => {
  if (/** @type {HTMLInputElement} */ (event.composedPath()[0]).validity?.valid === false) noteChange();
}, true);

/** Holds the last pressed element, and its classes and styles while hovered. */
let lastPress = { at: -Infinity, x: 0, y: 0, element: /** @type {Element | null} */ (null), look: "" };
const TRANSIENT_CLASS = /\S*(hover|focus|ripple|pressed|touched)\S*/gi;

/** Returns the classes and styles of an element, its nearest ancestors and its first descendants. @param {Element} element */
function lookOf(element) {
  const holder = element.parentElement;
  const near = [holder?.parentElement, holder, element, ...[...element.querySelectorAll("*")].slice(0, 20)];
  const looks = near.map((each) => `${each?.getAttribute("class")?.replace(TRANSIENT_CLASS, "") ?? ""} ${each?.getAttribute("style") ?? ""}`);
  return looks.join(" ").replace(/\s+/g, " ").trim();
}

addEventListener("pointerdown", (event) => {
  const element = /** @type {Element} */ (event.composedPath()[0]);
  lastPress = { at: performance.now(), x: event.clientX, y: event.clientY, element, look: lookOf(element) };
}, { capture: true, passive: true });

/** Returns whether a press after `since` restyled its element or hit a canvas. A snapshot shows neither. @param {number} since */
function pressRestyled(since) {
  const { at, x, y, element, look } = lastPress;
  const now = element?.isConnected ? element : document.elementFromPoint(x, y);
  return at >= since && !!now && (now.localName === "canvas" || lookOf(now) !== look);
}

let downloadAskedAt = -Infinity;
navigation.addEventListener("navigate", (event) => {
  if (event.downloadRequest !== null) downloadAskedAt = performance.now();
  else if (event.hashChange) noteActivity(); // a smooth scroll begins with the next paint
});

/** Holds each field's last known value, since a script can change it with no mutation or event. @type {Map<HTMLInputElement, string>} */
const heldAtWalk = new Map();
/** @param {HTMLInputElement} field */
const heldBy = (field) => `${field.checked} ${field.value}`;
/** @param {HTMLInputElement} field */
const watchField = (field) => heldAtWalk.set(field, heldBy(field));
/** @type {Set<HTMLInputElement>} */
const editedSinceWalk = new Set();
let scrolledTo = "";

function currentVersion() {
  noteMutations(observer.takeRecords());
  // The scroll event fires only with the next paint.
  const position = `${scrollX} ${scrollY}`;
  if (position !== scrolledTo) noteChange();
  scrolledTo = position;
  for (const [field, held] of heldAtWalk) {
    if (heldBy(field) === held) continue;
    heldAtWalk.set(field, heldBy(field));
    editedSinceWalk.add(field);
    rewrittenAt.set(field, ++version);
    edits++;
  }
  return version;
}

/** Waits for a paint. An offscreen frame is never painted, hence the timer. */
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

/** Asks a script in main-world/, which answers yes by cancelling the event. @param {string} question @param {string} [detail] */
const askPage = (question, detail) => !dispatchEvent(new CustomEvent(question, { cancelable: true, detail }));

/** Returns whether a timer of at most `longest` ms, set after `since`, is pending. @param {number} since @param {number} longest */
const hasTimers = (since, longest) => askPage("surefoot-timers", `${since} ${longest}`);

/** Holds the latest requests of the page's polling timers. They are compared here, so that no frame learns of another's. */
const polled = /** @type {string[]} */ ([]);
addEventListener("surefoot-polled", (event) => {
  const [address, body] = JSON.parse(/** @type {CustomEvent<string>} */ (event).detail);
  if (polled.push(`${new URL(address, document.baseURI)} ${body}`) > MOST_POLLS_KEPT) polled.shift();
});

/** @param {string} url @param {string} body */
function wasPolled(url, body) {
  const at = polled.indexOf(`${url} ${body}`);
  return at >= 0 && polled.splice(at, 1).length > 0;
}

/** Returns whether a short animation is running. A change of colour moves nothing, so it is ignored. @param {number} since */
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
 * Waits for the timers, animations and redrawing that began after `since`.
 * Returns a state and the page's version. The state is "busy" or "streaming" on a timeout, "busy" if the tab is closing,
 * "downloading" if the page has requested a file, "marked" if a press has restyled its element, and otherwise "quiet".
 * @param {number} since @param {number} patience The longest timer worth waiting for. @param {number} limit
 */
async function quiet(since, patience, limit) {
  const start = performance.now();
  let reactingUntil = start;
  await nextTask();
  // Activity that came after `since` but before this call also needs a paint with none after it.
  let seen = lastActivityAt >= since ? activityWhenQuiet : lastActivityAt;
  while (true) {
    const now = performance.now();
    currentVersion();
    const isStreaming = stream.began >= since && stream.until > now;
    if (isStreaming || hasTimers(since, patience) || animating(since)) reactingUntil = now;
    else if (seen === lastActivityAt) break;
    else if (now - reactingUntil > LONGEST_CHURN_MS) break; // a ticker never stops redrawing
    if (now - start > limit) return [isStreaming ? "streaming" : "busy", version];
    seen = lastActivityAt;
    await nextPaint();
  }
  activityWhenQuiet = lastActivityAt;
  if (closed) return ["busy", version];
  if (downloadAskedAt >= since) return ["downloading", version];
  return [pressRestyled(since) ? "marked" : "quiet", version];
}
