/**
 * Posts a message to this window, or to a frame's, and returns the next message from there, or null on a timeout.
 * @param {number | null} number @param {unknown} data @param {number} milliseconds
 * @returns {Promise<unknown>}
 */
function exchangeMessages(number, data, milliseconds) {
  const other = number ? /** @type {HTMLIFrameElement} */ (elementAt(number)).contentWindow : window;
  let echoIsDue = other === window;
  return new Promise((resolve) => {
    const signal = AbortSignal.timeout(milliseconds);
    signal.onabort = () => resolve(null);
    /** @param {MessageEvent} event */
    const hear = (event) => {
      if (event.source !== other) return;
      if (echoIsDue && JSON.stringify(event.data) === JSON.stringify(data)) echoIsDue = false;
      else resolve(event.data);
    };
    addEventListener("message", hear, { signal });
    other?.postMessage(data, "*");
  });
}
