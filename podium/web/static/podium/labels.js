// Gives the admin's autocomplete boxes the names of the fields that they replace, for screen readers.
addEventListener("load", () => {
  for (const select of document.querySelectorAll("select.admin-autocomplete")) {
    const parts = select.nextElementSibling?.querySelectorAll("[role]") ?? [];
    for (const part of parts) part.setAttribute("aria-label", select.labels[0]?.textContent.trim());
  }
});
