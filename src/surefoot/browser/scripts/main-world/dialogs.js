// Runs in the page's own world. The browser acts on an order to end a script when a function of JavaScript is entered,
// and a loop around a bare alert() enters none for hundreds of rounds. This puts one in its way.

for (const name of /** @type {const} */ (["alert", "confirm", "prompt"])) {
  const { apply } = Reflect;
  /** @type {any} */ (window)[name] = new Proxy(window[name], { apply: (show, self, args) => apply(show, self, args) });
}
