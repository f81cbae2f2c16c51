// Updates the last walk after typing. Most typing changes only a value, and checking that is far cheaper than a new walk.
// A walk is a reading of the page, with a row for each element. On any doubt, this gives up, and Python asks for a new one.
// From the other scripts: `version` rises whenever the page may look different, and `changesBesidesTyping` rises with
// it unless only a value, the focus or the pointer changed. `heldAtWalk` has the watched fields as its keys, `numbered`
// maps an id to its node, and `standIns` has the hidden controls for which another element is drawn.

const LONGEST_WALK_REUSED_MS = 1000;
/** These roles show a value that is stored elsewhere, or hold one that is not watched. */
const SHOWS_OTHER_VALUES = setOf("slider listbox");
/** These are positions in a row. PARENT counts rows from 1, and MORE holds the value and attributes. */
const [PARENT, NUMBER, ROLE, STATES, MORE] = [0, 1, 2, 5, 10];

/** Records the layout that a walk saw. CSS can change it for a new value or focus, with no mutation. */
class Drawing {
  constructor() {
    /** @type {[Element, Area, boolean][]} */
    this.boxes = [];
    /** @type {[CSSStyleDeclaration, "color" | "clipPath" | "clip", string][]} */
    this.styles = [];
  }

  isUnchanged() {
    const options = { opacityProperty: true, visibilityProperty: true };
    const isInPlace = (/** @type {[Element, Area, boolean]} */ [element, was, shown]) => {
      const { left, top, right, bottom } = areaOf(element);
      return left === was.left && top === was.top && right === was.right && bottom === was.bottom && element.checkVisibility(options) === shown;
    };
    return this.boxes.every(isInPlace) && this.styles.every(([style, name, was]) => style[name] === was);
  }
}

/** @type {{version: number, at: number, changesBesidesTyping: number, drawing: Drawing, rows: any[][]} | null} */
let lastWalk = null;

/**
 * Returns the text of the field that was just left and the changed rows, which saves Python two calls.
 * @param {number | null} heldVersion The version of the walk that the caller holds.
 */
function afterTyping(heldVersion) {
  const field = justLeft;
  justLeft = null;
  if (!field?.isConnected) return {};
  const retyped = retypedRows(heldVersion);
  const page = retyped && { version, edits, title: document.title, url: location.href, retyped };
  return { number: numberOf(field), text: textIn(field), page };
}

/**
 * Returns the rows of the last walk that typing has changed, with their indexes, or null if anything else may have changed.
 * @param {number | null} heldVersion
 */
function retypedRows(heldVersion) {
  const last = lastWalk;
  if (last?.version !== heldVersion || last.changesBesidesTyping !== changesBesidesTyping) return null;
  if (performance.now() - last.at > LONGEST_WALK_REUSED_MS || [...heldAtWalk.keys()].some((field) => field.matches(":user-invalid"))) return null;
  if (last.rows.some((row) => SHOWS_OTHER_VALUES.has(row[ROLE]) || row[STATES].includes(" invalid"))) return null;
  const focused = focusedElement();
  const isInAControl = (/** @type {any[]} */ row) => {
    for (let above = last.rows[row[PARENT] - 1]; above; above = last.rows[above[PARENT] - 1]) if (above[STATES].includes(" interactive")) return true;
    return false;
  };
  /** @type {[number, any[]][]} */
  const changed = [];
  const editedWithNoRow = new Set(editedSinceWalk);
  for (const [at, row] of last.rows.entries()) {
    const field = /** @type {HTMLInputElement} */ (numbered.get(row[NUMBER]));
    if (!row[STATES].includes(" interactive")) continue;
    const isEdited = editedWithNoRow.delete(field);
    const hasFocusMoved = row[STATES].includes(" focused") !== (field === focused);
    if (!isEdited && !hasFocusMoved) continue;
    // Only a plain text box shows just its own value. A widget may draw another, or take its name from it.
    if (isEdited && (!row[STATES].includes(" editable") || row[ROLE] === "combobox" || standIns.has(field) || isInAControl(row))) return null;
    const states = row[STATES].replace(" focused", "") + (field === focused ? " focused" : "");
    changed.push([at, row.with(STATES, states).with(MORE, isEdited ? { ...row[MORE], value: maskedIfPassword(field, field.value) } : row[MORE])]);
  }
  return editedWithNoRow.size || !last.drawing.isUnchanged() ? null : changed;
}
