// Runs in the page's own world. Identifies failed requests that were only reports, such as analytics: those sent with
// `keepalive`, and those whose response the page never read. No list on the page can have depended on them.

(() => {
  const { apply, get, setPrototypeOf } = Reflect;
  /** Maps a URL to whether every failed non-GET request to it was a report. @type {Map<string, boolean>} */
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
