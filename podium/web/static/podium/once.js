// A double click must not send a form twice, nor press whatever the next page has in that place.

{
  const PATIENCE_MS = 10000;
  let sentAt = -Infinity;

  addEventListener("pageshow", ({ persisted }) => persisted && (sentAt = -Infinity));
  addEventListener("click", (event) => event.detail > 1 && event.target.closest("button")?.form && event.preventDefault());
  addEventListener("submit", (event) => {
    if (performance.now() - sentAt < PATIENCE_MS) event.preventDefault();
    else if (!event.defaultPrevented) sentAt = performance.now();
  });
}
