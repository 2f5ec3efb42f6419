// Makes the Copy buttons work. `navigator.clipboard` is missing on the plain HTTP that a venue's server often has.
addEventListener("click", ({ target }) => {
  if (!target.matches(".copyable > button")) return;
  getSelection().selectAllChildren(target.previousElementSibling);
  target.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  setTimeout(() => (target.textContent = "Copy"), 2000);
});
