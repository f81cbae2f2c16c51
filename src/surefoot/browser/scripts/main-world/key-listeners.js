// Runs in the page's own world, after our other scripts and before the page's. Text may be inserted in one piece only
// where no script could tell that from typing, so this notes where the page listens for keys or for input.

(() => {
  const TYPES = ["keydown", "keypress", "keyup", "beforeinput", "textInput", "input", "selectionchange"];
  const QUESTION = "surefoot-hears-typing";
  const { apply } = Reflect;
  const prototype = /** @type {any} */ (EventTarget.prototype);
  const listen = prototype.addEventListener;
  const sayYes = (/** @type {Event} */ event) => event.preventDefault();

  // A target that gets such a listener also gets one that answers the question. It stays if the page removes its own.
  for (const name of ["addEventListener", "when"].filter((each) => each in prototype))
    prototype[name] = new Proxy(prototype[name], {
      apply(add, self, args) {
        const result = apply(add, self, args);
        if (typeof args[0] !== "string" || TYPES.includes(args[0])) apply(listen, self, [QUESTION, sayYes, true]);
        return result;
      },
    });

  const hasHandler = (/** @type {any} */ target) => TYPES.some((type) => target[`on${type}`]);
  addEventListener(QUESTION, (event) => event.composedPath().some(hasHandler) && sayYes(event), true);
  // A document that already has content may have listeners that were not noted.
  if (!document.documentElement) addEventListener("surefoot-knows-listeners", sayYes);
})();
