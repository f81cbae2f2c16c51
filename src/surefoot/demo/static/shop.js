for (const button of document.querySelectorAll(".cookies button")) {
  button.addEventListener("click", () => {
    document.cookie = `fernhill_consent=${button.getAttribute("value")}; path=/; samesite=lax`;
    button.closest(".cookies")?.remove();
  });
}

const colour = document.querySelector("select[name=colour]");
if (colour instanceof HTMLSelectElement) {
  colour.addEventListener("change", () => {
    document.querySelector(".picture")?.setAttribute("data-colour", colour.value);
  });
}
