// Runs in the page's own world. A call to an extension API makes no request and sets no timer, so this counts the
// pending ones for settle.py to wait on.

(() => {
  if (location.protocol !== "chrome-extension:") return;
  const { runtime, tabs, scripting, storage } = /** @type {any} */ (window).chrome;
  /** @type {Set<{began: number}>} */
  const unanswered = new Set();

  for (const api of [runtime, tabs, scripting, storage?.local, storage?.sync, storage?.session]) {
    for (const name of Object.keys(api ?? {}).filter((each) => typeof api[each] === "function")) {
      api[name] = new Proxy(api[name], {
        apply(ask, self, args) {
          const call = { began: performance.now() };
          const answered = () => void unanswered.delete(call);
          const callback = args.at(-1);
          const callsBack = typeof callback === "function";
          if (callsBack) args[args.length - 1] = (/** @type {unknown[]} */ ...reply) => (answered(), callback(...reply));
          const reply = Reflect.apply(ask, self, args);
          if (callsBack || reply instanceof Promise) unanswered.add(call);
          return reply instanceof Promise ? reply.finally(answered) : reply;
        },
      });
    }
  }

  addEventListener("surefoot-timers", (event) => {
    const since = parseFloat(/** @type {CustomEvent<string>} */ (event).detail);
    if ([...unanswered].some((call) => call.began >= since)) event.preventDefault();
  });
})();
