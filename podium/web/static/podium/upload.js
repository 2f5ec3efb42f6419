// Takes a file that is dropped anywhere on the team's page. It is sent only by the button, since a wrong one costs.

const form = document.querySelector("#upload");
const { file: input, key } = form.elements;
const zone = form.querySelector(".drop");
const chosen = zone.querySelector("b");

function describe() {
  const [file] = input.files;
  const isTooLarge = file?.size > form.dataset.maxBytes;
  chosen.textContent = file?.name ?? "Drop your entry here";
  zone.classList.toggle("full", Boolean(file));
  input.setCustomValidity(isTooLarge ? `The file is too large: the limit is ${form.dataset.maxSize}.` : "");
  key.value = crypto.getRandomValues(new Uint32Array(4)).join("-"); // sending the form again makes no second entry
}

input.onchange = describe;
addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || zone.classList.remove("over"));
addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  zone.classList.add("over");
});
addEventListener("drop", (event) => {
  const { files, items } = event.dataTransfer;
  if (!files.length) return;
  event.preventDefault();
  zone.classList.remove("over");
  const isOneFile = files.length === 1 && !items[0].webkitGetAsEntry()?.isDirectory;
  if (isOneFile) input.files = files;
  else input.value = "";
  describe();
  if (isOneFile) form.querySelector("button").focus();
  else chosen.textContent = "Drop one file. Zip a folder first.";
});
