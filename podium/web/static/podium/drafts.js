// Keeps what is typed into a `textarea[data-draft]` across reloads of this tab, until the page shows it as sent.
{
  const keyOf = (field) => `draft ${location.pathname} ${field.id}`;
  const words = (text) => text.trim().split(/\s+/).join(" ");
  const store = (field, isSent) => sessionStorage.setItem(keyOf(field), JSON.stringify({ text: field.value, isSent }));

  addEventListener("input", ({ target }) => target.matches("[data-draft]") && store(target, false));
  addEventListener("submit", ({ target }) => target.querySelectorAll("[data-draft]").forEach((field) => store(field, true)));
  addEventListener("DOMContentLoaded", () => {
    for (const field of document.querySelectorAll("[data-draft]")) {
      const draft = JSON.parse(sessionStorage.getItem(keyOf(field)));
      if (draft?.isSent && words(document.body.textContent).includes(words(draft.text))) sessionStorage.removeItem(keyOf(field));
      else if (draft) field.value = draft.text;
    }
  });
}
