// Says which word is being counted.
chrome.runtime.onMessage.addListener((message, _, reply) => {
  if (message.get === "word") chrome.storage.local.get({ word: "the" }).then(reply);
  return true;
});
