// A socket that comes back by itself. Each message holds the whole state, so there is nothing to catch up on.

const LONGEST_PAUSE_MS = 8000;

export function listen(path, onMessage, onLoss = () => {}, pause = 500) {
  const address = new URL(path, location.href);
  address.protocol = address.protocol.replace("http", "ws");
  const socket = new WebSocket(address);
  socket.onmessage = ({ data }) => {
    pause = 500;
    onMessage(JSON.parse(data));
  };
  socket.onclose = () => {
    onLoss();
    // At random moments, so that a whole room does not come back at once.
    setTimeout(() => listen(path, onMessage, onLoss, Math.min(pause * 2, LONGEST_PAUSE_MS)), pause * (0.5 + Math.random()));
  };
}
