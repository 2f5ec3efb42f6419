// Plays a territory replay. `step` repeats the rules of engine.py, and takes the spawns from the file.

const HEADINGS = [[0, -1], [1, 0], [0, 1], [-1, 0]];
const TURNS = { S: 0, L: 3, R: 1 };
const [FREE, WALL] = [-1, -2];
const HOME_RADIUS = 2;
const MARKS = "ABCDEFGH";
const COLOURS = ["#2a6fdb", "#d9590b", "#14875a", "#c92f8b", "#9a7400", "#7a45d1", "#0e8696", "#c22e2e"];
const TICKS_A_SECOND = 15;
const PIXELS = 1200;

const CONTROLS = `
  <canvas role="img" aria-label="The arena, with each bot's land and trail"></canvas>
  <div></div>
  <ol class="legend" aria-label="Coverage"></ol>`;
const LEGEND = `<li><b></b><bdi></bdi><i></i><span class="number"></span></li>`;

async function parse(bytes) {
  const [first, second] = new Uint8Array(bytes);
  let stream = new Blob([bytes]).stream();
  if (first === 0x1f && second === 0x8b) stream = stream.pipeThrough(new DecompressionStream("gzip"));
  const [head, ...lines] = await new Response(stream)
    .text()
    .then((text) => text.trim().split("\n").map((line) => JSON.parse(line)))
    .catch(() => []);
  if (head?.format !== "podium-territory-replay" || head.version !== 1) {
    throw new Error("It is not a territory replay of version 1.");
  }
  const frames = [start(head)];
  for (const line of lines) if (line.moves) frames.push(step(frames.at(-1), line, head.size));
  return { ...head, frames, cells: frames[0].land.filter((owner) => owner !== WALL).length };
}

function start({ size, seats, spawns }) {
  const centre = (size - 1) / 2;
  const isOpen = (cell) => Math.hypot((cell % size) - centre, Math.floor(cell / size) - centre) < centre - 0.5;
  const land = new Int8Array(size * size).map((_, cell) => (isOpen(cell) ? FREE : WALL));
  return settle({ land, trails: new Int8Array(size * size).fill(FREE), bots: Array(seats).fill(null) }, spawns, size);
}

function step(before, { moves, spawns = [] }, size) {
  const bots = before.bots.map((bot, seat) => {
    if (!bot) return null;
    const heading = (bot.heading + TURNS[moves[seat]]) % 4;
    return { seat, heading, x: bot.x + HEADINGS[heading][0], y: bot.y + HEADINGS[heading][1] };
  });
  const frame = { land: before.land.slice(), trails: before.trails.slice(), bots };
  const { land, trails } = frame;
  const at = (bot) => bot.y * size + bot.x;
  const living = bots.filter(Boolean);
  const hasCrashed = (bot) =>
    land[at(bot)] === WALL ||
    living.some((other) => trails[at(other)] === bot.seat) ||
    (land[at(bot)] !== bot.seat && living.some((other) => other !== bot && at(other) === at(bot)));
  for (const bot of living.filter(hasCrashed)) kill(frame, bot.seat);

  const claims = new Map();
  for (const bot of bots.filter(Boolean)) {
    if (land[at(bot)] !== bot.seat) trails[at(bot)] = bot.seat;
    else if (trails.includes(bot.seat)) {
      for (const cell of enclosed(frame, bot.seat, size)) claims.set(cell, claims.has(cell) ? null : bot.seat);
      release(trails, bot.seat);
    }
  }
  for (const [cell, seat] of claims) land[cell] = seat ?? land[cell];
  return settle(frame, spawns, size);
}

function enclosed({ land, trails }, seat, size) {
  const outside = new Set([0]);
  for (const cell of outside) {
    for (const next of [cell - 1, cell + 1, cell - size, cell + size]) {
      if (next in land && land[next] !== seat && trails[next] !== seat) outside.add(next);
    }
  }
  return [...land.keys()].filter((cell) => !outside.has(cell) && land[cell] !== seat);
}

function settle(frame, spawns, size) {
  for (const [seat, x, y, heading] of spawns) {
    frame.bots[seat] = { seat, x, y, heading };
    for (let row = y - HOME_RADIUS; row <= y + HOME_RADIUS; row++) {
      frame.land.fill(seat, row * size + x - HOME_RADIUS, row * size + x + HOME_RADIUS + 1);
    }
  }
  frame.owned = frame.bots.map(() => 0);
  for (const owner of frame.land) if (owner >= 0) frame.owned[owner]++;
  frame.owned.forEach((count, seat) => count || kill(frame, seat));
  return frame;
}

function kill(frame, seat) {
  if (!frame.bots[seat]) return;
  frame.bots[seat] = null;
  release(frame.land, seat);
  release(frame.trails, seat);
}

function release(grid, seat) {
  grid.forEach((owner, cell) => owner === seat && (grid[cell] = FREE));
}

function draw(canvas, { size, frames }, time, colours) {
  const pen = canvas.getContext("2d");
  const [now, next = now] = frames.slice(Math.floor(time), Math.floor(time) + 2);
  const scale = canvas.width / size;
  const square = (cell, side) => pen.fillRect((cell % size) + (1 - side) / 2, Math.floor(cell / size) + (1 - side) / 2, side, side);
  pen.setTransform(scale, 0, 0, scale, 0, 0);
  pen.clearRect(0, 0, size, size);
  pen.fillStyle = getComputedStyle(canvas).getPropertyValue("--sunken");
  now.land.forEach((owner, cell) => owner !== WALL && square(cell, 1));
  for (const [grid, side, alpha] of [[now.land, 1, 0.55], [now.trails, 0.55, 1]]) {
    pen.globalAlpha = alpha;
    grid.forEach((owner, cell) => {
      if (owner < 0) return;
      pen.fillStyle = colours[owner];
      square(cell, side);
    });
  }
  Object.assign(pen, { font: "bold 1.5px system-ui", textAlign: "center", lineWidth: 0.2, strokeStyle: "#fff" });
  for (const bot of now.bots.filter(Boolean)) {
    const to = next.bots[bot.seat] ?? bot;
    const [x, y] = ["x", "y"].map((axis) => bot[axis] + 0.5 + (to[axis] - bot[axis]) * (time % 1));
    pen.beginPath();
    pen.arc(x, y, 1.1, 0, 2 * Math.PI);
    pen.fillStyle = colours[bot.seat];
    pen.fill();
    pen.stroke();
    pen.fillStyle = "#fff";
    pen.fillText(MARKS[bot.seat], x, y + 0.53);
  }
}

export async function mount(element, bytes, { names, colours: given = [], playback }) {
  const replay = await parse(bytes);
  const colours = COLOURS.map((colour, seat) => given[seat] ?? colour);
  Object.assign(element, { className: "viewer", innerHTML: CONTROLS });
  const [canvas, controls, legend] = element.children;
  canvas.width = canvas.height = Math.ceil(PIXELS / replay.size) * replay.size;
  legend.innerHTML = LEGEND.repeat(replay.seats);
  const most = Math.max(...replay.frames.flatMap((frame) => frame.owned));
  const end = replay.frames.length - 1;

  function show(time) {
    draw(canvas, replay, time, colours);
    replay.frames[Math.floor(time)].owned.forEach((owned, seat) => {
      const [mark, name, bar, share] = legend.children[seat].children;
      legend.children[seat].style.setProperty("--tone", colours[seat]);
      mark.textContent = MARKS[seat];
      name.textContent = names[seat] ?? `Seat ${seat + 1}`;
      bar.style.width = `${(100 * owned) / most}%`;
      share.textContent = `${((100 * owned) / replay.cells).toFixed(2)}%`;
    });
    return `Tick ${Math.floor(time)} of ${end}`;
  }
  playback(controls, { end, ticksASecond: TICKS_A_SECOND, draw: show });
}
