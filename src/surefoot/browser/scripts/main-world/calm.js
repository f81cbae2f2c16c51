// Runs in the page's own world, when the page has run wild. Cancels every timer, so that nothing starts it off again.

(() => {
  const MOST = 100_000;
  const timer = setTimeout(() => {});
  const frame = requestAnimationFrame(() => {});
  for (let back = 0; back < Math.min(MOST, Math.max(timer, frame)); back++) {
    clearTimeout(timer - back);
    cancelAnimationFrame(frame - back);
  }
})();
