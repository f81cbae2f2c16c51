// Runs in the page's own world, before its scripts, in a resumed run or a new tab. Storage that has anything in it is newer.

/**
 * @param {Record<string, {name: string, value: string}[]>} kept The items of each origin.
 * @param {"localStorage" | "sessionStorage"} which
 */
(kept, which) => {
  const items = kept[location.origin];
  if (items && !window[which].length) for (const { name, value } of items) window[which].setItem(name, value);
};
