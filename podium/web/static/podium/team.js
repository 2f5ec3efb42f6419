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

// A refusal such as a cooldown goes away with its cause.
function clearRefusal() {
  const refusal = document.querySelector("#not-taken[data-obstacle]");
  if (refusal?.dataset.obstacle !== document.querySelector("#gate")?.dataset.obstacle) refusal?.remove();
}
addEventListener("replaced", clearRefusal);

// "Build on this" leads here, and the entry is downloaded once.
if (location.hash === "#build") {
  history.replaceState(null, "", location.pathname);
  document.querySelector("#parent [download]")?.click();
}
