// Evaluated in a page of an extension: only its own pages may write to its worker.

(/** @type {[unknown, number]} */ [data, milliseconds]) =>
  Promise.race([
    /** @type {any} */ (globalThis).chrome.runtime.sendMessage(data),
    new Promise((resolve) => setTimeout(resolve, milliseconds)),
  ]);
