// Hands replays to their challenges' viewers, side by side and on one clock.

import { Playback } from "./playback.js";

const made = (tag, properties) => Object.assign(document.createElement(tag), properties);

async function bytesOf({ file, path }) {
  const source = file ?? (await fetch(path));
  if (source.ok === false) throw new Error("It could not be fetched.");
  return source.arrayBuffer();
}

// Each viewer refuses the files that are not its own.
async function mounted(view, replay, playback) {
  const bytes = await bytesOf(replay);
  const refusals = [];
  for (const viewer of replay.viewers) {
    try {
      const { mount } = await import(viewer);
      return await mount(view, bytes, { names: replay.names ?? [], colours: replay.colours ?? [], playback });
    } catch (error) {
      refusals.push(error.message);
    }
  }
  throw new Error(refusals.join(" "));
}

// A replay has `viewers`, a `path` or a `file`, and may have a `title`, a `note`, and the `names` and `colours` of its seats.
export async function show(stage, replays, { followsLink = true, onEnd } = {}) {
  const [sides, controls] = [made("div", { className: "replays" }), made("div")];
  const playback = new Playback(controls, { onEnd });
  stage.replaceChildren(sides, controls);
  for (const replay of replays) {
    const [side, view] = [made("figure"), made("div")];
    if (replay.title && (replays.length > 1 || onEnd)) side.append(made("figcaption", { textContent: replay.title, dir: "auto" }));
    if (replay.note) side.append(made("p", { className: "replay-note", textContent: replay.note }));
    sides.appendChild(side).append(view);
    await mounted(view, replay, playback.add).catch(({ message }) => {
      view.replaceWith(made("p", { className: "notice error", textContent: `This replay cannot be played. ${message}` }));
    });
  }
  playback.start(followsLink);
}
