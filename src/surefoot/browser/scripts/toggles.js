// Recognises switches, checkboxes and radio buttons that are drawn with CSS alone, with no input or role.

const SAYS_ON = /(^|[\s_-])(checked|selected|active|on)(\s|$)/i;

/** Gives a control the role and state of the toggle that it looks like. @param {Element} element @param {Item} item */
function recogniseToggle(element, item) {
  if (item.controls || (item.role !== "clickable" && item.role !== "button") || element.hasAttribute("role")) return;
  // A toggle among several texts is part of a row, and a click on the row may not operate it.
  const texts = everything(item.children).filter((each) => each.role === "text").length;
  if (texts > 2 || (item.role === "button" && texts)) return;
  for (const part of [element, element.firstElementChild, element.lastElementChild]) {
    const toggle = part && (switchDrawnBy(part) ?? boxDrawnBy(part));
    if (!toggle) continue;
    item.role = toggle.role;
    if (toggle.on) item.states += " checked";
    item.children = item.children.filter((each) => !part.contains(each.node) || each.name.length > 1 && each.role === "text");
    return;
  }
}

/** Recognises a switch: a pill with a round knob, which is on when the knob is at the far end. @param {Element} track */
function switchDrawnBy(track) {
  const area = areaOf(track);
  const [width, height] = [widthOf(area), heightOf(area)];
  if (height < 10 || height > 40 || width < height * 1.4 || width > height * 2.8 || track.textContent?.trim()) return null;
  const style = getComputedStyle(track);
  if (parseFloat(style.borderTopLeftRadius) < height / 3) return null;
  const knob = knobOf(track, area);
  if (!knob || knob.size < height / 2 || knob.size > width * 0.7 || Math.abs(knob.middle - width / 2) < 2) return null;
  return { role: "switch", on: knob.middle > width / 2 === (style.direction === "ltr") };
}

/** Returns the knob's width, and the distance of its middle from the track's left edge. @param {Element} track @param {Area} area */
function knobOf(track, area) {
  const child = track.firstElementChild;
  if (child instanceof HTMLElement && parseFloat(getComputedStyle(child).borderTopLeftRadius)) {
    const { left, right } = areaOf(child);
    return { size: right - left, middle: (left + right) / 2 - area.left };
  }
  const drawn = ["::before", "::after"].map((part) => getComputedStyle(track, part)).find((each) => each.content !== "none" && each.position === "absolute");
  if (!drawn) return null;
  const size = parseFloat(drawn.width);
  return { size, middle: parseFloat(drawn.left) + new DOMMatrix(drawn.transform).e + (parseFloat(drawn.translate) || 0) + size / 2 };
}

/** Recognises a small square whose class calls it a checkbox or a radio button. @param {Element} box */
function boxDrawnBy(box) {
  const classes = box.getAttribute("class") ?? "";
  const kind = /checkbox|radio/i.exec(classes)?.[0].toLowerCase();
  if (!kind || box.querySelector("input") || box.localName === "input") return null;
  const area = areaOf(box);
  if (isTiny(area) || widthOf(area) > 32 || Math.abs(widthOf(area) - heightOf(area)) > 3) return null;
  // With no border of its own it is a picture, and what it holds is drawn whether it is on or off.
  const isFramed = parseFloat(getComputedStyle(box).borderTopWidth) > 0;
  const holdsAMark = isFramed && (!!box.textContent?.trim() || [...box.children].some(canBeSeen));
  const on = holdsAMark || SAYS_ON.test(classes) || SAYS_ON.test(box.parentElement?.getAttribute("class") ?? "");
  return isFramed || on ? { role: kind, on } : null;
}
