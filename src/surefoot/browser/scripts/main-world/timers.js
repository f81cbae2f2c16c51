// Runs in the page's own world, before its scripts. A debounced search or a delayed redraw shows nothing but a
// timer, so settling has to know which timers an action started. This only counts them.
// activity.js asks with the event `surefoot-timers`, whose detail is "SINCE LONGEST" in ms: is a timer pending that
// began at SINCE or later, with a delay of at most LONGEST? Cancelling the event answers yes. A timer that another
// timer sets inherits its `origin`, the time when their chain began, and has a `depth` of one more.
// Polls and deep chains usually do not count.

(() => {
  const DEEPEST_CHAIN = 3;
  const QUICK_INTERVAL_MS = 250;
  const scope = /** @type {any} */ (window);
  const { apply } = Reflect;
  const sourceOf = Function.prototype.toString;
  const now = performance.now.bind(performance);

  /** @typedef {{origin: number, depth: number, delay: number, loops: boolean}} Timer */
  /** @type {Map<string, Timer>} */
  const pending = new Map();
  /** @type {Map<string, number>} */
  const lastFired = new Map();
  /** @type {Timer | null} */
  let running = null;
  let lastInput = 0;
  let hasIntervals = false;
  /** Holds when the last quick interval was set, and when it will have ticked a few times. */
  let interval = [-1, -1];

  /** @param {"setTimeout" | "requestAnimationFrame"} set @param {"clearTimeout" | "cancelAnimationFrame"} clear */
  function count(set, clear) {
    scope[set] = new Proxy(scope[set], {
      apply(schedule, self, args) {
        const callback = args[0];
        if (typeof callback !== "function") return apply(schedule, self, args);
        const delay = +args[1] || 0;
        const kind = delay + apply(sourceOf, callback, []).slice(0, 120);
        // A timer that is set again with no input since it last fired is a poll or a clock, not a reaction.
        const loops = (lastFired.get(kind) ?? -1) > lastInput;
        const timer = { origin: running?.origin ?? now(), depth: (running?.depth ?? 0) + 1, delay, loops };
        /** @this {unknown} */
        args[0] = function () {
          pending.delete(set + id);
          if (lastFired.size > 500) lastFired.clear();
          lastFired.set(kind, now());
          running = timer;
          try {
            return apply(callback, this, arguments);
          } finally {
            running = null;
          }
        };
        const id = apply(schedule, self, args);
        pending.set(set + id, timer);
        return id;
      },
    });
    scope[clear] = new Proxy(scope[clear], {
      apply(cancel, self, args) {
        pending.delete(set + String(args[0]));
        return apply(cancel, self, args);
      },
    });
  }

  /** A quick interval is awaited for its first ticks, which show whether it is streaming text. */
  scope.setInterval = new Proxy(scope.setInterval, {
    apply(schedule, self, args) {
      const delay = +args[1] || 0;
      hasIntervals = true;
      if (lastInput && delay <= QUICK_INTERVAL_MS) interval = [now(), now() + 4 * delay];
      return apply(schedule, self, args);
    },
  });

  count("setTimeout", "clearTimeout");
  count("requestAnimationFrame", "cancelAnimationFrame");
  for (const type of ["pointerdown", "pointerup", "pointerover", "keydown", "input", "wheel"])
    addEventListener(type, () => (lastInput = now()), { capture: true, passive: true });

  addEventListener("surefoot-timers", (event) => {
    const asked = /** @type {CustomEvent<string>} */ (event).detail.split(" ");
    if (+asked[1] >= 0 && interval[0] >= +asked[0] && now() < interval[1]) event.preventDefault();
    // A time before the page began asks about every timer, not only reactions.
    const isAboutAll = +asked[0] < -1e9;
    if (isAboutAll && hasIntervals) event.preventDefault();
    pending.forEach((timer) => {
      const reacts = isAboutAll || (!timer.loops && timer.depth <= DEEPEST_CHAIN && timer.origin >= +asked[0]);
      if (reacts && timer.delay <= +asked[1]) event.preventDefault();
    });
  });
})();
