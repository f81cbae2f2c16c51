// Reads and operates sliders, progress bars, native selects and scrolling panels, where no pointer or key will do.
// A `number` is the id by which Python refers to a node. A node's surface is the element that a person sees in its place.

/** Returns the point at this fraction of a slider's or a meter's track. @param {number} number @param {number} share */
function pointOnTrack(number, share) {
  const track = lineage(surfaceOf(nodeAt(number))).slice(0, 4).map(areaOf).find((area) => widthOf(area) > 4 * heightOf(area) && heightOf(area) < 60);
  return track && { x: track.left + Math.min(widthOf(track) * share, widthOf(track) - 1), y: (track.top + track.bottom) / 2 };
}

/** Returns how full a progress bar is, or null if it is indeterminate. @param {number} number */
function shareDone(number) {
  const bar = numbered.get(number);
  if (bar instanceof HTMLProgressElement) return bar.position < 0 ? null : bar.position;
  const now = bar instanceof Element && bar.getAttribute("aria-valuenow");
  return now ? Math.min(1, +now / +(bar.getAttribute("aria-valuemax") ?? 100)) : null;
}

/** @param {number} number @param {number[]} indexes @param {boolean} only */
function selectOptions(number, indexes, only) {
  const select = /** @type {HTMLSelectElement} */ (elementAt(number));
  select.scrollIntoView({ block: "nearest", behavior: "instant" });
  select.focus();
  if (only) select.selectedIndex = -1;
  for (const index of indexes) select.options[index].selected = true;
  announceChange(select);
}

/** Sets a value directly, since date, time, colour and range inputs take keys in a locale's order. @param {number} number @param {string} value */
function setValue(number, value) {
  const input = /** @type {HTMLInputElement} */ (elementAt(number));
  input.focus();
  input.value = value;
  announceChange(input);
}

/** @param {Element} element */
function announceChange(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/** @param {number | null} number A panel, or null for the page. */
const scrollerAt = (number) => (number ? elementAt(number) : (document.scrollingElement ?? document.documentElement));

/** Returns a point at which the wheel scrolls this element, and not one inside it. @param {number | null} number */
function wheelPoint(number) {
  const scroller = scrollerAt(number);
  if (number) scroller.scrollIntoView({ block: "nearest", behavior: "instant" });
  if (number && getComputedStyle(scroller).overflowY === "hidden" && scroller.scrollHeight > scroller.clientHeight) return null;
  const area = number ? intersection(scroller.getBoundingClientRect(), viewportArea()) : viewportArea();
  // It tries a few spots, since the wheel goes to the innermost element under it that can use it.
  for (const [across, down] of SPOTS) {
    const point = { x: area.left + (area.right - area.left) * across, y: area.top + (area.bottom - area.top) * down };
    let each = elementAtPoint(point.x, point.y);
    const takesWheel = (/** @type {Element} */ inner) =>
      inner.matches("iframe, select, canvas, [type=number]") ||
      (/auto|scroll/.test(getComputedStyle(inner).overflow) && (inner.scrollHeight > inner.clientHeight || inner.scrollWidth > inner.clientWidth));
    while (each && each !== scroller && !takesWheel(each)) each = parentOf(each);
    if (each === scroller || (!each && !number)) return point;
  }
  return null;
}

/** Returns the scroll position. With `from`, it first waits for a scroll to start and stop. @param {number | null} number @param {number[] | null} from */
async function scrollPosition(number, from) {
  const scroller = scrollerAt(number);
  const now = () => [Math.round(scroller.scrollLeft), Math.round(scroller.scrollTop)];
  if (!from) return now();
  for (let paints = 0, last = String(from); paints < 90; paints++) {
    await nextPaint();
    const isStill = String(now()) === last;
    if (isStill && (last !== String(from) || paints > 6)) break; // a smooth scroll takes a few paints to start
    last = String(now());
  }
  return now();
}
