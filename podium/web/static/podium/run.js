// Waits for an unfinished match or record, and plays the replays that a page names.

import { show } from "./replays.js";

const follow = document.querySelector("#status")?.dataset.follow;
const stage = document.querySelector("#replay");

async function reloadOnVerdict() {
  const { status = "queued" } = await fetch(follow).then((response) => response.json()).catch(() => ({}));
  if (!["queued", "running"].includes(status)) location.reload();
  else setTimeout(reloadOnVerdict, 1000);
}

if (follow) reloadOnVerdict();
if (stage) {
  const replays = JSON.parse(document.querySelector("#replays").textContent);
  show(stage, replays);
  document.querySelector("#replay-file")?.addEventListener("change", ({ target }) => {
    const [file] = target.files;
    const local = { file, title: file?.name, viewers: replays[0].viewers };
    if (file) show(stage, [replays.at(-1), local], { followsLink: false });
    target.value = ""; // so that the same file can be chosen again, once it has changed
  });
}
