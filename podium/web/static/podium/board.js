// Keeps the board live.

import { count } from "./countdown.js";
import { listen } from "./socket.js";

const board = document.querySelector("#board");
const connection = document.querySelector("#connection");

function rows() {
  return new Map([...board.querySelectorAll("[data-row]")].map((row) => [row.dataset.row, row]));
}

function show(html) {
  const known = rows();
  const focused = document.activeElement.closest("[data-row]")?.dataset.row;
  const scrolled = [...board.querySelectorAll(".scroller")].map((table) => table.scrollLeft);
  board.innerHTML = html;
  board.querySelectorAll(".scroller").forEach((table, index) => (table.scrollLeft = scrolled[index] ?? 0));
  for (const [key, row] of rows()) {
    row.classList.toggle("fresh", !known.has(key));
    if (key === focused) row.querySelector("a")?.focus({ preventScroll: true });
  }
}

listen(
  board.dataset.socket,
  (message) => {
    show(message.html);
    count();
    Object.assign(connection, { textContent: "Live", className: "badge open" });
    board.dispatchEvent(new CustomEvent("update", { detail: message }));
  },
  () => Object.assign(connection, { textContent: "Reconnecting", className: "badge queued" }),
);

// A board that was not asked for one phase goes on to the next by itself.
const { follows } = board.dataset;
const watch = setInterval(() => {
  if (!follows || document.querySelector("#phase").dataset.current === follows) return;
  clearInterval(watch);
  location.reload();
}, 1000);
