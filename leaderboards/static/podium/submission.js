// Waits for an unfinished submission's verdict, and hands a replay to its challenge's viewer.

const follow = document.querySelector("#status").dataset.follow;
const stage = document.querySelector("#replay");

async function reloadOnVerdict() {
  const submission = await fetch(follow).then((response) => response.json(), () => ({}));
  if (submission.finished_at) location.reload();
  else setTimeout(reloadOnVerdict, 1000);
}

async function play(file) {
  const view = document.createElement("div");
  try {
    const { mount } = await import(stage.dataset.viewer);
    const bytes = await (await file).arrayBuffer();
    stage.replaceChildren(view);
    await mount(view, bytes);
  } catch (error) {
    Object.assign(view, { className: "notice error", textContent: `This replay cannot be played. ${error.message}` });
    stage.replaceChildren(view);
  }
}

if (follow) reloadOnVerdict();
if (stage) {
  play(fetch(stage.dataset.replay));
  document.querySelector("#replay-file").onchange = ({ target }) => target.files[0] && play(target.files[0]);
}
