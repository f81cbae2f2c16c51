// Reads, replaces and sets the selection in a field or an editor. A `number` is the id by which Python refers to a node.

/** Returns an editor's whole selection, rendered or not, through a synthetic copy event. The real clipboard is untouched. @param {number} number */
function selectedCode(number) {
  const field = elementAt(number);
  const clipboardData = new DataTransfer();
  field.dispatchEvent(new ClipboardEvent("copy", { clipboardData, bubbles: true, cancelable: true, composed: true }));
  return clipboardData.getData("text/plain") || (field instanceof HTMLTextAreaElement ? field.value : field.isContentEditable ? textIn(field) : "");
}

/** @param {number} number @param {string} text */
function paste(number, text) {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  elementAt(number).dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true }));
}

/**
 * Returns how often the words occur in the element, and selects them if that is once. Outside a field, any whitespace matches.
 * @param {number} number @param {string} words
 */
function selectWords(number, words) {
  const element = elementAt(number);
  const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  const { text, starts } = isField ? { text: element.value, starts: [] } : flowingText(element);
  const pattern = words.replace(/[.*+?^${}()|[\]\\]/g, "\\$&").replace(/\s+/g, isField ? "$&" : "\\s+");
  const found = [...text.matchAll(new RegExp(pattern, "g"))];
  if (found.length !== 1) return found.length;
  const [from, to] = [found[0].index, found[0].index + found[0][0].length];
  if (isField) selectInField(element, from, to);
  else {
    const first = starts.findLast(({ at }) => at <= from) ?? starts[0];
    const last = starts.findLast(({ at }) => at < to) ?? first;
    getSelection()?.setBaseAndExtent(first.node, Math.min(from - first.at, first.node.length), last.node, Math.min(to - last.at, last.node.length));
  }
  return 1;
}

/** An email or number field's selection can be moved but not set. @param {HTMLInputElement | HTMLTextAreaElement} field @param {number} from @param {number} to */
function selectInField(field, from, to) {
  if (field.selectionStart !== null) return field.setSelectionRange(from, to);
  getSelection()?.modify("move", "backward", "documentboundary");
  for (let at = 0; at < to; at++) getSelection()?.modify(at < from ? "move" : "extend", "forward", "character");
}

/** Returns an element's text with line breaks between blocks, and the offset of each text node. @param {Element} element */
function flowingText(element) {
  /** @type {{node: Text, at: number}[]} */
  const starts = [];
  let text = "";
  /** @param {Node} node */
  const read = (node) => {
    if (node instanceof Text) {
      starts.push({ node, at: text.length });
      text += node.data;
    } else if (node instanceof Element && !isLeftOut(node)) {
      const gap = node.localName === "br" || !/inline|contents/.test(getComputedStyle(node).display) ? "\n" : "";
      text += gap;
      childrenOf(node).forEach(read);
      text += gap;
    }
  };
  read(element);
  return { text, starts };
}
