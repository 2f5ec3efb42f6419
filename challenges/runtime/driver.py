"""Runs a challenge with its entries. Workers, local runs and tests all use this code."""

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
from challenges.resources.provision import NO_RESOURCES, Resources
from challenges.runtime.budget import Budget
from challenges.runtime.request_handler import Observer, RequestHandler
from sandboxing.contract import MAX_SLOWDOWN, Sandbox
from scoring.values import CaseScores, Outcome, Status

T = TypeVar("T")
MAX_METRIC = 1e300  # so that sums of metrics are finite too


@dataclass(frozen=True, kw_only=True)
class Report:
    """The result of a run. It has an outcome or a fault, never both."""

    outcome: Outcome | None = None
    fault: EntryFault | None = None
    judgement: Judgement | None = None  # of a case
    artifacts: Sequence[Artifact] = ()
    aftermaths: Sequence[Aftermath] = ()  # by seat
    seat_reports: Sequence[SeatReport] = ()  # by seat
    spent_seconds: Sequence[float] = ()  # of each seat's budget
    seconds: float = 0
    runtime_digest: str = ""
    resources_digest: str = ""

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
    resources: Resources = NO_RESOURCES,
) -> Report:
    """Play the entries, each in its own sandbox. `kind` overrides the challenge's submission kind."""
    try:
        players = create_players(challenge, entries, resources.for_entries(sandbox, game.secret), kind)
    except EntryFault as fault:
        return Report(fault=fault)
    return drive(game, RequestHandler(challenge, players, sandbox, observe, resources))


def admitted(
    entry: Entry, kind: SubmissionKind, sandbox: Sandbox, resources: Resources = NO_RESOURCES
) -> Entry:
    """Screen and compile a checked entry, and return it with its build. Raises EntryFault."""
    kind.screen(entry, resources.for_screening(sandbox))
    return replace(entry, build=kind.build(entry, resources.for_commands(sandbox)))


def create_players(
    challenge: Challenge, entries: Sequence[Entry], sandbox: Sandbox, kind: SubmissionKind | None = None
) -> list[Player]:
    """Return a player for each entry. Raises EntryFault if an entry cannot be used."""
    limits = challenge.limits()
    seconds = limits.wall_seconds * len(entries)  # each waits for the others
    # A seat also sleeps while the referee works, and a busy host makes that longer. The handler enforces the
    # budget, so the sandbox only has to stop a seat that keeps computing between questions.
    cpu_seconds = min(limits.cpu_seconds, seconds * limits.cpus)
    limits = replace(limits, wall_seconds=seconds * MAX_SLOWDOWN, cpu_seconds=cpu_seconds)
    return [(kind or challenge.entry).player(entry, sandbox, limits) for entry in entries]


def drive(game: Game, handler: RequestHandler) -> Report:
    """Play a game and return its report, with any entry's fault. Challenge and platform errors are raised."""
    challenge, players = handler.challenge, handler.players
    outcome = fault = None
    handler.is_secret = game.secret
    handler.budgets = [Budget(player, challenge.budget_for(game)) for player in players]
    if datasets := handler.resources.datasets:
        game = replace(
            game, inputs={**game.inputs, "datasets": {name: each.folder for name, each in datasets.items()}}
        )
    with ExitStack() as cleanup:  # every seat is stopped, even if stopping one fails
        for seat in range(len(players)):
            cleanup.callback(handler.stop, seat)
        try:
            outcome = _check_outcome(handler.play(_start(challenge, game)), challenge, len(players))
        except EntryFault as caught:
            fault = caught
    arena = challenge if isinstance(challenge, Arena) else None
    if game.trial and arena and (failed := handler.seat_reports[0].trial_fault(arena)):
        outcome, fault = None, failed  # a trial tests only the first seat
    elif fault and handler.last_asked is not None:
        # Prefer the sandbox's limit, which is the real cause: an entry that fills its disk raises first.
        fault = handler.aftermaths[handler.last_asked].fault or fault
    if len(players) == 1 and not (own := handler.aftermaths[0]).cpu_seconds:  # the entry is only data
        used = handler.executed
        handler.aftermaths[0] = replace(
            own, cpu_seconds=used.cpu_seconds, peak_memory_mb=max(own.peak_memory_mb, used.peak_memory_mb)
        )
    return Report(
        outcome=outcome,
        fault=fault,
        judgement=handler.judgement or challenge.default_judgement(has_failed=bool(fault)),
        artifacts=handler.artifacts,
        aftermaths=handler.aftermaths,
        seat_reports=handler.seat_reports,
        spent_seconds=[budget.spent for budget in handler.budgets],
        seconds=time.monotonic() - handler.started,
    )


def run_steps(challenge: Challenge, steps: Generator[Request, Any, T], sandbox: Sandbox) -> T:
    """Run challenge steps that involve no entry, such as a build, and return their result."""
    return cast(T, RequestHandler(challenge, (), sandbox).play(steps))


def _start(challenge: Challenge, game: Game) -> Play:
    """Call `play` inside a generator, so that the handler also catches an error or a hang in that call."""
    if not isinstance(play := challenge.play(game), Generator):
        raise ChallengeError("play() must be a generator: it has to yield at least one request.")
    return (yield from play)


def _check_outcome(outcome: object, challenge: Challenge, seats: int) -> Outcome:
    """Return the outcome with exactly the declared metrics, as plain finite numbers."""
    if not isinstance(outcome, Outcome) or len(outcome.seats) != seats:
        raise ChallengeError(f"The challenge returned {outcome!r}, not an Outcome for {seats} seat(s).")
    metrics = challenge.configured_metrics()
    cases = {
        str(name): None if each is None else _number(outcome.cases, name)
        for name, each in outcome.cases.items()
    }
    checked = (
        {each.name: _number(seat, each.name) for each in metrics if each.name in seat or not each.is_optional}
        for seat in outcome.seats
    )
    return Outcome(*checked).on_cases(cases)


def _number(metrics: CaseScores, name: str) -> float:
    value: Any = metrics.get(name)
    is_real = isinstance(value, numbers.Real)
    if not (is_real and abs(value) <= MAX_METRIC):  # NaN fails every comparison
        given = "a huge number" if isinstance(value, int) else repr(value)
        raise ChallengeError(f"The challenge gave {given} for its metric {name!r}, not a finite number.")
    return int(value) if isinstance(value, numbers.Integral) else float(value)
