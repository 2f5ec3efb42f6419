// Keeps parts of a page current, by fetching the page again.
// A part with data-live="SECONDS" is fetched that often, one with data-stale-at at that time, and all after `refresh`.

import { count, millisecondsUntil } from "./countdown.js";

const USUAL_SECONDS = 1.5;
const LEAST_PAUSE_MS = 1000;
const fetchedAt = {};
const shown = {};
let isWanted = false;

export const refresh = () => (isWanted = true);

function isDue({ id, dataset: { live, staleAt } }) {
  const age = performance.now() - (fetchedAt[id] ?? 0);
  // With some delay, so that a whole room does not ask at once.
  const isStale = (isWanted || (staleAt && millisecondsUntil(staleAt) < 0)) && Math.random() < 0.4;
  return age > LEAST_PAUSE_MS && (isStale || (live !== undefined && age > (live || USUAL_SECONDS) * 1000));
}

// Keeps the focus, the scroll positions, and whatever the visitor has typed.
export function replace(part, fresh) {
  const content = fresh.outerHTML.replace(/name="csrfmiddlewaretoken" value="\w+"/g, ""); // it differs each time
  if (content === shown[part.id]) return;
  shown[part.id] = content;
  const focused = part.contains(document.activeElement) ? document.activeElement : null;
  const scrolled = [...part.querySelectorAll(".scroller")].map((each) => each.scrollLeft);
  part.replaceWith(fresh);
  for (const field of part.querySelectorAll("input[id], textarea[id]")) {
    if (field === focused || field.value !== field.defaultValue) document.getElementById(field.id)?.replaceWith(field);
  }
  fresh.querySelectorAll(".scroller").forEach((each, index) => (each.scrollLeft = scrolled[index] ?? 0));
  const link = focused?.getAttribute("href");
  (link ? fresh.querySelector(`[href="${CSS.escape(link)}"]`) : focused)?.focus({ preventScroll: true });
  count();
  dispatchEvent(new Event("replaced"));
}

export const parse = (html) => new DOMParser().parseFromString(html, "text/html");

async function follow() {
  const parts = () => [...document.querySelectorAll("[data-live], [data-stale-at]")];
  if (!document.hidden && parts().some(isDue)) {
    const [asked, wasWanted] = [parts(), isWanted];
    isWanted = false;
    const html = await fetch(location.href).then((response) => (response.ok ? response.text() : "")).catch(() => "");
    const page = parse(html);
    isWanted ||= wasWanted && !html;
    for (const part of asked) {
      fetchedAt[part.id] = performance.now();
      const fresh = page.getElementById(part.id);
      if (fresh && part.isConnected) replace(part, fresh); // a socket may have sent a newer one meanwhile
      else if (html) part.removeAttribute("data-stale-at");
    }
  }
  setTimeout(follow, 250);
}

follow();
