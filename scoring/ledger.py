"""The ledger's records as plain values, and which of them count."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from scoring.values import Metrics


@dataclass(frozen=True)
class Performance:
    """What one seat achieved in a run."""

    team: int
    submission: int  # submissions are numbered in the order of their upload
    metrics: Metrics


@dataclass(frozen=True)
class Result:
    """A run that succeeded."""

    number: int  # its place in the ledger
    problem: str
    seats: tuple[Performance, ...]


class Action(StrEnum):
    """What a ruling does. The first two name a result, the next two a team, the last two a submission."""

    VOID = "void"
    RESTORE = "restore"
    DISQUALIFY = "disqualify"
    REINSTATE = "reinstate"
    APPROVE = "approve"
    REJECT = "reject"


@dataclass(frozen=True)
class Ruling:
    number: int
    action: Action
    result: int | None = None
    team: int | None = None


def counting(results: Iterable[Result], rulings: Iterable[Ruling]) -> list[Result]:
    """The results that stand. The last ruling about a result or a team is the one in force."""
    voided: dict[int | None, bool] = {}
    barred: dict[int | None, bool] = {}
    for ruling in sorted(rulings, key=lambda ruling: ruling.number):
        if ruling.action in (Action.VOID, Action.RESTORE):
            voided[ruling.result] = ruling.action is Action.VOID
        elif ruling.action in (Action.DISQUALIFY, Action.REINSTATE):
            barred[ruling.team] = ruling.action is Action.DISQUALIFY
    standing = []
    for result in {result.number: result for result in results}.values():
        seats = tuple(seat for seat in result.seats if not barred.get(seat.team))
        if seats and not voided.get(result.number):
            standing.append(Result(result.number, result.problem, seats))
    return standing
