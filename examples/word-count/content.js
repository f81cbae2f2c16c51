// Counts a word in the page, for the popup or for the page itself.
const count = (word) => document.body.innerText.toLowerCase().split(word.toLowerCase()).length - 1;

chrome.runtime.onMessage.addListener((message, _, reply) => reply(count(message.count)));
addEventListener("message", ({ data }) => data?.count && postMessage({ found: count(data.count) }, "*"));
