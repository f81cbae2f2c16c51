// Adds conveniences to the service's pages, which also work without them. A page is fetched again every `data-follows`
// seconds, for as long as the server sets that on its body, and each `data-part` element is updated separately.

/** @param {number} seconds */
const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

/** @param {Document} page */
const partsOf = (page) =>
  new Map([...page.querySelectorAll("[data-part]")].map((part) => [part.getAttribute("data-part"), part]));

/** Replaces the parts that the server now renders otherwise. The others keep what has been typed or ticked in them. */
async function followThePage() {
  const served = new Map([...partsOf(document)].map(([name, part]) => [name, part.innerHTML]));
  // After a form has been refused, the address is that of its action.
  const address = document.querySelector("[role=alert]") ? location.pathname.replace(/\/\w+$/, "") : location.href;
  for (let seconds = Number(document.body.dataset.follows); seconds; ) {
    await sleep(seconds);
    const response = document.hidden ? null : await fetch(address).catch(() => null);
    if (!response?.ok) continue;
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const shown = partsOf(document);
    for (const [name, part] of partsOf(page)) {
      const old = shown.get(name);
      if (!old || served.get(name) === part.innerHTML) continue;
      served.set(name, part.innerHTML);
      replaceKeepingEntries(old, part);
      prepare(part);
    }
    document.title = page.title;
    seconds = Number(page.body.dataset.follows);
  }
}

/**
 * A question that is still being asked keeps its form, so that a change which was unticked is not ticked again unseen.
 * @param {Element} old
 * @param {Element} part
 */
function replaceKeepingEntries(old, part) {
  const focused = old.contains(document.activeElement) ? document.activeElement : null;
  for (const field of old.querySelectorAll("input[name=question]")) {
    const twin = part.querySelector(`input[name=question][value="${field.getAttribute("value")}"]`);
    twin?.closest("form")?.replaceWith(/** @type {Element} */ (field.closest("form")));
  }
  old.replaceWith(part);
  const sameLink = [...part.querySelectorAll("a")].find((link) => link.href === /** @type {any} */ (focused)?.href);
  /** @type {HTMLElement | undefined} */ (focused?.isConnected ? focused : sameLink)?.focus();
}

/**
 * Shows the run's browser live. `data-film` plus the last frame's number gives a newer frame, or 204 if there is none.
 * @param {HTMLImageElement} picture
 */
async function followTheFilm(picture) {
  for (let frame = 0; picture.isConnected; ) {
    const response = await fetch(`${picture.dataset.film}${frame}`).catch(() => null);
    if (response?.status === 200) {
      const before = picture.src;
      Object.assign(picture, { src: URL.createObjectURL(await response.blob()), hidden: false });
      URL.revokeObjectURL(before);
      frame = Number(response.headers.get("X-Frame"));
    } else if (!response?.ok) {
      frame = 0;
      await sleep(1);
    }
  }
}

/** @param {ParentNode} root */
function prepare(root) {
  for (const picture of root.querySelectorAll("img[data-film]")) followTheFilm(/** @type {HTMLImageElement} */ (picture));
  for (const field of root.querySelectorAll("input[name=timezone]")) {
    /** @type {HTMLInputElement} */ (field).value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
  }
}

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement && "ticksAll" in target.dataset)) return;
  for (const box of target.form?.querySelectorAll("input[name^='change:']") ?? []) {
    /** @type {HTMLInputElement} */ (box).checked = target.checked;
  }
});

// The printed link has the token in its fragment, which no server or proxy is sent.
const login = document.forms.namedItem("login");
if (login && location.hash) {
  login.token.value = decodeURIComponent(location.hash.slice(1));
  history.replaceState(null, "", location.pathname + location.search);
  login.submit();
}

followThePage();
prepare(document);
