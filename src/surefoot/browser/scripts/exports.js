// Lists the functions that Python may call by name, through `Document.call`. Everything else is private to the bundle.
// A `number` is the id by which Python refers to a DOM node. Times are in milliseconds, on the page's clock.

const exported = {
  // Reading the page
  walk, // returns the visible elements, from which Python builds a snapshot
  /** Sets how many elements a walk may return. @param {number} count */
  walkUpTo: (count) => (mostItems = count),
  query, // runs a CSS or XPath selector
  metadata,
  pageTools, // lists the tools that the page offers to agents (WebMCP)
  callPageTool,
  lingered, // returns where a person's pointer last rested, for "click this one"
  exchangeMessages, // posts a message to a window, and awaits its reply

  // Learning what only the DevTools protocol can see
  /** Records that these nodes have click listeners. @param {...Node} nodes */
  noteListeners: (...nodes) => nodes.forEach((node) => listening.add(node)),
  /** Hands over the elements that may hide a closed shadow root, and marks them so that they are not offered again. */
  takeSuspects() {
    for (const each of suspects) probed.add(each);
    return suspects.splice(0);
  },
  /** @param {...ShadowRoot} roots */
  noteClosedRoots: (...roots) => roots.forEach((root) => closedRoots.set(root.host, root)),

  // Waiting
  currentVersion, // returns a counter that rises whenever the page may look different
  nextPaint,
  /**
   * Waits until the page stops reacting to what happened after `since`. Returns its state, its version, and what typing
   * has changed since the walk of `heldVersion`. `patience` is the longest timer worth waiting for.
   * @param {number} since @param {number} patience @param {number} limit @param {number | null} heldVersion
   */
  quiet: async (since, patience, limit, heldVersion) => [...(await quiet(since, patience, limit)), afterTyping(heldVersion)],
  hasTimers, // says whether a timer that an action set is still pending
  /** Returns whether a failed request was only analytics or the like, on which no content depends. @param {string} url */
  wasAReport: (url) => askPage("surefoot-reports", url),
  wasPolled, // says whether a request came from the page's own polling, and not from an action

  // Pointing. To aim is to find a point that hits a node. To arm is to cancel a press that then lands on anything else.
  aim,
  aimThroughFrame,
  aimAndArm,
  aimThroughFrameAndArm,
  disarm,
  stillTrue, // says whether the texts that identify a node are unchanged
  dropZone,
  placeOf, // returns the boxes of an element and its parent
  wheelPoint,
  scrollPosition,

  // Typing
  focusState,
  focusIsOneLine,
  expectText, // focuses a field, and keeps the next keys from going anywhere else
  leaveIfPlain, // blurs a field, unless its text is wrong or it may be offering suggestions
  selectedCode,
  selectWords,
  paste,
  holdSubmit, // stops Enter from submitting the form

  // Reading and operating one element
  choicesShown, // returns what a dropdown or a tag field shows as chosen
  opensALevel, // says whether an option leads to a submenu
  pointOnTrack, // returns a point on a slider
  shareDone, // returns how full a progress bar is
  selectOptions,
  setValue,
  element: elementAt,
  /** @param {number} number */
  value: (number) => valueOf(elementAt(number)) ?? null,
  /** @param {number} number */
  text: (number) => textIn(elementAt(number)),
  /** Returns whether this row's list has rows that no scrolling can show. @param {number} number */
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
  /** Returns the names and values of the hidden inputs in a control's form. @param {number} number */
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
  /** Lists a storage's items. One named "key" would hide that method, hence the prototype. @param {"localStorage" | "sessionStorage"} which */
  stored: (which) => {
    const [storage, { key, getItem }] = [window[which], Storage.prototype];
    return Array.from({ length: storage.length }, (_, at) => key.call(storage, at) ?? "").map((name) => ({ name, value: getItem.call(storage, name) }));
  },
  url: () => (location.protocol === "about:" ? document.baseURI : location.href),
};
