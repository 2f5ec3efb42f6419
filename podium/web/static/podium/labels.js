// Gives the admin's autocomplete boxes the names of the fields that they replace, for screen readers.
function labelAutocompletes() {
  for (const select of document.querySelectorAll("select.select2-hidden-accessible")) {
    for (const part of select.nextElementSibling.querySelectorAll("[role]")) {
      part.setAttribute("aria-label", select.labels[0]?.textContent.trim() ?? select.name);
    }
  }
}

// Django makes the boxes in a jQuery ready callback, which may run after the load event.
addEventListener("load", () => window.django?.jQuery?.(labelAutocompletes));
