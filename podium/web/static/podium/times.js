// Shows every `time.local` in the visitor's own zone, and reloads a page whose moment has come.

import { millisecondsUntil } from "./countdown.js";

const CLOCK = { hour: "2-digit", minute: "2-digit" };
const WHOLE = { weekday: "short", day: "numeric", month: "short", ...CLOCK };
const LONGEST_TIMER = 2 ** 31 - 1;

for (const element of document.querySelectorAll("time.local")) {
  element.title = element.textContent;
  element.textContent = new Date(element.dateTime).toLocaleString([], "short" in element.dataset ? CLOCK : WHOLE);
}

const zone = document.querySelector("#zone");
if (zone) zone.textContent = `your time zone, ${Intl.DateTimeFormat().resolvedOptions().timeZone}`;

const changesAt = document.querySelector("[data-changes-at]")?.dataset.changesAt;
// At slightly different moments, so that a whole room does not ask at once.
if (changesAt) setTimeout(() => location.reload(), Math.min(millisecondsUntil(changesAt) + 1000 * Math.random(), LONGEST_TIMER));
