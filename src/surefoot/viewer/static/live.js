// Runs the live page of a run. It polls for the HTML of each part and for the browser's picture, and sends the commands
// that buttons and forms name in `data-do`. The part "call" asks something of the person, and "data" is what was read.
// In the mode "driving", the person has taken over, and their mouse and keys go to the run's browser.

/** @typedef {{mode: string, over: boolean, address: string, parts: Record<string, string>}} State */
/** @typedef {{x: number, y: number, width: number, height: number, chance: number}} Patch */

const MISSES_TO_TELL = 4;
/** @type {Record<string, string[]>} */
const HEIRS = { pause: ["resume"], resume: ["pause"], take_over: ["hand_back"], hand_back: ["step", "pause"] };

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const picture = /** @type {HTMLImageElement} */ (byId("picture"));
const keys = /** @type {HTMLInputElement} */ (byId("keys"));
const wantsOverlay = /** @type {HTMLInputElement} */ (byId("wants-overlay"));

/** @type {State} */
let state = { mode: "running", over: false, address: "", parts: {} };
/** @type {Record<string, string>} */
const shown = {};
let lastPressed = "";
let sending = Promise.resolve(true);

/** @param {string} text */
function complain(text) {
  Object.assign(byId("trouble"), { textContent: text, hidden: !text });
}

/** Requests go one at a time, so that keys and clicks keep their order. @param {string} command @param {object} given */
function send(command, given) {
  const post = async () => {
    const answer = await fetch(`do/${command}`, { method: "POST", body: JSON.stringify(given) });
    complain(answer.ok ? "" : await answer.text());
    return answer.ok;
  };
  return (sending = sending.then(post).catch(() => false));
}

// Following the run

const pause = () => new Promise((done) => setTimeout(done, 500));

/** The forms in which something has been typed and not sent. @param {ParentNode} within */
function edited(within) {
  const fields = /** @type {HTMLInputElement[]} */ ([...within.querySelectorAll("form [name=text]")]);
  return fields.flatMap((field) => (field.form && field.value !== field.defaultValue ? [field.form] : []));
}

/** A button that was drawn again gets the focus back once it is enabled. One that has gone passes it to its `HEIRS`. */
function restoreFocus() {
  if (document.activeElement !== document.body) lastPressed = "";
  const heirs = lastPressed ? [lastPressed, ...(HEIRS[lastPressed] ?? [])] : [];
  const buttons = heirs.map((command) => document.querySelector(`button[data-do=${command}]:enabled`));
  /** @type {HTMLElement | undefined} */ (buttons.find(Boolean))?.focus({ preventScroll: true });
}

/** Swaps in the parts that have changed. One that is being edited waits, unless the run has moved past its form. */
function show() {
  for (const [id, markup] of Object.entries(state.parts)) {
    const part = byId(id);
    const isPast = id === "data" ? !markup.includes('data-do="data"') : id === "call" && state.mode !== "paused";
    const isOutdated = state.over || (isPast && !part.querySelector("[data-do=dialog]"));
    const beingEdited = !isOutdated && (part.querySelector("form:focus-within") || edited(part).length);
    if (markup === shown[id] || beingEdited) continue;
    if (isPast && id === "data" && edited(part).length) complain("The run has gone on with that data, so your edit was not taken.");
    lastPressed = /** @type {HTMLElement | null} */ (part.querySelector("button[data-do]:not([data-do=answer]):focus"))?.dataset.do ?? lastPressed;
    const scrolled = part.querySelector(".scrolls")?.scrollTop;
    part.innerHTML = shown[id] = markup;
    if (id === "changes") part.querySelector(".scrolls")?.scrollTo({ top: scrolled });
    const line = /** @type {HTMLElement | null} */ (part.querySelector(".program [aria-current]"));
    line?.parentElement?.scrollTo({ top: line.offsetTop - line.parentElement.clientHeight / 2 });
  }
  restoreFocus();
  byId("address").textContent = state.address;
  byId("screen").classList.toggle("driving", state.mode === "driving");
  keys.hidden = state.mode !== "driving";
  byId("instruct").hidden = byId("overlay-switch").hidden = state.over;
  document.title = `${byId("status").textContent?.trim()} · Surefoot`;
}

async function followState() {
  for (let misses = 0; !state.over; ) {
    try {
      state = await (await fetch("state")).json();
      if (misses >= MISSES_TO_TELL) complain("");
      misses = 0;
    } catch {
      if (++misses === MISSES_TO_TELL) complain("The run does not answer. If it has ended, `surefoot runs` says how.");
      await pause();
      continue;
    }
    show();
    await drawOverlay().catch(() => {});
  }
}

async function followPicture() {
  for (let number = 0; ; ) {
    try {
      const answer = await fetch(`picture/${number}`);
      if (answer.status === 204) continue;
      if (!answer.ok) throw new Error(answer.statusText);
      const before = picture.src;
      picture.src = URL.createObjectURL(await answer.blob());
      picture.hidden = false;
      URL.revokeObjectURL(before);
      number = Number(answer.headers.get("X-Frame"));
    } catch {
      if (state.over) return;
      await pause();
    }
  }
}

async function drawOverlay() {
  /** @type {Patch[]} */
  const patches = wantsOverlay.checked && !state.over ? await (await fetch("overlay")).json() : [];
  const percent = (/** @type {number} */ share) => `${share * 100}%`;
  const boxes = patches.reverse().map(({ x, y, width, height, chance }) => {
    const box = document.createElement("div");
    Object.assign(box.style, { left: percent(x), top: percent(y), width: percent(width), height: percent(height) });
    box.style.setProperty("--chance", String(chance));
    box.append(Object.assign(document.createElement("span"), { textContent: `${Math.round(chance * 100)}%` }));
    return box;
  });
  byId("overlay").replaceChildren(...boxes);
}

// Steering

wantsOverlay.onchange = drawOverlay;

/** The text counts as sent from the start, so that a second click finds nothing to send. @param {HTMLFormElement} form */
async function submit(form) {
  const field = /** @type {HTMLInputElement | null} */ (form.querySelector("[name=text]"));
  const [command, given] = [form.dataset.do ?? "", Object.fromEntries(new FormData(form))];
  const [text, before] = [field?.value ?? "", field?.defaultValue ?? ""];
  if (command !== "dialog" && text === before) return true;
  if (command === "instruct") form.reset();
  else if (field) field.defaultValue = text;
  const isTaken = await send(command, given);
  if (!isTaken && field) Object.assign(field, { defaultValue: before, value: text });
  return isTaken;
}

addEventListener("click", async ({ target, detail }) => {
  const button = target instanceof Element && target.closest("button[data-do]");
  if (!(button instanceof HTMLButtonElement) || detail > 1) return;
  const command = button.dataset.do ?? "";
  if (["resume", "step", "take_over"].includes(command)) {
    // What has been typed goes first, and if it is not taken the run stays where it is.
    const forms = edited(document).filter((form) => form.dataset.do !== "instruct");
    if ((await Promise.all(forms.map(submit))).includes(false)) return;
  }
  const keep = command === "answer" ? planBoxes().flatMap((box) => (box.checked ? [box.value] : [])) : undefined;
  send(command, { ...button.dataset, do: undefined, keep });
});

const planBoxes = () => /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll("#call [name=keep]")]);

byId("call").onchange = ({ target }) => {
  const all = /** @type {HTMLInputElement | null} */ (document.getElementById("keep-all"));
  if (!all) return;
  if (target === all) for (const box of planBoxes()) box.checked = all.checked;
  all.checked = planBoxes().every((box) => box.checked);
};

addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (!(await submit(form)) || form.dataset.do === "instruct") return;
  /** @type {HTMLElement | null} */ (form.querySelector(":focus"))?.blur();
  show();
});

// Taking over

/** @param {string} kind @param {MouseEvent} event @param {object} more */
function sendMouse(kind, event, more = {}) {
  if (state.mode !== "driving") return sending;
  event.preventDefault();
  const box = picture.getBoundingClientRect();
  const place = { x: (event.clientX - box.left) / box.width, y: (event.clientY - box.top) / box.height };
  return send("input", { given: { kind, ...place, button: ["left", "middle", "right"][event.button], ...more } });
}

let moving = false;
let lastPress = { at: -Infinity, x: 0, y: 0, clicks: 0 };

picture.onpointermove = async (event) => {
  if (moving) return;
  moving = true;
  await sendMouse("move", event, { button: "left" });
  moving = false;
};
picture.onpointerdown = (event) => {
  const { timeStamp: at, clientX: x, clientY: y } = event;
  const again = at - lastPress.at < 400 && Math.hypot(x - lastPress.x, y - lastPress.y) < 4;
  lastPress = { at, x, y, clicks: again ? lastPress.clicks + 1 : 1 };
  picture.setPointerCapture(event.pointerId);
  sendMouse("down", event, { clicks: lastPress.clicks });
};
picture.onpointerup = (event) => {
  sendMouse("up", event, { clicks: lastPress.clicks });
  if (state.mode === "driving") keys.focus({ preventScroll: true });
};
picture.oncontextmenu = () => state.mode !== "driving";
picture.addEventListener("wheel", (event) => sendMouse("wheel", event, { dx: event.deltaX, dy: event.deltaY }), { passive: false });

// Text arrives through a hidden field, so that pasting, input methods and a phone's keyboard all work.
function sendText() {
  if (state.mode === "driving" && keys.value) send("input", { given: { kind: "text", text: keys.value } });
  keys.value = "";
}
keys.oninput = (event) => /** @type {InputEvent} */ (event).isComposing || sendText();
keys.addEventListener("compositionend", sendText);
let lastKey = "";
keys.onkeydown = (event) => {
  const leaves = event.key === "Escape" && lastKey === "Escape"; // a second Escape moves the focus out of the picture
  lastKey = leaves ? "" : event.key;
  if (leaves) return /** @type {HTMLElement | null} */ (byId("call").querySelector("button"))?.focus();
  const shortcut = (event.ctrlKey || event.metaKey) && !event.altKey && /^[^v]$/i.test(event.key);
  const named = /^(Enter|Tab|Backspace|Delete|Escape|Home|End|Page|Arrow)/.test(event.key);
  if (state.mode !== "driving" || event.isComposing || !(shortcut || named)) return;
  event.preventDefault();
  const held = ["Control", "Meta", "Alt", "Shift"].filter((name) => event.getModifierState(name));
  send("input", { given: { kind: "key", text: [...held, event.key].join("+") } });
};

followState();
followPicture();
