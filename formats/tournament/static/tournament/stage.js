// Fetches a stage again whenever its board changes. On the projector, scales the stage to fill the screen.
import { refresh } from "../podium/follow.js";
import { listen } from "../podium/socket.js";

const MAX_ZOOM = 1.8;
const wall = document.querySelector(".wall");
const stage = () => document.querySelector("#stage");
const { socket } = stage().dataset;

function fit() {
  if (!wall) return;
  stage().style.zoom = 1;
  const { width, height } = stage().getBoundingClientRect();
  stage().style.zoom = Math.min(MAX_ZOOM, (0.96 * wall.clientWidth) / width, (0.94 * wall.clientHeight) / height);
}

listen(socket, refresh, () => {});
addEventListener("replaced", () => (stage().dataset.socket === socket ? fit() : location.reload())); // the next stage
addEventListener("resize", fit);
document.fonts.ready.then(fit);
