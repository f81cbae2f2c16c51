document.querySelector("button").onclick = async () => {
  const { word } = await chrome.runtime.sendMessage({ get: "word" });
  const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
  const found = await chrome.tabs.sendMessage(tab.id, { count: word });
  document.querySelector("p").textContent = `Found ${word} ${found} times.`;
};
