"""Plays a challenge against its seats: in a worker, on a laptop and in a test alike."""

import math
import numbers
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json

from challenges.contract import Challenge, Game, Play
from challenges.faults import ChallengeError, EntryFault, EntryTimedOut
from challenges.requests import Artifact, Ask, Restart
from challenges.submission import Aftermath, Entry, Player, SubmissionKind
from sandboxing.contract import Sandbox
from scoring.plugin import explain
from scoring.values import Metrics, Outcome, Status


class Exchange(NamedTuple):
    """A question and its reply. Playing the same replies again gives the same outcome."""

    seat: int
    function: str
    reply: Any
    asked_at: float  # seconds into the run
    seconds: float


@dataclass(frozen=True, kw_only=True)
class Report:
    """All that came of a run. It has an outcome or a fault, never both."""

    outcome: Outcome | None = None
    fault: EntryFault | None = None
    artifacts: Sequence[Artifact] = ()
    aftermaths: Sequence[Aftermath] = ()  # by seat
    spent_seconds: Sequence[float] = ()  # of each seat's budget
    exchanges: Sequence[Exchange] = ()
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
) -> Report:
    """Play the entries, each in a sandbox of its own. `kind` stands in for the challenge's default."""
    kind = kind or challenge.entry
    limits = challenge.limits()
    limits = replace(limits, wall_seconds=limits.wall_seconds * len(entries))  # each waits for the others
    try:
        players = [kind.player(entry, sandbox, limits) for entry in entries]
    except EntryFault as fault:
        return Report(fault=fault)
    return drive(challenge, game, players)


def drive(challenge: Challenge, game: Game, players: Sequence[Player]) -> Report:
    """An entry's fault ends up in the report. A ChallengeError, or the platform's failure, is raised."""
    table = _Table(challenge, players)
    outcome = fault = None
    with ExitStack() as seated:  # every seat is stopped, even if stopping one fails
        for seat in range(len(players)):
            seated.callback(table.stop, seat)
        try:
            outcome = _checked(table.play(challenge.play(game)), challenge, len(players))
        except EntryFault as caught:
            fault = caught
    if fault and table.last_asked is not None:
        # An entry that fills its disk, say, raises before its sandbox says so. The limit is the real cause.
        fault = table.aftermaths[table.last_asked].fault or fault
    return Report(
        outcome=outcome,
        fault=fault,
        artifacts=table.artifacts,
        aftermaths=table.aftermaths,
        spent_seconds=table.spent,
        exchanges=table.exchanges,
        seconds=time.monotonic() - table.started,
    )


class _Table:
    """The seats of one run, with their clocks."""

    def __init__(self, challenge: Challenge, players: Sequence[Player]) -> None:
        self.players = players
        self.started = time.monotonic()
        self.budget = challenge.budget_seconds
        self.spent = [0.0] * len(players)
        self.aftermaths = [Aftermath()] * len(players)
        self.last_asked: int | None = None
        self.artifacts: list[Artifact] = []
        self.exchanges: list[Exchange] = []

    def play(self, play: Play) -> object:
        reply: Any = None
        while True:
            try:
                request = play.throw(reply) if isinstance(reply, EntryFault) else play.send(reply)
            except StopIteration as end:
                return end.value
            except EntryFault:
                raise
            except Exception as error:
                raise ChallengeError(f"The challenge raised {error!r}.") from error
            try:
                reply = self.serve(request)
            except EntryFault as fault:
                reply = fault

    def serve(self, request: object) -> Any:
        match request:
            case Ask(seat=seat) | Restart(seat=seat) if not 0 <= seat < len(self.players):
                raise ChallengeError(f"The challenge addressed seat {seat} of {len(self.players)}.")
            case Ask():
                return self.ask(request)
            case Restart():
                self.stop(request.seat)
            case Artifact():
                self.artifacts.append(request)
            case _:
                raise ChallengeError(f"The challenge yielded {request!r}, which is not a request.")
        return None

    def ask(self, ask: Ask) -> Any:
        self.last_asked, player = ask.seat, self.players[ask.seat]
        left = self.budget - self.spent[ask.seat]
        if left <= 0:
            raise self.over_budget()
        player.prepare()
        asked = time.monotonic()
        try:
            raw = player.answer(ask, asked + left)
        except TimeoutError:
            raise self.over_budget() from None
        finally:
            seconds = time.monotonic() - asked
            self.spent[ask.seat] += seconds
        if seconds > left:
            raise self.over_budget()
        reply = _parsed(raw, ask)
        self.exchanges.append(Exchange(ask.seat, ask.function, reply, asked - self.started, seconds))
        return reply

    def over_budget(self) -> EntryTimedOut:
        return EntryTimedOut(f"The entry used up its time budget of {self.budget:g} s.")

    def stop(self, seat: int) -> None:
        self.aftermaths[seat] = self.aftermaths[seat].then(self.players[seat].stop())


@cache
def _validator(expect: Any) -> TypeAdapter[Any]:
    return TypeAdapter(expect)


def _parsed(raw: bytes | str, ask: Ask) -> Any:
    verdict = f"The reply to {ask.function}() is not what the challenge expects."
    if isinstance(raw, bytes) != (ask.expect is bytes):
        raise EntryFault(verdict, "It should be bytes." if ask.expect is bytes else "It should not be bytes.")
    if isinstance(raw, bytes):
        return raw
    try:
        from_json(raw, allow_inf_nan=False)
        return _validator(ask.expect).validate_json(raw, strict=True)
    except ValidationError as error:
        raise EntryFault(verdict, explain(error)[:1000]) from None
    except ValueError as error:
        raise EntryFault(verdict, f"It is not plain data with finite numbers: {error}.") from None


def _checked(outcome: object, challenge: Challenge, seats: int) -> Outcome:
    """The outcome with exactly the declared metrics, as plain finite numbers."""
    if not isinstance(outcome, Outcome) or len(outcome.seats) != seats:
        raise ChallengeError(f"The challenge returned {outcome!r}, not an Outcome for {seats} seat(s).")
    return Outcome(
        *({metric.name: _number(seat, metric.name) for metric in challenge.metrics} for seat in outcome.seats)
    )


def _number(metrics: Metrics, name: str) -> float:
    value: Any = metrics.get(name)
    if not isinstance(value, numbers.Real) or not math.isfinite(value):
        raise ChallengeError(f"The challenge gave {value!r} for its metric {name!r}, not a finite number.")
    return int(value) if isinstance(value, numbers.Integral) else float(value)
