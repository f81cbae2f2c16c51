// Runs in the page's own world. It tells which failed requests were only reports, such as a tracker's: those that were
// sent so as to outlive the page, and those whose response the page never looked at. No list can have depended on them.

(() => {
  const { apply, get, setPrototypeOf } = Reflect;
  /** By address, whether every unsafe request that failed there was a report. @type {Map<string, boolean>} */
  const failed = new Map();
  /** @param {string} url */
  const addressOf = (url) => Object.assign(document.createElement("a"), { href: url }).href.split(/[?#]/)[0];

  window.fetch = new Proxy(window.fetch, {
    apply(send, self, args) {
      const [resource, options] = args;
      const answer = apply(send, self, args);
      if (/^get$/i.test(options?.method ?? resource?.method ?? "GET")) return answer;
      const outlives = Boolean(options?.keepalive ?? resource?.keepalive);
      const address = addressOf(resource?.url ?? resource);
      const note = (/** @type {boolean} */ isReport) => failed.set(address, isReport && failed.get(address) !== false);
      return answer.then(
        (/** @type {Response} */ response) => {
          if (response.status < 400) return response;
          note(true);
          const watched = new Proxy(Object.create(Response.prototype), {
            get: (target, name, receiver) => (name === "then" || note(outlives), get(target, name, receiver)),
          });
          setPrototypeOf(response, watched);
          return response;
        },
        (/** @type {unknown} */ error) => (note(outlives), Promise.reject(error)),
      );
    },
  });

  addEventListener("surefoot-reports", (event) => {
    if (failed.get(addressOf(/** @type {CustomEvent<string>} */ (event).detail))) event.preventDefault();
  });
})();
