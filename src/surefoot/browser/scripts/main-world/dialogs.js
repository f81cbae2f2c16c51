// Runs in the page's own world. The browser can terminate a script only as it enters a JavaScript function, and a loop
// around a native alert() enters none for hundreds of rounds. So this wraps the dialogs in one.

for (const name of /** @type {const} */ (["alert", "confirm", "prompt"])) {
  const { apply } = Reflect;
  /** @type {any} */ (window)[name] = new Proxy(window[name], { apply: (show, self, args) => apply(show, self, args) });
}
