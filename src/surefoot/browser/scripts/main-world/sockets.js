// Runs in the page's own world, before its scripts. The browser cannot pause a WebSocket's messages as it can requests,
// so each is queued here until Python (the "gate") allows it. Replies to a write are reported to Python too.
// The gate answers "stop" to drop a message, and "write" if it wants the replies. A socket's messages keep their order.
// `gate.mayEndFirst` is set if the browser may outlive our process. The gate is then pinged while messages wait.

(() => {
  const MS_TO_HEAR_ANSWERS = 60_000;
  const MS_OF_SILENCE = 10_000;
  const LONGEST_ANSWER = 200_000;
  const scope = /** @type {any} */ (window);
  const gate = scope.__surefootSocket;
  if (!gate || gate.isInPlace) return;
  gate.isInPlace = true;
  const { apply } = Reflect;
  const { prototype, OPEN } = WebSocket;
  /** @type {() => Promise<void>} */
  const nextTask = scope.scheduler.postTask.bind(scope.scheduler, () => {});

  /**
   * A line is one socket's state. `queue` ends when its `held` messages have gone, and `heard` when its last reply is reported.
   * @typedef {{id: string, queue: Promise<unknown>, heard: Promise<unknown>, held: number, hearsUntil: number}} Line
   */
  /** @type {WeakMap<WebSocket, Line>} */
  const lines = new WeakMap();
  /** Maps each queued message to the time that the page sent it. @type {Map<Promise<unknown>, number>} */
  const held = new Map();
  /** It is true while the gate is silent. The queued messages are then dropped, and new ones pass unchecked. */
  let isAbandoned = false;
  let abandonment = Promise.withResolvers();

  /** The user's own browser must keep working after our process has gone. The gate is back as soon as it answers. */
  function watchTheGate() {
    let unanswered = 0;
    const watch = setInterval(() => {
      if (!held.size) return clearInterval(watch);
      if (++unanswered > MS_OF_SILENCE / 1000) {
        isAbandoned = true;
        abandonment.resolve("stop");
        abandonment = Promise.withResolvers();
      }
      gate("there").then(() => ([unanswered, isAbandoned] = [0, false]));
    }, 1000);
  }

  /** @param {any} data */
  const textOf = (data) => (typeof data === "string" ? data : new Blob([data]).text());

  /** @param {WebSocket} socket */
  function lineOf(socket) {
    const known = lines.get(socket);
    if (known) return known;
    const line = { id: String(Math.random()), queue: Promise.resolve(), heard: Promise.resolve(), held: 0, hearsUntil: 0 };
    socket.addEventListener("message", ({ data }) => {
      if (performance.now() >= line.hearsUntil) return;
      line.heard = Promise.resolve(textOf(data)).then((text) => void gate("received", line.id, "", text.slice(0, LONGEST_ANSWER)));
    });
    lines.set(socket, line);
    return line;
  }

  prototype.send = new Proxy(prototype.send, {
    apply(send, socket, [given]) {
      if (isAbandoned || socket.readyState !== OPEN) return apply(send, socket, [given]);
      // A page may use its buffer again as soon as this returns.
      const data = ArrayBuffer.isView(given) || given instanceof ArrayBuffer ? new Blob([/** @type {any} */ (given)]) : given instanceof Blob ? given : String(given);
      const line = lineOf(socket);
      // The page gets a reply before we do, and may retry at once. The gate needs the reply first.
      const heard = performance.now() < line.hearsUntil ? nextTask().then(() => line.heard) : null;
      const verdict = Promise.all([textOf(data), heard]).then(([text]) => gate("sending", line.id, socket.url, text));
      const decided = Promise.race([verdict, abandonment.promise]);
      const sent = line.queue.then(() => decided).then((answer) => {
        if (answer === "write") line.hearsUntil = performance.now() + MS_TO_HEAR_ANSWERS;
        if (answer !== "stop" && socket.readyState === OPEN) apply(send, socket, [data]);
      });
      /** @type {Promise<unknown>} */
      const over = sent.catch(() => {}).then(() => (line.held--, held.delete(over)));
      if (!held.size && gate.mayEndFirst) watchTheGate();
      line.queue = over;
      held.set(over, performance.now());
      line.held++;
    },
  });

  prototype.close = new Proxy(prototype.close, {
    apply(close, socket, args) {
      const line = lines.get(socket);
      if (line?.held) line.queue.then(() => apply(close, socket, args));
      else apply(close, socket, args);
    },
  });

  // A page that sends and navigates at once would lose the queued messages.
  navigation.addEventListener("navigate", (event) => {
    const { destination, navigationType } = event;
    if (!held.size || !event.cancelable || event.formData || destination.sameDocument || navigationType === "traverse") return;
    event.preventDefault();
    Promise.all(held.keys()).then(() => (navigationType === "reload" ? location.reload() : location.assign(destination.url)));
  });

  // activity.js asks by this event whether work begun since a given time is pending. Cancelling it answers yes.
  addEventListener("surefoot-timers", (event) => {
    const since = parseFloat(/** @type {CustomEvent<string>} */ (event).detail);
    if ([...held.values()].some((at) => at >= since)) event.preventDefault();
  });
})();
