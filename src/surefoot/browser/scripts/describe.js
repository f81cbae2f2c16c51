// Computes one element's role, accessible name, value, states and attributes.
// The bundle's scripts share one scope. `standIns` maps a hidden control to the element that is drawn in its place.
// `edits` counts the changes within `watchedRoots`, so a cache for such a root holds while that count stays the same.

/** @param {string} listed */
const setOf = (listed) => new Set(listed.split(" "));

/** @type {Record<string, string>} */
const ROLE_OF_TAG = {
  __proto__: /** @type {any} */ (null),
  article: "article", aside: "complementary", button: "button", canvas: "img", dd: "definition", details: "group",
  dialog: "dialog", dt: "term", fieldset: "group", footer: "contentinfo", form: "form", frame: "frame", h1: "heading",
  h2: "heading", h3: "heading", h4: "heading", h5: "heading", h6: "heading", header: "banner", iframe: "frame", img: "img",
  legend: "heading", li: "listitem", main: "main", nav: "navigation", ol: "list", output: "status",
  progress: "progressbar", summary: "button", table: "table", caption: "heading", td: "cell", textarea: "textbox",
  th: "columnheader", tr: "row", ul: "list",
};
/** @type {Record<string, string>} */
const ROLE_OF_INPUT = {
  button: "button", checkbox: "checkbox", file: "button", image: "button", number: "spinbutton", radio: "radio",
  range: "slider", reset: "button", search: "searchbox", submit: "button",
};
/** @type {Record<string, string>} */
const SAME_ROLE = {
  __proto__: /** @type {any} */ (null),
  alertdialog: "dialog", grid: "table", treegrid: "table", gridcell: "cell", image: "img",
  none: "", presentation: "", generic: "", rowgroup: "", text: "", document: "", application: "",
};
const CONTROL_ROLES = setOf(
  "button checkbox combobox link menuitem menuitemcheckbox menuitemradio option radio searchbox slider spinbutton switch tab textbox treeitem",
);
/** Lists ARIA's other roles. A browser ignores any role that is not ARIA's, such as "submit". */
const OTHER_ROLES = setOf(
  "alert article banner blockquote caption cell code columnheader complementary contentinfo definition dialog feed figure form " +
    "group heading img list listbox listitem log main marquee math menu menubar meter navigation note paragraph progressbar " +
    "radiogroup region row rowheader scrollbar search separator status table tablist tabpanel term timer toolbar tooltip tree",
);
const TEXT_ROLES = setOf("combobox searchbox spinbutton textbox");
const KEPT_ATTRIBUTES = setOf(
  "id class name type placeholder title autocomplete inputmode maxlength min max step accept rel target download " +
    "aria-pressed aria-haspopup aria-autocomplete aria-valuetext aria-sort aria-orientation data-testid",
);

/** @param {Element} element @param {string} tag */
function roleOf(element, tag) {
  const given = element.getAttribute("role")?.trim().toLowerCase().split(" ")[0];
  const stated = given && (SAME_ROLE[given] ?? given);
  if (stated && (CONTROL_ROLES.has(stated) || OTHER_ROLES.has(stated))) return stated;
  if (tag === "input") return ROLE_OF_INPUT[/** @type {HTMLInputElement} */ (element).type] ?? "textbox";
  if (tag === "select" && element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (element.hasAttribute("tabindex") && /slider.?(handle|thumb)/i.test(element.getAttribute("class") ?? "")) return "slider";
  if (tag === "th" && element.matches("[scope=row], :not(thead) > tr > :has(~ td:not(:empty))")) return "rowheader";
  if (tag === "td" && element.closest("table, thead")?.localName === "thead") return "columnheader";
  if (tag === "a") return element.hasAttribute("href") ? "link" : "";
  if ((tag === "header" || tag === "footer") && element.closest("main, article, section, form, dialog, [role=main], [role=dialog]")) return "";
  return ROLE_OF_TAG[tag] ?? "";
}

/** Returns the text in a node, even a hidden one, without the text of the fields in it. @param {Node} node @returns {string} */
function wordsIn(node) {
  if (!(node instanceof Element)) return node instanceof Text ? node.data : "";
  if (node.matches("script, style, select, textarea, input, [role=combobox], [role=listbox]")) return " ";
  if (node instanceof HTMLImageElement) return ` ${node.alt} `;
  const { display } = getComputedStyle(node);
  const inner = childrenOf(node).filter((child) => !(child instanceof Element && isLeftOut(child))).map(wordsIn).join("");
  return display === "inline" ? inner : ` ${inner} `;
}

/** @param {Element} element */
const isLeftOut = (element) => element.localName !== "title" && getComputedStyle(element).display === "none";

/** @param {Element} element @param {string} attribute @returns {Element[]} */
function pointedAt(element, attribute) {
  const root = /** @type {Document} */ (element.getRootNode());
  return (element.getAttribute(attribute)?.split(/\s+/) ?? []).flatMap((id) => root.getElementById(id) ?? []);
}

/** @type {WeakMap<Node, {edits: number, byControl: Map<Element | null, HTMLLabelElement[]>}>} */
const labelsByRoot = new WeakMap();

/** Returns a control's labels from a cache. The native `labels` searches the whole page for each control. @param {Element} control */
function labelsOf(control) {
  if (!("labels" in control)) return [];
  const root = /** @type {Document} */ (control.getRootNode());
  let known = labelsByRoot.get(root);
  if (known?.edits !== edits || !watchedRoots.has(root))
    labelsByRoot.set(root, (known = { edits, byControl: Map.groupBy(root.querySelectorAll("label"), (label) => label.control) }));
  return known.byControl.get(control) ?? [];
}

/** Returns the name that labels or ARIA attributes give the element, if any. @param {Element} element */
function statedName(element) {
  const labels = labelsOf(element);
  if (!labels.length && !element.hasAttribute("aria-labelledby")) return squash(element.getAttribute("aria-label") ?? "");
  // A list that is "labelled" by its own content is naming its value, not itself.
  const ownContent = (/** @type {Element} */ each) => element.getAttribute("role") === "combobox" && holds(element, each);
  const labelledBy = pointedAt(element, "aria-labelledby").filter((each) => !ownContent(each));
  // A floating label often appears twice in the DOM.
  const said = (/** @type {Iterable<Element>} */ parts) => squash([...new Set([...parts].map((each) => squash(wordsIn(each))))].join(" "));
  const label = said(labels).replace(/^\*\s*|[\s:*]+$/g, "");
  const given = squash(element.getAttribute("aria-label") ?? "");
  const isOnlyATooltip = label && given === element.getAttribute("title");
  return said(labelledBy) || (isOnlyATooltip ? label : given || label);
}

/** @param {HTMLInputElement} input */
function captionOf(input) {
  if (input.type === "image") return input.alt;
  return /^(button|submit|reset)$/.test(input.type) ? input.value || (input.type === "button" ? "" : input.type) : "";
}

/** Returns a field's unmasked value, or undefined for anything that is not a field. @param {Element} element */
function valueOf(element) {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((each) => squash(each.label)).join(", ");
  if (element instanceof HTMLInputElement) {
    if (element.type === "file") return [...(element.files ?? [])].map((file) => file.name).join(", ");
    return /^(button|submit|reset|image|checkbox|radio)$/.test(element.type) ? undefined : element.value;
  }
  const drawn = standIns.get(element);
  // An editor's gutter is drawn with its text.
  if (drawn instanceof HTMLElement) return withoutHint(drawn, drawn.innerText.replace(/^\d+\n/gm, "").replace(/\u200b/g, "").trim());
  if (element instanceof HTMLTextAreaElement) return element.value;
  if (element instanceof HTMLElement && element.isContentEditable) return withoutHint(element, element.innerText.trim());
  return element.getAttribute("aria-valuenow") ?? (roleOf(element, element.localName) === "slider" ? readoutOf(element) : undefined);
}

/** Returns "" if the text is only a placeholder. Some dropdowns show their value in that element, but then in full colour.
 * @param {Element} editor @param {string} text */
function withoutHint(editor, text) {
  const hint = editor.querySelector("[class*=placeholder i]:not([data-placeholder])");
  if (hint?.textContent?.trim() !== text) return text;
  const { color, opacity } = getComputedStyle(hint);
  const isAsDark = color === getComputedStyle(editor).color && opacity === "1";
  return isAsDark && editor.querySelector("input[role=combobox]") ? text : "";
}

/** Returns the number that is shown beside a slider with no `aria-valuenow`. @param {Element} handle */
function readoutOf(handle) {
  const track = handle.parentElement;
  const place = [...(track?.querySelectorAll("[tabindex]") ?? [])].indexOf(handle);
  for (const near of [track?.nextElementSibling, track?.previousElementSibling]) {
    const numbers = (near?.querySelector("input")?.value ?? near?.textContent ?? "").match(/(?<![\d\s]\s?)-\d[\d,.]*|\d[\d,.]*/g);
    if (numbers) return numbers[place] ?? numbers[0];
  }
  return "";
}

/** @param {Element} element */
function takesText(element) {
  if (element instanceof HTMLInputElement) return !/^(button|submit|reset|image|checkbox|radio|file|range)$/.test(element.type);
  return element instanceof HTMLTextAreaElement || (element instanceof HTMLElement && element.isContentEditable) || !!Reflect.get(element, "editContext");
}

const SAYS_DISABLED = /(^|[\s_-])disabled(\s|$)/i;
const SAYS_SELECTED = /(^|[\s_-])selected(\s|$)/;
const SAYS_CURRENT = /(^|[\s_-])(selected|active|current)(\s|$)/;

/** Returns the element, and its list item or cell if that holds nothing else. @param {Element} element */
function withItsWrapper(element) {
  const parent = element.parentElement;
  return parent?.childElementCount === 1 && /^(li|td)$/.test(tagOf(parent)) ? [element, parent] : [element];
}

/**
 * Returns whether its class or `data-state` marks it as selected. On an option, "active" means only that it is hovered.
 * An "active" or "current" button counts only if another of its kind is near, as in a row of tabs.
 * @param {Element} element @param {string} role
 */
function isPickedOut(element, role) {
  const says = /option|menuitem/.test(role) ? SAYS_SELECTED : SAYS_CURRENT;
  const isMarked = (/** @type {Element} */ each) => says.test(`${each.getAttribute("class")} ${each.getAttribute("data-state")}`);
  const marked = withItsWrapper(element).find(isMarked);
  if (!marked || role !== "button") return !!marked;
  const kind = marked.classList[0];
  const near = marked.parentElement?.parentElement?.querySelectorAll(tagOf(marked)) ?? [];
  return SAYS_SELECTED.test(marked.className) || [...near].some((each) => each !== marked && (!each.classList.length || each.classList[0] === kind));
}

/** @param {Element} element @param {Item} item @param {boolean} inForm */
function statesOf(element, { tag, role }, inForm) {
  const native = /** @type {HTMLInputElement} */ (element);
  const given = element.getAttributeNames();
  const attribute = (/** @type {string} */ name) => (given.includes(name) ? element.getAttribute(name) : null);
  const says = (/** @type {string} */ name) => attribute(name) === "true";
  let states = " interactive";
  const looksDisabled = withItsWrapper(element).some((each) => SAYS_DISABLED.test(each.getAttribute("class") ?? ""));
  if ((tag !== "a" && element.matches(":disabled")) || says("aria-disabled") || looksDisabled) states += " disabled";
  if (native.checked === true || says("aria-checked") || says("aria-pressed")) states += " checked";
  const isToggle = /checkbox|radio|switch/.test(role);
  if (given.includes("aria-selected") ? says("aria-selected") : !isToggle && !TEXT_ROLES.has(role) && isPickedOut(element, role)) states += " selected";
  if ((attribute("aria-current") ?? "false") !== "false") states += " current";
  const open = tag === "summary" ? String(element.parentElement?.hasAttribute("open")) : attribute("aria-expanded");
  if (open) states += open === "true" ? " expanded" : " collapsed";
  if (tag === "a") return states;
  if (takesText(element)) states += native.readOnly || says("aria-readonly") ? " readonly" : " editable";
  if (native.required === true || says("aria-required")) states += " required";
  if (element instanceof HTMLSelectElement && element.validity.valueMissing) states += " unchosen";
  if (says("aria-invalid") || element.matches(":user-invalid")) states += " invalid";
  if (native.multiple === true || says("aria-multiselectable")) states += " multiple";
  if (inForm && (native.type === "submit" || native.type === "image")) states += " submits";
  return states;
}

/** @param {Element} element */
function attributesOf(element) {
  /** @type {Record<string, string>} */
  const kept = {};
  for (const name of element.getAttributeNames())
    if (KEPT_ATTRIBUTES.has(name)) kept[name] = (element.getAttribute(name) ?? "").slice(0, 120);
  if (element instanceof HTMLAnchorElement) {
    const { href } = element;
    if (href) kept.href = href.slice(0, 2000);
    const method = element.getAttribute("data-method") ?? element.getAttribute("data-turbo-method") ?? "get";
    const asks = element.matches("[data-confirm], [data-turbo-confirm], [onclick*='confirm(']");
    if (asks || method.toLowerCase() !== "get") kept.writes = ""; // following this link may change data
    return kept;
  }
  if (element instanceof HTMLInputElement) kept.type = element.type;
  const prompt = element.getAttribute("aria-placeholder") ?? element.getAttribute("data-placeholder");
  if (prompt) kept.placeholder ||= prompt.slice(0, 120);
  for (const bound of ["min", "max"]) {
    const given = element.getAttribute(`aria-value${bound}`);
    if (given) kept[bound] = given;
  }
  if (element.matches(":user-invalid")) kept.problem = /** @type {HTMLInputElement} */ (element).validationMessage;
  else if (element.getAttribute("aria-invalid") === "true") {
    const told = [...pointedAt(element, "aria-errormessage"), ...pointedAt(element, "aria-describedby")];
    kept.problem = squash(told.map(wordsIn).join(" "));
  }
  return kept;
}

/** Returns the state " error" or " success" if the class names indicate one. */
const toneOfClasses = remembered((classes) => {
  if (/(^|[\s_-])(error|danger|invalid|fail)/i.test(classes)) return " error";
  return /(^|[\s_-])(success|ok[\s_-]|positive)/i.test(classes) ? " success" : "";
});

const isRed = remembered((colour) => {
  const [red, green, blue] = (colour.match(/[\d.]+/g) ?? []).map(Number);
  return colour.startsWith("rgb") && red > 130 && green < red * 0.45 && blue < red * 0.5;
});
