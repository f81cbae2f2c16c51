// The live page. The server renders each part; this swaps them in, shows the picture, and sends what a person does.

/** @typedef {{mode: string, over: boolean, address: string, parts: Record<string, string>}} State */
/** @typedef {{x: number, y: number, width: number, height: number, chance: number}} Patch */

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const picture = /** @type {HTMLImageElement} */ (byId("picture"));
const keys = /** @type {HTMLInputElement} */ (byId("keys"));
const wantsOverlay = /** @type {HTMLInputElement} */ (byId("wants-overlay"));

/** @type {State} */
let state = { mode: "running", over: false, address: "", parts: {} };
/** @type {Record<string, string>} */
const shown = {};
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

function show() {
  for (const [id, markup] of Object.entries(state.parts)) {
    const beingEdited = !state.over && byId(id).querySelector("form:focus-within");
    if (markup !== shown[id] && !beingEdited) byId(id).innerHTML = shown[id] = markup;
  }
  byId("address").textContent = state.address;
  byId("screen").classList.toggle("driving", state.mode === "driving");
  byId("instruct").hidden = byId("overlay-switch").hidden = state.over;
  document.title = `${byId("status").textContent?.trim()} · Surefoot`;
}

async function followState() {
  while (!state.over) {
    try {
      state = await (await fetch("state")).json();
    } catch {
      state = { ...state, over: true, mode: "", parts: { controls: "", call: "", status: "" } };
      complain("The run is no longer there. `surefoot runs` says how it ended.");
    }
    show();
    await drawOverlay().catch(() => {});
  }
}

async function followPicture() {
  for (let number = 0; ; ) {
    const answer = await fetch(`picture?after=${number}`);
    if (answer.status === 204) continue;
    if (!answer.ok) return;
    number = Number(answer.headers.get("X-Frame"));
    const before = picture.src;
    picture.src = URL.createObjectURL(await answer.blob());
    picture.hidden = false;
    URL.revokeObjectURL(before);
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

addEventListener("click", ({ target }) => {
  const button = target instanceof Element && target.closest("button[data-do]");
  if (button instanceof HTMLButtonElement) send(button.dataset.do ?? "", { ...button.dataset, do: undefined });
});

addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (!(await send(form.dataset.do ?? "", Object.fromEntries(new FormData(form))))) return;
  if (form.dataset.do === "instruct") return form.reset();
  /** @type {HTMLElement | null} */ (document.activeElement)?.blur();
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
keys.onkeydown = (event) => {
  const shortcut = (event.ctrlKey || event.metaKey) && !event.altKey && /^[^v]$/i.test(event.key);
  const named = /^(Enter|Tab|Backspace|Delete|Escape|Home|End|Page|Arrow)/.test(event.key);
  if (state.mode !== "driving" || event.isComposing || !(shortcut || named)) return;
  event.preventDefault();
  const held = ["Control", "Meta", "Alt", "Shift"].filter((name) => event.getModifierState(name));
  send("input", { given: { kind: "key", text: [...held, event.key].join("+") } });
};

followState();
followPicture().catch(() => {}); // `followState` says so when the run has gone
