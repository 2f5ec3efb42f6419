// Keeps parts of a page current. One with data-live="SECONDS" is fetched that often, and one with data-stale-at then.

import { count, millisecondsUntil } from "./countdown.js";

const USUAL_SECONDS = 1.5;
const LEAST_PAUSE_MS = 1000;
const fetchedAt = {};
const shown = {};

function isDue({ id, dataset: { live, staleAt } }) {
  const age = performance.now() - (fetchedAt[id] ?? 0);
  // With some delay, so that a whole room does not ask at once.
  const isStale = staleAt && millisecondsUntil(staleAt) < 0 && Math.random() < 0.4;
  return age > LEAST_PAUSE_MS && (isStale || (live !== undefined && age > (live || USUAL_SECONDS) * 1000));
}

function replace(part, fresh) {
  const content = fresh.outerHTML.replace(/name="csrfmiddlewaretoken" value="\w+"/g, ""); // it differs each time
  if (content === shown[part.id]) return;
  shown[part.id] = content;
  const focused = part.contains(document.activeElement) && document.activeElement.getAttribute("href");
  const scrolled = [...part.querySelectorAll(".scroller")].map((each) => each.scrollLeft);
  part.replaceWith(fresh);
  fresh.querySelectorAll(".scroller").forEach((each, index) => (each.scrollLeft = scrolled[index] ?? 0));
  if (focused) fresh.querySelector(`[href="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
  count();
}

async function follow() {
  const parts = [...document.querySelectorAll("[data-live], [data-stale-at]")];
  if (!document.hidden && parts.some(isDue)) {
    const html = await fetch(location.href).then((response) => (response.ok ? response.text() : "")).catch(() => "");
    const page = new DOMParser().parseFromString(html, "text/html");
    for (const part of parts) {
      fetchedAt[part.id] = performance.now();
      const fresh = page.getElementById(part.id);
      if (fresh) replace(part, fresh);
      else if (html) part.removeAttribute("data-stale-at");
    }
  }
  setTimeout(follow, 250);
}

follow();
