// Plays the replays that a page names, also those that appear later. Each stage follows the script with its replays.

import { show } from "./replays.js";

const replaysOf = (stage) => JSON.parse(stage.previousElementSibling.textContent);
const started = new WeakSet();

function start() {
  for (const stage of document.querySelectorAll(".replay-stage")) {
    if (!started.has(stage)) show(stage, replaysOf(stage));
    started.add(stage);
  }
}

addEventListener("change", ({ target }) => {
  if (target.id !== "replay-file" || !target.files.length) return;
  const [[file], stage] = [target.files, document.querySelector(".replay-stage")];
  const last = replaysOf(stage).at(-1);
  show(stage, [last, { file, title: file.name, viewers: last.viewers }], { followsLink: false });
  target.value = ""; // so that the same file can be chosen again, once it has changed
});
addEventListener("replaced", start);
start();
