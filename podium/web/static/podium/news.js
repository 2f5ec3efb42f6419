// Shows the competition's state, announcements and answers as they change. Every page of a competition has it.

import { parse, refresh, replace } from "./follow.js";
import { listen } from "./socket.js";

const isPinned = new URLSearchParams(location.search).has("phase");

function showPhase(phases, current) {
  const old = document.querySelector("#phase");
  const follows = !isPinned && old.dataset.phase === old.dataset.current;
  const fresh = parse(phases[follows ? current : old.dataset.phase] ?? phases[current]).querySelector("#phase");
  if (["phase", "state", "staleAt"].some((name) => fresh.dataset[name] !== old.dataset[name])) refresh();
  replace(old, fresh);
}

listen(document.querySelector("#news").dataset.socket, ({ phases, current, ...parts }) => {
  showPhase(phases, current);
  for (const [id, html] of Object.entries(parts)) {
    const part = document.getElementById(id);
    if (part && part.innerHTML.trim() !== html.trim()) part.innerHTML = html;
  }
});
