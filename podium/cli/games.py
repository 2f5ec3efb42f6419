"""`podium run` for a challenge with several seats. The files play each other, and house bots fill in."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table

from challenges.contracts.arena import Arena
from challenges.contracts.faults import EntryFault
from challenges.contracts.submission_kind import Entry
from challenges.runtime.driver import Report
from podium.cli.local_runner import LocalRunner, verdict_line
from scoring.values import Metrics, Status


@dataclass(eq=False)
class Bot:
    name: str
    entry: Entry | None  # None if the file was rejected
    is_house: bool = False
    fault: EntryFault | None = None  # the first fault that would have failed a trial
    first_strike: EntryFault | None = None  # the cause of the first strike
    strikes: int = 0
    wins: int = 0
    places: list[int] = field(default_factory=list)
    metrics: list[Metrics] = field(default_factory=list)

    def result(self) -> dict[str, Any]:
        means = {name: fmean(each[name] for each in self.metrics) for name in (self.metrics or [{}])[0]}
        return {
            "file": self.name,
            "status": (self.fault.status if self.fault else Status.SUCCEEDED).value,
            "score": next(iter(means.values()), None),
            "metrics": means,
            "verdict": str(self.fault or self.first_strike or ""),
            "games": len(self.places),
            "wins": self.wins,
            "mean_place": fmean(self.places) if self.places else None,
            "strikes": self.strikes,
        }


def play(runner: LocalRunner, files: Sequence[Path], seeds: Sequence[str]) -> dict[str, list[dict[str, Any]]]:
    """Play one game on each seed. If any file is rejected, play none."""
    bots = [_load_bot(runner, file) for file in files]
    house = [Bot(path.stem, Entry.read(path), is_house=True) for path in runner.challenge.house_bots]
    games = []
    if not any(bot.fault for bot in bots):
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=Console(stderr=True), disable=len(seeds) == 1) as progress:
            for number, seed in enumerate(progress.track(seeds, description="Playing"), 1):
                seated = _lobby(bots, house, runner.challenge.seats, random.Random(seed))
                report = runner.play([bot.entry for bot in seated if bot.entry], [seed], f"game-{number}")
                games.append({"seed": seed, "seats": list(_count_game(runner, seated, report))})
    return {
        "entries": [bot.result() for bot in bots],
        "house": [bot.result() for bot in house if bot.places],
        "matches": games,
    }


def show(played: dict[str, list[dict[str, Any]]]) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    rows = [*played["entries"], *({**each, "file": f"{each['file']} (house)"} for each in played["house"])]
    if rows := sorted((row for row in rows if row["games"]), key=lambda row: row["mean_place"]):
        table = Table(box=None, pad_edge=False)
        table.add_column("Bot", overflow="fold")
        for label in ("Games", "Wins", "Mean place", "Mean score", "Strikes"):
            table.add_column(label, justify="right")
        for row in rows:
            means = (f"{row['mean_place']:.2f}", f"{row['score']:.2f}")
            table.add_row(row["file"], str(row["games"]), str(row["wins"]), *means, str(row["strikes"]))
        console.print(table)
    for row in played["entries"]:
        if row["verdict"]:
            console.print(verdict_line(row), soft_wrap=True)


def _load_bot(runner: LocalRunner, file: Path) -> Bot:
    try:
        return Bot(str(file), runner.admit(file))
    except EntryFault as fault:
        return Bot(str(file), None, fault=fault)


def _lobby(bots: list[Bot], house: list[Bot], seats: int, rng: random.Random) -> list[Bot]:
    """Choose the bots for one game. With more files than seats, those with the fewest games go first."""
    own = sorted(rng.sample(bots, len(bots)), key=lambda bot: len(bot.places))
    lobby = [*own, *rng.sample(house or bots, len(house or bots)) * seats][:seats]
    return rng.sample(lobby, seats)


def _count_game(runner: LocalRunner, seated: list[Bot], report: Report) -> Iterator[dict[str, Any]]:
    challenge, outcome = runner.challenge, report.outcome
    if outcome is None:  # the challenge let a fault end the game, and does not say whose it was
        for bot in seated:
            bot.fault = bot.fault or report.fault
        return
    places = challenge.placing().places(outcome.seats)
    winners = {bot for bot, place in zip(seated, places, strict=True) if place == 1}
    for seat, bot in enumerate(seated):
        place, metrics, seat_report = places[seat], outcome.seats[seat], report.seat_reports[seat]
        bot.strikes += seat_report.strikes
        bot.first_strike = bot.first_strike or seat_report.fault
        if isinstance(challenge, Arena):
            bot.fault = bot.fault or seat_report.trial_fault(challenge)
        if bot not in seated[seat + 1 :]:  # as on a ladder, only a bot's last seat counts
            bot.places.append(place)
            bot.wins += place == 1 and len(winners) == 1
            bot.metrics.append(metrics)
        yield {"file": bot.name, "house": bot.is_house, "place": place, "metrics": metrics}
