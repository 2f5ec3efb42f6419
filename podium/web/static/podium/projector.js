// The projector's own doings: turning through the ranks, looping the replay, and cheering a new record.

import "./board.js";
import { show } from "./replays.js";

const PINNED_ROWS = 3;
const TURNING_ROWS = 7;
const TURN_MS = 10_000;
const CHEER_MS = 8000;

const board = document.querySelector("#board");
const stage = document.querySelector("#replay");
const cheer = document.querySelector("#cheer");
let turn = 0;
let playing, wanted, record, cheering;

function turnRows() {
  const rows = [...board.querySelectorAll(".ranks > table tbody tr")].slice(PINNED_ROWS);
  const first = (turn % Math.max(1, Math.ceil(rows.length / TURNING_ROWS))) * TURNING_ROWS;
  rows.forEach((row, index) => (row.hidden = index < first || index >= first + TURNING_ROWS));
  rows[first]?.classList.toggle("after-gap", first > 0);
  const groups = [...board.querySelectorAll(".group")];
  groups.forEach((group, index) => (group.hidden = index !== turn % groups.length));
}

function play() {
  if (wanted?.path === playing?.path) return;
  playing = wanted;
  stage.hidden = !playing;
  if (playing) show(stage, [playing], { followsLink: false, onEnd: play });
  else stage.replaceChildren();
}

function celebrate(html) {
  cheer.innerHTML = html;
  clearTimeout(cheering);
  cheering = setTimeout(() => cheer.replaceChildren(), CHEER_MS);
}

board.addEventListener("update", ({ detail }) => {
  turnRows();
  wanted = detail.replay;
  // Matches come faster than they can be watched, so one plays to its end. A record's takes over at once.
  if (!playing || !wanted || detail.record || !stage.querySelector("canvas")) play();
  // Not for the record that stood when the page came, nor for a lesser one after a ruling.
  if (record !== undefined && detail.record?.merit > (record?.merit ?? -Infinity)) celebrate(detail.record.html);
  record = detail.record;
});

setInterval(() => {
  turn++;
  turnRows();
}, TURN_MS);
turnRows();

const stayAwake = () => document.hidden || navigator.wakeLock?.request().catch(() => {});
document.addEventListener("visibilitychange", stayAwake);
stayAwake();
