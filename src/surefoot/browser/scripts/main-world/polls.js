// Runs in the page's own world, before its scripts. A heartbeat may fire in the middle of a step, so this tells
// activity.js which requests come from a slow timer that the page started before any input.

(() => {
  const SHORTEST_PERIOD_MS = 3000;
  const LONGEST_PROMISE_CHAIN = 30;
  const scope = /** @type {any} */ (window);
  const { apply } = Reflect;
  const sourceOf = Function.prototype.toString;
  const later = queueMicrotask.bind(window);

  let hadInput = false;
  let isPolling = false;
  /** Maps the id of each such pending timer to its callback's source. @type {Map<unknown, string>} */
  const pending = new Map();
  /** Holds the sources of those that have fired or been cleared. Each may be set once more and still count as polling. */
  const ended = new Set();
  /** @type {WeakMap<object, unknown>} */
  const addresses = new WeakMap();

  /** @param {any} holder @param {string} name @param {(self: any, args: any[], run: () => any) => any} around */
  function watch(holder, name, around) {
    holder[name] = new Proxy(holder[name], { apply: (target, self, args) => around(self, args, () => apply(target, self, args)) });
  }

  /** @param {unknown} id */
  function end(id) {
    if (pending.has(id)) ended.add(pending.get(id));
    pending.delete(id);
  }

  /** Keeps `isPolling` true through a chain of promises, since a client library may send from one. @param {number} turns */
  function pollFor(turns) {
    isPolling = turns > 0;
    if (isPolling) later(() => pollFor(turns - 1));
  }

  for (const name of ["setTimeout", "setInterval"])
    watch(scope, name, (_, args, run) => {
      const callback = args[0];
      if (typeof callback !== "function" || !(+args[1] >= SHORTEST_PERIOD_MS)) return run();
      const source = apply(sourceOf, callback, []);
      if (hadInput && !ended.delete(source)) return run();
      /** @this {unknown} */
      args[0] = function () {
        if (name === "setTimeout") end(id);
        pollFor(LONGEST_PROMISE_CHAIN);
        return apply(callback, this, arguments);
      };
      const id = run();
      pending.set(id, source);
      return id;
    });
  for (const name of ["clearTimeout", "clearInterval"]) watch(scope, name, (_, [id], run) => (end(id), run()));

  /** @param {any} address @param {unknown} body */
  function note(address, body) {
    if (!isPolling) return;
    const detail = JSON.stringify([`${address?.url ?? address}`, `${body ?? ""}`]);
    dispatchEvent(new CustomEvent("surefoot-polled", { detail }));
  }
  watch(scope, "fetch", (_, [address, options], run) => (note(address, options?.body), run()));
  watch(XMLHttpRequest.prototype, "open", (self, [, address], run) => (addresses.set(self, address), run()));
  watch(XMLHttpRequest.prototype, "send", (self, [body], run) => (note(addresses.get(self), body), run()));

  for (const type of ["pointerdown", "keydown", "input"])
    addEventListener(type, () => (hadInput = true), { capture: true, passive: true });
})();
