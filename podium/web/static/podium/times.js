// Adds the visitor's own time to every `time.local` whose zone differs, and reloads a page whose moment has come.

import { millisecondsUntil } from "./countdown.js";

const LONGEST_TIMER = 2 ** 31 - 1;

function annotate() {
  for (const element of document.querySelectorAll("time.local:not(:has(small))")) {
    const moment = new Date(element.dateTime);
    if (moment.getTimezoneOffset() === -element.dataset.offsetSeconds / 60) continue;
    const own = moment.toLocaleString("en-GB", { weekday: "short", hour: "2-digit", minute: "2-digit" });
    element.append(" ", Object.assign(document.createElement("small"), { className: "muted", textContent: `(${own} your time)` }));
  }
}
addEventListener("replaced", annotate);
annotate();

const changesAt = document.querySelector("[data-changes-at]")?.dataset.changesAt;
// At slightly different moments, so that a whole room does not ask at once.
if (changesAt) setTimeout(() => location.reload(), Math.min(millisecondsUntil(changesAt) + 1000 * Math.random(), LONGEST_TIMER));
