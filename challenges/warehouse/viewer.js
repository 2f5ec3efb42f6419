// Plays a warehouse replay: the server's compact form, or the long one from `warehouse.eval_runner`.

const MOVES = { U: [0, -1], D: [0, 1], L: [-1, 0], R: [1, 0] };
const TICKS_A_SECOND = 10;
const CELL = 26;
const ZOOM = 2.6; // on a robot that is followed
const TRAIL_TICKS = 30;
const HEAT = "#e5383b";
const TOKENS = { floor: "--page", shelf: "--line", base: "--muted", empty: "--accent", loaded: "--gold", ink: "--text" };

const CONTROLS = `
  <canvas role="img" aria-label="The warehouse floor with its shelves and robots"></canvas>
  <div></div>
  <p class="muted note"></p>`;
const KEY = "A ring is an empty robot, and a square carries an item. Dots mark the wanted shelves. Click a robot to follow it.";
const HEAT_KEY = "The redder a cell, the longer robots stood still on it over the whole run, on a logarithmic scale.";

async function parse(bytes) {
  const [first, second] = new Uint8Array(bytes);
  let stream = new Blob([bytes]).stream();
  if (first === 0x1f && second === 0x8b) stream = stream.pipeThrough(new DecompressionStream("gzip"));
  const file = await new Response(stream).json().catch(() => null);
  if (file?.format === "podium-warehouse-replay" && file.version === 1) {
    return { grid: file.grid, frames: expand(file) };
  }
  if (file?.schema_version === 1 && file.frames) {
    return { grid: file.layout.grid, frames: file.frames.map((frame) => frame.robots) };
  }
  throw new Error("It is not a warehouse replay of version 1.");
}

function expand({ starts, actions, targets }) {
  const frames = [starts.map((pos, id) => ({ pos, carrying: false, deliveries: 0, target: targets[id][0] }))];
  for (let tick = 0; tick < actions[0].length; tick++) {
    const next = frames[tick].map(({ pos: [x, y], carrying, deliveries }, id) => {
      const letter = actions[id][tick];
      const [dx, dy] = MOVES[letter] ?? [0, 0];
      if (letter === "+" || letter === "-") carrying = letter === "+";
      if (letter === "-") deliveries++;
      return { pos: [x + dx, y + dy], carrying, deliveries, target: targets[id][deliveries] };
    });
    frames.push(next);
  }
  return frames;
}

// For each cell, the ticks that a robot spent on it without moving, picking up or dropping.
function congestion({ grid, frames }) {
  const waits = grid.map((row) => Array(row.length).fill(0));
  for (let tick = 1; tick < frames.length; tick++) {
    frames[tick].forEach(({ pos: [x, y], carrying }, id) => {
      const before = frames[tick - 1][id];
      if (before.pos[0] === x && before.pos[1] === y && before.carrying === carrying) waits[y][x]++;
    });
  }
  return waits;
}

function robotsAt({ frames }, time) {
  const tick = Math.floor(time);
  const next = frames[tick + 1] ?? frames[tick];
  return frames[tick].map((robot, id) => ({
    ...robot,
    pos: robot.pos.map((from, axis) => from + (next[id].pos[axis] - from) * (time - tick)),
  }));
}

// The part of the floor that is shown, in cells.
function cameraOn(robot, size) {
  const span = robot ? size / ZOOM : size;
  const [left, top] = (robot?.pos ?? [0, 0]).map((at) => Math.max(0, Math.min(size - span, at + 0.5 - span / 2)));
  return { left, top, span };
}

function square(pen, x, y, size, colour) {
  pen.fillStyle = colour;
  pen.fillRect(x + (1 - size) / 2, y + (1 - size) / 2, size, size);
}

function circle(pen, [x, y], radius) {
  pen.beginPath();
  pen.arc(x + 0.5, y + 0.5, radius, 0, 2 * Math.PI);
}

function path(pen, cells, dashes = []) {
  pen.beginPath();
  for (const [x, y] of cells) pen.lineTo(x + 0.5, y + 0.5);
  pen.setLineDash(dashes);
  pen.stroke();
  pen.setLineDash([]);
}

function drawFloor(pen, colours, { grid }) {
  pen.fillStyle = colours.floor;
  pen.fillRect(0, 0, grid[0].length, grid.length);
  grid.forEach((row, y) =>
    [...row].forEach((mark, x) => {
      if (mark !== ".") square(pen, x, y, ...(mark === "#" ? [0.92, colours.shelf] : [0.6, colours.base]));
    }),
  );
}

// The scale is the same for every replay of one length, so that two can be compared.
function drawHeat(pen, { waits, frames }) {
  waits.forEach((row, y) =>
    row.forEach((ticks, x) => {
      pen.globalAlpha = Math.min(1, Math.log1p(ticks) / Math.log1p(frames.length / 5));
      if (ticks) square(pen, x, y, 1, HEAT);
    }),
  );
  pen.globalAlpha = 1;
}

function drawRobot(pen, colours, { pos, carrying, target }) {
  if (carrying) return square(pen, ...pos, 0.76, colours.loaded);
  Object.assign(pen, { lineWidth: 0.18, strokeStyle: colours.empty, fillStyle: colours.empty });
  circle(pen, pos, 0.3);
  pen.stroke();
  circle(pen, target, 0.14);
  pen.fill();
}

function drawFollowed(pen, colours, { frames }, tick, id, robot) {
  const goal = robot.carrying ? frames[0][id].pos : robot.target;
  const trail = frames.slice(Math.max(0, tick - TRAIL_TICKS), tick + 1).map((robots) => robots[id].pos);
  Object.assign(pen, { lineWidth: 0.2, lineJoin: "round", strokeStyle: colours.empty });
  path(pen, [...trail, robot.pos]);
  Object.assign(pen, { lineWidth: 0.08, strokeStyle: colours.ink });
  path(pen, [robot.pos, goal], [0.2, 0.25]);
  pen.strokeRect(...goal, 1, 1);
  circle(pen, robot.pos, 0.7);
  pen.stroke();
  drawRobot(pen, colours, robot);
}

export async function mount(element, bytes, { playback }) {
  const replay = await parse(bytes);
  const [end, size] = [replay.frames.length - 1, replay.grid.length];
  replay.waits = congestion(replay);
  Object.assign(element, { className: "viewer", innerHTML: CONTROLS });
  const [canvas, caption, key] = element.children;
  canvas.width = canvas.height = size * CELL;
  const pen = canvas.getContext("2d");
  let robots, camera;

  function draw(time, { robot: id, heat }) {
    const style = getComputedStyle(canvas);
    const colours = Object.fromEntries(Object.entries(TOKENS).map(([name, token]) => [name, style.getPropertyValue(token)]));
    robots = robotsAt(replay, time);
    const [tick, followed] = [Math.floor(time), robots[id]];
    camera = cameraOn(followed, size);
    const scale = canvas.width / camera.span;
    pen.setTransform(scale, 0, 0, scale, -camera.left * scale, -camera.top * scale);
    drawFloor(pen, colours, replay);
    if (heat) drawHeat(pen, replay);
    pen.globalAlpha = followed || heat ? 0.45 : 1;
    for (const robot of robots) drawRobot(pen, colours, robot);
    pen.globalAlpha = 1;
    if (followed) drawFollowed(pen, colours, replay, tick, id, followed);
    key.textContent = heat ? HEAT_KEY : KEY;
    const parts = [`Tick ${tick} of ${end}`, `${robots.reduce((sum, robot) => sum + robot.deliveries, 0)} delivered`];
    if (heat) parts.push(`${replay.waits.flat().reduce((sum, ticks) => sum + ticks).toLocaleString("en")} waits in all`);
    if (followed) parts.push(`robot ${id} is ${followed.carrying ? "carrying" : "fetching"} item ${followed.deliveries + 1}`);
    return parts.join(" · ");
  }

  const options = { robot: { label: "Follow robot", choices: [...replay.frames[0].keys()] }, heat: { label: "Congestion" } };
  const choose = playback(caption, { end, ticksASecond: TICKS_A_SECOND, draw, options });
  canvas.onclick = ({ offsetX, offsetY }) => {
    const cells = camera.span / canvas.clientWidth;
    const [x, y] = [camera.left + offsetX * cells - 0.5, camera.top + offsetY * cells - 0.5];
    const distances = robots.map(({ pos }) => Math.hypot(pos[0] - x, pos[1] - y));
    const nearest = Math.min(...distances);
    choose("robot", nearest < 1.5 ? distances.indexOf(nearest) : "");
  };
}
