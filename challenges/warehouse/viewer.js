// Plays a warehouse replay: the server's compact form, or the long one from `warehouse.eval_runner`.

const MOVES = { U: [0, -1], D: [0, 1], L: [-1, 0], R: [1, 0] };
const TICKS_A_SECOND = 10;
const CELL = 26;

const CONTROLS = `
  <canvas role="img" aria-label="The warehouse floor with its shelves and robots"></canvas>
  <div class="controls">
    <button type="button"></button>
    <input type="range" min="0" value="0" aria-label="Tick">
    <select aria-label="Speed">
      <option value="0.25">¼×</option><option value="1" selected>1×</option><option value="4">4×</option>
    </select>
  </div>
  <p><output aria-live="off"></output></p>
  <p class="muted">A ring is an empty robot, and a filled square carries an item. Dots mark the wanted shelves.</p>`;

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

function draw(canvas, { grid, frames }, time) {
  const pen = canvas.getContext("2d");
  const style = getComputedStyle(canvas);
  const [floor, shelf, base, empty, loaded] = ["--page", "--line", "--muted", "--accent", "--gold"].map((token) =>
    style.getPropertyValue(token),
  );
  const square = (x, y, size, colour) => {
    pen.fillStyle = colour;
    pen.fillRect(x + (1 - size) / 2, y + (1 - size) / 2, size, size);
  };
  const circle = (x, y, radius) => {
    pen.beginPath();
    pen.arc(x + 0.5, y + 0.5, radius, 0, 2 * Math.PI);
  };
  pen.setTransform(CELL, 0, 0, CELL, 0, 0);
  pen.fillStyle = floor;
  pen.fillRect(0, 0, grid[0].length, grid.length);
  grid.forEach((row, y) =>
    [...row].forEach((mark, x) => mark !== "." && square(x, y, mark === "#" ? 0.92 : 0.6, mark === "#" ? shelf : base)),
  );

  const tick = Math.floor(time);
  const next = frames[tick + 1] ?? frames[tick];
  Object.assign(pen, { lineWidth: 0.18, strokeStyle: empty });
  frames[tick].forEach((robot, id) => {
    const [x, y] = robot.pos.map((from, axis) => from + (next[id].pos[axis] - from) * (time - tick));
    if (robot.carrying) return square(x, y, 0.76, loaded);
    circle(x, y, 0.3);
    pen.stroke();
    pen.fillStyle = empty;
    circle(...robot.target, 0.14);
    pen.fill();
  });
}

export async function mount(element, bytes) {
  const replay = await parse(bytes);
  const end = replay.frames.length - 1;
  Object.assign(element, { className: "viewer", innerHTML: CONTROLS });
  const [canvas, button, slider, speed, output] = element.querySelectorAll("canvas, button, input, select, output");
  Object.assign(canvas, { width: replay.grid[0].length * CELL, height: replay.grid.length * CELL });
  slider.max = end;

  let time = 0;
  let playing = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  let last = null;

  function show() {
    const tick = Math.floor(time);
    const deliveries = replay.frames[tick].reduce((sum, robot) => sum + robot.deliveries, 0);
    draw(canvas, replay, time);
    slider.value = tick;
    output.textContent = `Tick ${tick} of ${end} · ${deliveries} delivered`;
    button.textContent = playing ? "Pause" : "Play";
  }

  function advance(now) {
    if (playing) {
      const seconds = Math.min((now - (last ?? now)) / 1000, 0.25); // a hidden tab gets no frames
      time = Math.min(end, time + seconds * TICKS_A_SECOND * speed.value);
      playing = time < end;
      show();
    }
    last = now;
    if (element.isConnected) requestAnimationFrame(advance);
  }

  button.onclick = () => {
    playing = !playing;
    time = time >= end ? 0 : Math.floor(time);
    show();
  };
  slider.oninput = () => {
    [playing, time] = [false, slider.valueAsNumber];
    show();
  };
  show();
  requestAnimationFrame(advance);
}
