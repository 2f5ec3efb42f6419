// The projector's own doings: turning through the ranks, looping the replay, and cheering a new record.

import "./board.js";
import { parse } from "./follow.js";
import { show } from "./replays.js";

const PINNED_ROWS = 3;
const TURNING_ROWS = 7;
const TURN_MS = 10_000;
const CHEER_MS = 8000;

const board = document.querySelector("#board");
const stage = document.querySelector("#replay");
const cheer = document.querySelector("#cheer");
let turn = 0;
let later = null; // past the board's first page, which the socket sends: the number and the ranks of the page in view
let playing, wanted, record, cheering;

const rowsOf = (ranks) => [...ranks.querySelectorAll(":scope > table tbody tr")];

// Shows this turn's rows under the top three, or this turn's group. Returns whether the page has another turn.
function turnRows() {
  const ranks = board.querySelector(".ranks");
  if (!ranks) return false;
  const [own, groups] = [rowsOf(ranks), ".group"];
  if (later) {
    [...own.slice(PINNED_ROWS), ...ranks.querySelectorAll(groups)].forEach((each) => each.remove());
    own[0]?.parentElement.append(...rowsOf(later.ranks).map((row) => row.cloneNode(true)));
    ranks.append(...[...later.ranks.querySelectorAll(groups)].map((group) => group.cloneNode(true)));
  }
  const [rows, shownGroups] = [rowsOf(ranks).slice(PINNED_ROWS), ranks.querySelectorAll(groups)];
  const turns = Math.max(1, shownGroups.length, Math.ceil(rows.length / TURNING_ROWS));
  const first = (turn % turns) * TURNING_ROWS;
  rows.forEach((row, index) => (row.hidden = index < first || index >= first + TURNING_ROWS));
  rows[first]?.classList.toggle("after-gap", first > 0 || Boolean(later));
  shownGroups.forEach((group, index) => (group.hidden = index !== turn % turns));
  return turn + 1 < turns;
}

async function fetchRanks(page) {
  const address = new URL(location.href);
  address.searchParams.set("page", page);
  const html = await fetch(address).then((response) => response.text()).catch(() => "");
  return parse(html).querySelector(".ranks:has(tr)");
}

async function nextTurn() {
  if (turnRows()) turn++;
  else {
    const hasMore = (later?.ranks ?? board.querySelector(".ranks"))?.matches("[data-has-more]");
    const page = hasMore ? (later?.page ?? 1) + 1 : 1;
    const ranks = (hasMore || later) && (await fetchRanks(page));
    if (ranks && page === 1) board.querySelector(".ranks")?.replaceWith(ranks);
    [turn, later] = [0, ranks && page > 1 ? { page, ranks } : null];
  }
  turnRows();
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
  if (record !== undefined && detail.record?.html && detail.record.merit > (record?.merit ?? -Infinity)) celebrate(detail.record.html);
  record = detail.record;
});

setInterval(nextTurn, TURN_MS);
turnRows();

const stayAwake = () => document.hidden || navigator.wakeLock?.request().catch(() => {});
document.addEventListener("visibilitychange", stayAwake);
stayAwake();
