// Lists the functions that Python may call through `Document.call`. Everything else is private to the bundle.

const exported = {
  walk,
  currentVersion,
  nextPaint,
  aim,
  aimThroughFrame,
  aimAndArm,
  aimThroughFrameAndArm,
  disarm,
  stillTrue,
  focusState,
  focusIsOneLine,
  expectText,
  leaveIfPlain,
  selectedCode,
  selectWords,
  paste,
  holdSubmit,
  choicesShown,
  opensALevel,
  dropZone,
  placeOf,
  pointOnTrack,
  shareDone,
  lingered,
  exchangeMessages,
  selectOptions,
  setValue,
  wheelPoint,
  scrollPosition,
  query,
  metadata,
  pageTools,
  callPageTool,
  element: elementAt,
  /** @param {number} since @param {number} patience @param {number} limit @param {number | null} heldVersion */
  quiet: async (since, patience, limit, heldVersion) => [...(await quiet(since, patience, limit)), afterTyping(heldVersion)],
  /** @param {number} since @param {number} longest */
  hasTimers: (since, longest) => askPage("surefoot-timers", `${since} ${longest}`),
  /** @param {string} url */
  wasAReport: (url) => askPage("surefoot-reports", url),
  wasPolled,
  /** @param {number} count */
  walkUpTo: (count) => (mostItems = count),
  /** @param {...Node} nodes */
  noteListeners: (...nodes) => nodes.forEach((node) => listening.add(node)),
  takeSuspects: () => suspects.splice(0).filter((each) => probed.add(each)),
  /** @param {...ShadowRoot} roots */
  noteClosedRoots: (...roots) => roots.forEach((root) => closedRoots.set(root.host, root)),
  /** @param {number} number */
  value: (number) => valueOf(elementAt(number)) ?? null,
  /** @param {number} number */
  text: (number) => textIn(elementAt(number)),
  /** @param {number} number */
  hasClippedRows: (number) => hasClippedRows(elementAt(number)),
  /** @param {number} number */
  click: (number) => elementAt(number).click(),
  /** @param {number} number */
  focus: (number) => elementAt(number).focus(),
  blur: () => /** @type {HTMLElement | null} */ (focusedElement())?.blur(),
  /** @param {number} number */
  reveal: (number) => {
    surfaceOf(nodeAt(number)).scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    return nextPaint();
  },
  /** @param {number | null} number @param {number} left @param {number} top */
  scrollBy: (number, left, top) => scrollerAt(number).scrollBy({ left, top, behavior: "instant" }),
  /** @param {number} number */
  selector: (number) => locatorOf(elementAt(number)),
  /** @param {number} number */
  hiddenFields: (number) =>
    [...(/** @type {HTMLInputElement} */ (elementAt(number)).form?.elements ?? [])].flatMap((each) =>
      each instanceof HTMLInputElement && each.name && each.type === "hidden" ? [[each.name, each.value]] : [],
    ),
  /** Returns the page's form fields. The control's own form comes last, so its values win. @param {number} number */
  formFields: (number) =>
    [...document.forms, elementAt(number).closest("form")]
      .flatMap((form) => [.../** @type {Iterable<HTMLInputElement>} */ (form?.querySelectorAll("[name]:is(input, select, textarea)") ?? [])])
      .filter((each) => each.checked || !/^(checkbox|radio|password)$/.test(each.type))
      .map((each) => [each.name, each.value]),
  /** @param {number | null} number */
  html: (number) => visibleHtml(number ? elementAt(number) : (document.body ?? document.documentElement)),
  /** @param {"localStorage" | "sessionStorage"} which */
  stored: (which) => {
    const [storage, { key, getItem }] = [window[which], Storage.prototype];
    return Array.from({ length: storage.length }, (_, at) => key.call(storage, at) ?? "").map((name) => ({ name, value: getItem.call(storage, name) }));
  },
  url: () => (location.protocol === "about:" ? document.baseURI : location.href),
};
