// Shows the organizer's announcements and answers as they are made. Every page of a competition has it.

import "./follow.js";
import { listen } from "./socket.js";

listen(document.querySelector("#news").dataset.socket, (parts) => {
  for (const [id, html] of Object.entries(parts)) {
    const part = document.getElementById(id);
    if (part && part.innerHTML.trim() !== html.trim()) part.innerHTML = html;
  }
});
