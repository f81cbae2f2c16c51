// Runs in the page's own world, before its scripts. Nothing in the DOM shows that an element has a closed shadow
// root, and asking the browser about every element is slow. This only says whether it is worth asking.

(() => {
  const { apply } = Reflect;
  let unreported = false;

  Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, {
    apply(attach, host, args) {
      const root = apply(attach, host, args);
      if (root.mode === "closed") unreported = true;
      return root;
    },
  });

  addEventListener("surefoot-closed-roots", (event) => {
    if (unreported) event.preventDefault();
    unreported = false;
  });
})();
