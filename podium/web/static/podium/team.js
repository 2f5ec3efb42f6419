// Shows the team's own verdicts as the server pushes them.

import { parse, refresh, replace } from "./follow.js";
import { listen } from "./socket.js";

listen(document.querySelector("[data-team-socket]").dataset.teamSocket, (parts) => {
  if (!document.querySelector("#gate")) return refresh(); // a submission's page shows more than the socket sends
  for (const [id, html] of Object.entries(parts)) {
    const part = document.getElementById(id);
    if (part) replace(part, parse(html).getElementById(id));
  }
});

// A refusal such as a cooldown ends with its cause. The team still needs to know that its file was not taken.
addEventListener("replaced", () => {
  const [refusal, gate] = ["#not-taken[data-obstacle]", "#gate"].map((selector) => document.querySelector(selector));
  if (!refusal || refusal.dataset.obstacle === gate.dataset.obstacle) return;
  refusal.className = "notice";
  refusal.textContent = `${gate.dataset.obstacle ? "" : "You can submit now. "}Your last file was not submitted, so choose it again.`;
});

// "Build on this" leads here, and the entry is downloaded once.
if (location.hash === "#build") {
  history.replaceState(null, "", location.pathname);
  document.querySelector("#parent [download]")?.click();
}
