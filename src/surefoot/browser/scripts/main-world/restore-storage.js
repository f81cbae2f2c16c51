// Restores storage before the page's scripts run, in a resumed run or a new tab. Storage that is not empty is newer, and is kept.

/**
 * @param {Record<string, {name: string, value: string}[]>} kept The items of each origin.
 * @param {"localStorage" | "sessionStorage"} which
 */
(kept, which) => {
  const items = kept[location.origin];
  if (items && !window[which].length) for (const { name, value } of items) window[which].setItem(name, value);
};
