// Finds the element to drop on, given the target that a step names. In "drag the card to Done", the target is a column's
// title, but the card must land on the list below it. Two elements are of one kind if they share their tag and first class.

/** @param {Element} one @param {Element} other */
const playsTheSamePart = (one, other) => kindOf(one) === kindOf(other) && kindOf(parentOf(one)) === kindOf(parentOf(other));

/** Returns the visible siblings that follow a title, up to the next title of its kind. @param {Element} title */
function bodyUnder(title) {
  const later = [];
  for (let each = title.nextElementSibling; each && kindOf(each) !== kindOf(title); each = each.nextElementSibling) later.push(each);
  return later.filter((each) => hasSize(areaOf(each)));
}

/** @param {Element} list @param {Element} title */
const hasATitleLike = (list, title) =>
  [...(parentOf(list)?.children ?? [])].some((each) => kindOf(each) === kindOf(title) && bodyUnder(each).includes(list));

/**
 * Returns the id of the element to drop on, and what it is. The first of these that exists wins: a "list" under the target
 * like the one that the dragged element is in, an "item" around the target like the dragged one, or a "place".
 * @param {number} number The target's id. @param {number | null} dragged
 */
function dropZone(number, dragged) {
  const target = surfaceOf(nodeAt(number));
  const aroundDragged = dragged ? lineage(surfaceOf(nodeAt(dragged))) : [];
  const aroundTarget = lineage(target).filter((each) => !aroundDragged.includes(each));
  for (const title of aroundTarget) {
    const list = bodyUnder(title).find((body) => aroundDragged.slice(1).some((each) => playsTheSamePart(each, body) && hasATitleLike(each, title)));
    if (list) return [numberOf(list), "list"];
  }
  const card = aroundDragged.find((each) => each.matches("[draggable=true], li, tr")) ?? aroundDragged[0];
  const item = card && aroundTarget.find((each) => playsTheSamePart(each, card));
  if (item) return [numberOf(item), "item"];
  // The place is the tallest block under the target's heading, or else the heading's column, or else the target itself.
  const heading = target.closest("h1, h2, h3, h4, h5, h6, [role=heading]");
  const [tallest] = heading ? bodyUnder(heading).sort((a, b) => heightOf(areaOf(b)) - heightOf(areaOf(a))) : [];
  const column = heading && parentOf(heading);
  return [numberOf(tallest ?? (column && !aroundDragged.includes(column) ? column : target)), "place"];
}
