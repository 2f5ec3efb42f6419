// Plays the pictures that the environment drew of a replay's first episode.

const PARTS = `
  <canvas role="img" aria-label="The environment's picture of the game"></canvas>
  <div></div>
  <ol class="legend" aria-label="Returns"></ol>`;
const LEGEND = `<li><b></b><bdi></bdi><span class="muted"></span><span class="number"></span></li>`;
const MIN_STEPS_A_SECOND = 2;

async function parse(bytes) {
  let stream = new Blob([bytes]).stream();
  if (new Uint8Array(bytes)[0] === 0x1f) stream = stream.pipeThrough(new DecompressionStream("gzip"));
  const replay = await new Response(stream).json().catch(() => null);
  if (replay?.format !== "podium-environment-replay" || replay.version !== 1) {
    throw new Error("It is not an environment's replay of version 1.");
  }
  if (!replay.frames.length) throw new Error("It has the actions, but no pictures. You can still download it.");
  return replay;
}

const decoded = ({ picture }) => createImageBitmap(new Blob([Uint8Array.from(atob(picture), (each) => each.charCodeAt())]));

export async function mount(element, bytes, { names, colours = [], playback }) {
  const { frames, agents, episodes, steps_a_second: speed } = await parse(bytes);
  const pictures = await Promise.all(frames.map(decoded));
  Object.assign(element, { className: "viewer", innerHTML: PARTS });
  const [canvas, controls, legend] = element.children;
  Object.assign(canvas, { width: pictures[0].width, height: pictures[0].height });
  legend.innerHTML = LEGEND.repeat(agents.length);
  const end = frames.at(-1).step;

  function show(time) {
    const index = frames.findLastIndex((frame) => frame.step <= time);
    canvas.getContext("2d").drawImage(pictures[index], 0, 0, canvas.width, canvas.height);
    frames[index].returns.forEach((value, seat) => {
      const [mark, name, agent, total] = legend.children[seat].children;
      legend.children[seat].style.setProperty("--tone", colours[seat] ?? "#4f43d0");
      mark.textContent = seat + 1;
      name.textContent = names[seat] ?? `Seat ${seat + 1}`;
      agent.textContent = agents.length > 1 ? agents[seat] : "";
      total.textContent = Number(value.toFixed(2));
    });
    return `Step ${frames[index].step} of ${end}${episodes.length > 1 ? `, in the first of ${episodes.length} episodes` : ""}`;
  }
  playback(controls, { end, ticksASecond: Math.max(speed, MIN_STEPS_A_SECOND), draw: show });
}
