document.querySelector("button").onclick = async () => {
  await chrome.storage.local.set({ word: document.querySelector("input").value });
  document.querySelector("p").textContent = "Saved.";
};
