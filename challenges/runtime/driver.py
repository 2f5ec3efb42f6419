"""Plays a challenge against its seats: in a worker, on a laptop and in a test alike."""

import numbers
import time
from collections.abc import Generator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any, TypeVar, cast

from challenges.contracts.arena import Arena, SeatReport
from challenges.contracts.challenge import Challenge, Game, Play
from challenges.contracts.faults import ChallengeError, EntryFault
from challenges.contracts.requests import Artifact, Judgement, Request
from challenges.contracts.submission_kind import Aftermath, Entry, Player, SubmissionKind
from challenges.runtime.request_handler import Observer, RequestHandler
from sandboxing.contract import MAX_SLOWDOWN, Sandbox
from scoring.values import Metrics, Outcome, Status

T = TypeVar("T")
MAX_METRIC = 1e300  # so that sums of them are finite too


@dataclass(frozen=True, kw_only=True)
class Report:
    """All that came of a run. It has an outcome or a fault, never both."""

    outcome: Outcome | None = None
    fault: EntryFault | None = None
    judgement: Judgement | None = None  # of a case
    artifacts: Sequence[Artifact] = ()
    aftermaths: Sequence[Aftermath] = ()  # by seat
    seat_reports: Sequence[SeatReport] = ()  # by seat
    spent_seconds: Sequence[float] = ()  # of each seat's budget
    seconds: float = 0

    @property
    def status(self) -> Status:
        return self.fault.status if self.fault else Status.SUCCEEDED

    @property
    def logs(self) -> list[str]:
        return [aftermath.log for aftermath in self.aftermaths]


def evaluate(
    challenge: Challenge,
    game: Game,
    entries: Sequence[Entry],
    sandbox: Sandbox,
    kind: SubmissionKind | None = None,
    observe: Observer | None = None,
) -> Report:
    """Play the entries, each in a sandbox of its own. `kind` stands in for the challenge's default."""
    try:
        players = players_of(challenge, entries, sandbox, kind)
    except EntryFault as fault:
        return Report(fault=fault)
    return drive(game, RequestHandler(challenge, players, sandbox, observe))


def players_of(
    challenge: Challenge, entries: Sequence[Entry], sandbox: Sandbox, kind: SubmissionKind | None = None
) -> list[Player]:
    """Raises EntryFault."""
    limits = challenge.limits()
    seconds = limits.wall_seconds * len(entries)  # each waits for the others
    # A seat also sleeps while the referee works, and a busy host makes that longer. The table keeps the
    # budget, so the sandbox only has to stop a seat that keeps computing between questions.
    cpu_seconds = min(limits.cpu_seconds, seconds * limits.cpus)
    limits = replace(limits, wall_seconds=seconds * MAX_SLOWDOWN, cpu_seconds=cpu_seconds)
    return [(kind or challenge.entry).player(entry, sandbox, limits) for entry in entries]


def drive(game: Game, table: RequestHandler) -> Report:
    """An entry's fault ends up in the report. A ChallengeError, or the platform's failure, is raised."""
    challenge, players = table.challenge, table.players
    outcome = fault = None
    with ExitStack() as seated:  # every seat is stopped, even if stopping one fails
        for seat in range(len(players)):
            seated.callback(table.stop, seat)
        try:
            outcome = _checked(table.play(_begun(challenge, game)), challenge, len(players))
        except EntryFault as caught:
            fault = caught
    if (
        game.trial
        and isinstance(challenge, Arena)
        and (failed := table.seat_reports[0].trial_fault(challenge))
    ):
        outcome, fault = None, failed  # a trial is of the first seat
    elif fault and table.last_asked is not None:
        # An entry that fills its disk, say, raises before its sandbox says so. The limit is the real cause.
        fault = table.aftermaths[table.last_asked].fault or fault
    return Report(
        outcome=outcome,
        fault=fault,
        judgement=table.judgement or challenge.default_judgement(has_failed=bool(fault)),
        artifacts=table.artifacts,
        aftermaths=table.aftermaths,
        seat_reports=table.seat_reports,
        spent_seconds=[budget.spent for budget in table.budgets],
        seconds=time.monotonic() - table.started,
    )


def carry_out(challenge: Challenge, steps: Generator[Request, Any, T], sandbox: Sandbox) -> T:
    """Serve steps of the challenge in which no entry takes part."""
    return cast(T, RequestHandler(challenge, (), sandbox).play(steps))


def _begun(challenge: Challenge, game: Game) -> Play:
    """A generator, so that the table answers for whatever calling `play` does."""
    if not isinstance(play := challenge.play(game), Generator):
        raise ChallengeError("play() must be a generator: it has to yield at least one request.")
    return (yield from play)


def _checked(outcome: object, challenge: Challenge, seats: int) -> Outcome:
    """The outcome with exactly the declared metrics, as plain finite numbers."""
    if not isinstance(outcome, Outcome) or len(outcome.seats) != seats:
        raise ChallengeError(f"The challenge returned {outcome!r}, not an Outcome for {seats} seat(s).")
    return Outcome(
        *({metric.name: _number(seat, metric.name) for metric in challenge.metrics} for seat in outcome.seats)
    )


def _number(metrics: Metrics, name: str) -> float:
    value: Any = metrics.get(name)
    is_real = isinstance(value, numbers.Real)
    if not (is_real and abs(value) <= MAX_METRIC):  # NaN fails every comparison
        given = "a huge number" if isinstance(value, int) else repr(value)
        raise ChallengeError(f"The challenge gave {given} for its metric {name!r}, not a finite number.")
    return int(value) if isinstance(value, numbers.Integral) else float(value)
