// Runs in the page's own world, before its scripts, when a run is resumed. Storage that has anything in it is newer.

/** @param {Record<string, {name: string, value: string}[]>} kept The items of each origin. */
(kept) => {
  const items = kept[location.origin];
  if (items && !localStorage.length) for (const { name, value } of items) localStorage.setItem(name, value);
};
