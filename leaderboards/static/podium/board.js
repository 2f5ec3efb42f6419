// Keeps the board live. Every message holds the whole board, so reconnecting is all the catching up there is.

const board = document.querySelector("#board");
const connection = document.querySelector("#connection");
const LONGEST_PAUSE_MS = 8000;

function rows() {
  return [...board.querySelectorAll("[data-row]")];
}

function show(html) {
  const known = new Set(rows().map((row) => row.dataset.row));
  const focused = document.activeElement.closest("[data-row]")?.dataset.row;
  const scrolled = [...board.querySelectorAll(".scroller")].map((table) => table.scrollLeft);
  board.innerHTML = html;
  board.querySelectorAll(".scroller").forEach((table, index) => (table.scrollLeft = scrolled[index] ?? 0));
  for (const row of rows()) {
    row.classList.toggle("fresh", !known.has(row.dataset.row));
    if (row.dataset.row === focused) row.querySelector("a").focus({ preventScroll: true });
  }
}

function connect(pause = 500) {
  const address = new URL(board.dataset.socket, location.href);
  address.protocol = address.protocol.replace("http", "ws");
  const socket = new WebSocket(address);
  socket.onmessage = ({ data }) => {
    pause = 500;
    show(JSON.parse(data).html);
    Object.assign(connection, { textContent: "Live", className: "badge open" });
  };
  socket.onclose = () => {
    Object.assign(connection, { textContent: "Reconnecting", className: "badge queued" });
    // At random moments, so that a whole room does not come back at once.
    setTimeout(() => connect(Math.min(pause * 2, LONGEST_PAUSE_MS)), pause * (0.5 + Math.random()));
  };
}

connect();
