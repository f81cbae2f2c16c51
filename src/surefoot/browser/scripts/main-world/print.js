// Runs in the page's own world while `download` works. In place of the print dialog, it sends a copy of the document
// through the console, since many pages close or revert as soon as print() returns.

(() => {
  if ("restore" in window.print) return;
  const { debug } = console;

  /** @param {Document} document */
  function copyOf(document) {
    const copy = document.implementation.createHTMLDocument();
    copy.documentElement.replaceWith(copy.importNode(document.documentElement, true));
    const originals = document.querySelectorAll("*");
    copy.querySelectorAll("*").forEach((each, at) => keepState(/** @type {any} */ (originals[at]), each));
    (copy.head ?? copy.documentElement).prepend(
      Object.assign(copy.createElement("meta"), { httpEquiv: "Content-Security-Policy", content: "script-src 'none'" }),
      Object.assign(copy.createElement("base"), { href: document.baseURI }),
    );
    return (document.compatMode === "CSS1Compat" ? "<!doctype html>" : "") + copy.documentElement.outerHTML;
  }

  /** Copies the state that is visible but not in the markup. @param {any} original @param {Element} copy */
  function keepState(original, copy) {
    const tag = original.localName;
    if (tag === "style" && original.sheet) copy.textContent = rulesOf(original.sheet);
    else if (tag === "noscript" || (tag === "meta" && original.httpEquiv)) copy.remove();
    else if (tag === "textarea") copy.textContent = original.value;
    else if (tag === "option") copy.toggleAttribute("selected", original.selected);
    else if (tag === "input" && original.type !== "password") {
      copy.setAttribute("value", original.value);
      copy.toggleAttribute("checked", original.checked);
    } else if (tag === "canvas" || (tag === "img" && original.naturalWidth)) keepPicture(original, copy);
    if (original.shadowRoot) {
      const styles = `<style>${original.shadowRoot.adoptedStyleSheets.map(rulesOf).join("")}</style>`;
      const shadowRoots = rootsIn(original.shadowRoot);
      const template = copy.ownerDocument.createElement("template");
      template.setAttribute("shadowrootmode", "open");
      template.innerHTML = styles + original.shadowRoot.getHTML({ shadowRoots });
      copy.prepend(template);
    }
  }

  /** @param {ShadowRoot} root @returns {ShadowRoot[]} */
  function rootsIn(root) {
    return [...root.querySelectorAll("*")].flatMap(({ shadowRoot }) => (shadowRoot ? [shadowRoot, ...rootsIn(shadowRoot)] : []));
  }

  /** @param {CSSStyleSheet} sheet */
  function rulesOf(sheet) {
    return [...sheet.cssRules].map((rule) => rule.cssText).join("\n");
  }

  /** @param {any} original @param {Element} copy */
  function keepPicture(original, copy) {
    const size = { width: original.naturalWidth ?? original.width, height: original.naturalHeight ?? original.height };
    const canvas = Object.assign(original.ownerDocument.createElement("canvas"), size);
    try {
      canvas.getContext("2d").drawImage(original, 0, 0);
      const url = canvas.toDataURL();
      if (original.localName === "img") copy.setAttribute("src", url);
      else copy.replaceWith(Object.assign(copy.ownerDocument.createElement("img"), { src: url, ...size }));
    } catch {
      // A picture from another site cannot be read, and is loaded again.
    }
  }

  const native = window.print;
  let printed = "";
  function print() {
    dispatchEvent(new Event("beforeprint"));
    printed = document.documentElement.outerHTML;
    if (document.contentType !== "application/pdf") debug(`surefoot-print ${copyOf(document)}`);
    dispatchEvent(new Event("afterprint"));
  }
  window.print = Object.assign(print, {
    restore: () => void (window.print = native),
    isAsPrinted: () => printed === document.documentElement.outerHTML,
  });
})();
