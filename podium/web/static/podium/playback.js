// One clock, and one set of controls, for the replays on a page.

const CONTROLS = `
  <button type="button"></button>
  <input type="range" min="0" max="0" value="0" aria-label="Tick">
  <select aria-label="Speed">
    ${[0.25, 0.5, 1, 2, 4, 8].map((speed) => `<option value="${speed}"${speed === 1 ? " selected" : ""}>${speed}×</option>`).join("")}
  </select>
  <div class="options"><a href="#">Link to this tick</a></div>`;

export class Playback {
  #tracks = [];
  #options = {};
  #time = 0;
  #isPlaying;

  // With `onEnd` it plays unattended: it shows no controls, and starts again unless `onEnd` replaces it.
  constructor(element, { onEnd } = {}) {
    Object.assign(element, { className: "controls", innerHTML: CONTROLS, hidden: true });
    [this.button, this.slider, this.speed, this.extras] = element.children;
    Object.assign(this, { element, onEnd, link: element.querySelector("a") });
    this.button.onclick = () => this.#go(this.#time >= this.#end ? 0 : Math.floor(this.#time), !this.#isPlaying);
    this.slider.oninput = () => this.#go(this.slider.valueAsNumber, false);
    this.link.onclick = () => {
      this.#go(Math.floor(this.#time), false);
      navigator.clipboard?.writeText(this.link.href).then(() => (this.link.textContent = "Link copied"), () => {});
    };
  }

  // What a viewer gets as `playback`. `draw(time, options)` gets a tick with its fraction, and returns a caption.
  // An option is {label}, a checkbox, or {label, choices}. The result sets one, as after a click on the picture.
  add = (element, track) => {
    const caption = Object.assign(document.createElement("output"), { ariaLive: "off" });
    element.replaceChildren(caption);
    track.draw(0, {}); // a file that cannot be drawn fails here, and not in every frame
    this.#tracks.push({ ...track, caption });
    for (const [name, option] of Object.entries(track.options ?? {})) this.#options[name] ??= this.#control(option);
    return (name, value) => {
      this.#set(name, value);
      this.#show();
    };
  };

  // At the tick that the address names, if `followsLink`.
  start(followsLink) {
    if (!this.#tracks.length) return;
    this.element.hidden = Boolean(this.onEnd);
    this.slider.max = this.#end;
    this.#go(0, Boolean(this.onEnd) || !matchMedia("(prefers-reduced-motion: reduce)").matches);
    const ended = new AbortController();
    if (followsLink) this.#followLink();
    addEventListener("hashchange", () => this.#followLink(), ended);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#show(), ended);
    let last = null;
    const advance = (now) => {
      if (!this.element.isConnected) return ended.abort();
      if (this.#isPlaying) this.#advance(Math.min((now - (last ?? now)) / 1000, 0.25)); // a hidden tab gets no frames
      last = now;
      requestAnimationFrame(advance);
    };
    requestAnimationFrame(advance);
  }

  get #end() {
    return Math.max(...this.#tracks.map((track) => track.end));
  }

  #advance(seconds) {
    const time = this.#time + seconds * this.#tracks[0].ticksASecond * this.speed.value;
    const isOver = time >= this.#end;
    this.#go(isOver && this.onEnd ? 0 : time, !isOver || Boolean(this.onEnd));
    if (isOver) this.onEnd?.();
  }

  #go(time, isPlaying) {
    this.#time = Math.max(0, Math.min(time, this.#end));
    this.#isPlaying = isPlaying;
    this.#show();
  }

  #show() {
    const tick = Math.floor(this.#time);
    const values = Object.entries(this.#options).map(([name, control]) => [name, control.checked ?? control.value]);
    for (const { caption, draw, end } of this.#tracks) {
      caption.textContent = draw(Math.min(this.#time, end), Object.fromEntries(values));
    }
    this.slider.value = tick;
    this.button.textContent = this.#isPlaying ? "Pause" : "Play";
    const hash = `#${new URLSearchParams([["tick", tick], ...values.filter(([, value]) => value)])}`;
    if (hash !== this.link.hash) Object.assign(this.link, { href: hash, textContent: "Link to this tick" });
  }

  #followLink() {
    const asked = new URLSearchParams(location.hash.slice(1));
    if (!asked.has("tick")) return;
    for (const name of Object.keys(this.#options)) this.#set(name, asked.get(name) ?? "");
    this.#go(parseInt(asked.get("tick")) || 0, false);
    this.element.parentElement.scrollIntoView({ block: "nearest" });
  }

  #set(name, value) {
    const control = this.#options[name];
    control[control.type === "checkbox" ? "checked" : "value"] = value;
  }

  #control({ label, choices }) {
    const control = document.createElement(choices ? "select" : "input");
    const labelled = document.createElement("label");
    if (choices) control.append(new Option("None", ""), ...choices.map((choice) => new Option(choice)));
    else control.type = "checkbox";
    labelled.append(...(choices ? [label, control] : [control, label]));
    control.onchange = () => this.#show();
    this.link.before(labelled);
    return control;
  }
}
