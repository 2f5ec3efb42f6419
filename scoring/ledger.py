"""Ledger items as plain values, and the rules for which of them count."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from scoring.values import CaseScores, Metrics


class Division(NamedTuple):
    """A class of entries that a board can be filtered by."""

    key: str  # the same for every spelling
    label: str


MULTI_MODEL = Division("multi-model", "Multi-model/Router")


@dataclass(frozen=True)
class Performance:
    """What one seat achieved in a run."""

    team: int
    submission: int  # submissions are numbered in the order of their upload
    metrics: Metrics
    division: Division | None = None
    digest: str = ""  # the entry's digest
    subject: str = ""  # for a claim, its brief
    is_verified: bool = False  # `counting` sets it
    cases: CaseScores = field(default_factory=dict)  # if the run played several cases


@dataclass(frozen=True)
class Result:
    """The result of a successful run. A rejudged result has the number of the result that it replaces."""

    number: int  # its place in the ledger
    problem: str
    seats: tuple[Performance, ...]
    match: int | None = None  # a run of several seats has a number, in the order of drawing
    window: int | None = None  # the window of a remote agent's attempt
    is_case: bool = False  # one of several that add up to a result
    is_final: bool = False  # it counts only in the final
    is_blind: bool = False  # all of its phase's entries came at once, numbered as they were first uploaded
    entered_at: float = 0  # when its entry was uploaded, or its round began, in seconds since 1970
    stage: str = ""  # the part of a tournament that its match belongs to, such as "Final"


class Action(StrEnum):
    """What a ruling does. It applies to a result, a team or a submission, depending on the action."""

    VOID = "void"
    RESTORE = "restore"
    DISQUALIFY = "disqualify"
    REINSTATE = "reinstate"
    WARN = "warn"
    MERGE = "merge"  # the team's results count for the team `into`
    APPROVE = "approve"
    REJECT = "reject"
    ATTEST = "attest"
    DISPUTE = "dispute"
    SETTLE = "settle"  # a dispute
    WITHDRAW = "withdraw"
    SHOW = "show"  # in the gallery
    HIDE = "hide"
    REJUDGE = "rejudge"  # names nothing; explains why the results just before it replace older ones


CLAIM_ACTIONS = (Action.ATTEST, Action.DISPUTE, Action.SETTLE, Action.WITHDRAW, Action.SHOW, Action.HIDE)


LEAVE_BOARDS_ALONE = (Action.WARN, Action.APPROVE, Action.REJECT, Action.SHOW, Action.HIDE)
"""The actions that `counting` ignores, and that come with no new results."""

CHECKS_FAILED = "checks_failed"
"""A claim's metric. While it is above 0, as after a rejudge, no attestation counts."""


class ClaimStatus(StrEnum):
    """The status of a claim, as decided by the maintainers' rulings."""

    UNVERIFIED = "unverified"
    VERIFIED = "verified"
    DISPUTED = "disputed"
    WITHDRAWN = "withdrawn"


_TRANSITIONS = {
    (ClaimStatus.UNVERIFIED, Action.ATTEST): ClaimStatus.VERIFIED,
    (ClaimStatus.UNVERIFIED, Action.DISPUTE): ClaimStatus.DISPUTED,
    (ClaimStatus.VERIFIED, Action.DISPUTE): ClaimStatus.DISPUTED,
    (ClaimStatus.DISPUTED, Action.SETTLE): ClaimStatus.UNVERIFIED,
    **{(status, Action.WITHDRAW): ClaimStatus.WITHDRAWN for status in ClaimStatus},
}


@dataclass(frozen=True)
class Ruling:
    """An organizer's or a maintainer's decision, at its place in the ledger."""

    number: int
    action: Action
    result: int | None = None
    team: int | None = None
    submission: int | None = None
    into: int | None = None


def withdrawals(submissions: Iterable[int]) -> list[Ruling]:
    """Return rulings that stop these submissions' results from counting. They are not in the ledger."""
    return [Ruling(0, Action.WITHDRAW, submission=number) for number in submissions]


def disqualified(rulings: Iterable[Ruling]) -> set[int | None]:
    """Return the disqualified teams. The latest ruling about a team is the one in force."""
    ordered = sorted(rulings, key=lambda ruling: ruling.number)
    last = {
        each.team: each.action for each in ordered if each.action in (Action.DISQUALIFY, Action.REINSTATE)
    }
    return {team for team, action in last.items() if action is Action.DISQUALIFY}


def successors(rulings: Iterable[Ruling]) -> dict[int, int]:
    """Return, for each team that was merged, the team that now has its results."""
    found: dict[int, int] = {}
    for ruling in sorted(rulings, key=lambda ruling: ruling.number):
        if ruling.team and ruling.into:
            found = {old: ruling.into if new == ruling.team else new for old, new in found.items()}
            found[ruling.team] = ruling.into
    return found


def claim_statuses(rulings: Iterable[Ruling]) -> dict[int | None, ClaimStatus]:
    """Return each claim's status, by submission. A claim that is not listed is unverified."""
    statuses: dict[int | None, ClaimStatus] = {}
    for ruling in sorted(rulings, key=lambda ruling: ruling.number):
        if new_status := _TRANSITIONS.get(
            (statuses.get(ruling.submission, ClaimStatus.UNVERIFIED), ruling.action)
        ):
            statuses[ruling.submission] = new_status
    return statuses


def counting(results: Iterable[Result], rulings: Iterable[Ruling]) -> list[Result]:
    """Return the results that count, minus the seats that are disqualified, disputed or withdrawn.

    If several results have the same number, the last one counts. A merged team's seats go to its successor.
    """
    rulings = sorted(rulings, key=lambda ruling: ruling.number)
    barred, last = disqualified(rulings), {ruling.result: ruling.action for ruling in rulings}
    statuses, counted = claim_statuses(rulings), []
    merged = successors(rulings)
    is_any_seat_ruled = bool(merged or barred or statuses)
    for result in {result.number: result for result in results}.values():
        if not is_any_seat_ruled and result.number not in last:  # the usual case, and there are many
            counted += [result] * bool(result.seats)
            continue
        if merged:
            moved = (replace(seat, team=merged.get(seat.team, seat.team)) for seat in result.seats)
            result = replace(result, seats=tuple(moved))
        seats = tuple(
            replace(seat, is_verified=not seat.metrics.get(CHECKS_FAILED))
            if status is ClaimStatus.VERIFIED
            else seat
            for seat in result.seats
            if (status := statuses.get(seat.submission)) not in (ClaimStatus.DISPUTED, ClaimStatus.WITHDRAWN)
            and seat.team not in barred
        )
        if seats and last.get(result.number) is not Action.VOID:
            counted.append(result if seats == result.seats else replace(result, seats=seats))
    return counted
