// Runs in the page's own world. Cancels every timer of a runaway page, so that nothing restarts its script.

(() => {
  const MOST = 100_000;
  const timer = setTimeout(() => {});
  const frame = requestAnimationFrame(() => {});
  for (let back = 0; back < Math.min(MOST, Math.max(timer, frame)); back++) {
    clearTimeout(timer - back);
    cancelAnimationFrame(frame - back);
  }
})();
