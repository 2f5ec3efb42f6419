"""What a viewer may see of the calendar and of attempts, and from when.

An attempt has no score before its wave closes. Then its score is public, and its owner sees its calls and its
breakdown. When its window closes, anyone sees the calls, their results, the breakdown and the seed.
"""

import gzip
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet, prefetch_related_objects
from django.utils import timezone

from competitions import blobs, disclosure
from competitions.disclosure import Viewer
from competitions.models import Competition, Phase, Run, not_hidden
from formats.season.models import Attempt, Playbook, SubRound
from leaderboards.downloads import BATCH_SIZE, ORGANIZER, with_cells
from scoring.ledger import Action
from scoring.values import Metrics, Status


@dataclass(frozen=True, kw_only=True)
class ShownSubRound:
    round_id: str
    phase: str
    window: int
    wave: int
    problem: str
    challenge: str
    opens_at: datetime
    gate_closes_at: datetime
    deadline_at: datetime
    results_at: datetime
    cancelled: bool
    commitment: str
    seed: str | None


@dataclass(frozen=True, kw_only=True)
class ShownAttempt:
    competition: str
    id: int
    team: str
    team_id: int
    model: str
    phase: str
    round_id: str
    problem: str
    practice: bool
    joined_at: datetime
    deadline_at: datetime
    results_at: datetime
    details_at: datetime | None
    status: str  # open, waiting, scored or error
    calls_used: int
    metrics: Metrics
    score: float | None
    set_aside: str
    replay: dict[str, Any] | None


def sub_rounds(competition: Competition) -> QuerySet[SubRound]:
    own = SubRound.objects.filter(window__phase__competition=competition)
    return own.prefetch_related("window__phase", "problem")


def show_sub_round(sub_round: SubRound, now: datetime) -> ShownSubRound:
    window = sub_round.window
    return ShownSubRound(
        round_id=sub_round.key,
        phase=window.phase.slug,
        window=window.number,
        wave=sub_round.wave,
        problem=sub_round.problem.slug,
        challenge=sub_round.problem.challenge,
        opens_at=sub_round.opens_at,
        gate_closes_at=sub_round.gate_closes_at,
        deadline_at=sub_round.deadline_at,
        results_at=sub_round.results_at,
        cancelled=sub_round.is_void or bool(sub_round.flaw),
        commitment=sub_round.commitment,
        seed=sub_round.seed if now >= window.closes_at else None,
    )


def attempts(viewer: Viewer, competition: Competition) -> QuerySet[Attempt]:
    """Return the attempts that the viewer may know of, newest first."""
    everything = Attempt.objects.filter(phase__competition=competition)
    if viewer.is_organizer:
        return everything
    published = Q(sub_round__isnull=False, runs__status=Status.SUCCEEDED) & not_hidden("results_at")
    return everything.filter(published | Q(team=viewer.team) if viewer.team else published)


def show_attempts(
    viewer: Viewer, listed: Sequence[Attempt], *, with_replays: bool = False
) -> list[ShownAttempt]:
    """Return what the viewer may see of each attempt. The attempts must come from `attempts`."""
    prefetch_related_objects(listed, "team__rulings", "submission", "phase__competition", "problem", "window")
    prefetch_related_objects(listed, "sub_round", "rulings", "runs__seats", "runs__result__rulings")
    return [_show_attempt(viewer, attempt, timezone.now(), with_replays) for attempt in listed]


def playbooks(viewer: Viewer, competition: Competition) -> list[Playbook]:
    """Return the visible playbooks. Only its owner, maintainers and organizers see an unpublished one."""
    everything = Playbook.objects.filter(phase__competition=competition).prefetch_related("phase", "team")
    sees_all = viewer.is_organizer or viewer.is_maintainer
    return [each for each in everything if each.is_published or sees_all or each.team == viewer.team]


def _show_attempt(viewer: Viewer, attempt: Attempt, now: datetime, with_replay: bool) -> ShownAttempt:
    run = attempt.run
    scored = run if run and run.status == Status.SUCCEEDED else None
    status = "waiting" if attempt.ending_at(now) else "open"
    seat = scored.seats.all()[0] if scored else None
    return ShownAttempt(
        competition=attempt.phase.competition.slug,
        id=attempt.pk,
        team=attempt.team.name,
        team_id=attempt.team_id,
        model=attempt.submission.division_label,
        phase=attempt.phase.slug,
        round_id=attempt.round_id,
        problem=attempt.problem.slug,
        practice=attempt.sub_round is None,
        joined_at=attempt.joined_at,
        deadline_at=attempt.deadline_at,
        results_at=attempt.results_at,
        details_at=attempt.window.closes_at if attempt.window else None,
        status="scored" if scored else "error" if run and run.state == Run.State.BROKEN else status,
        calls_used=attempt.spent,
        metrics=seat.metrics if seat else {},
        score=seat.score if seat else None,
        set_aside=_set_aside(attempt, getattr(run, "result", None)),
        replay=_replay(viewer, attempt, scored, now) if scored and with_replay else None,
    )


def _set_aside(attempt: Attempt, result: Any) -> str:
    if attempt.is_returned:
        return "Its sub-round was voided, so it does not count, and the bot may play in another wave."
    if attempt.sub_round and attempt.team.is_disqualified(attempt.phase):
        return "Its bot is disqualified, so it does not count."
    rulings = [*attempt.rulings.all(), *(result.rulings.all() if result else ())]
    is_void = rulings and max(rulings, key=lambda each: each.number).action == Action.VOID
    return "An organizer voided it, so it does not count." if is_void else ""


def _replay(viewer: Viewer, attempt: Attempt, run: Run, now: datetime) -> dict[str, Any] | None:
    is_whole = viewer.is_organizer or attempt.window is None or now >= attempt.window.closes_at
    if not (is_whole or viewer.team == attempt.team):
        return None
    replay: dict[str, Any] = json.loads(gzip.decompress(blobs.read(run.artifacts.all()[0].digest)))
    for call in replay["calls"]:
        call["failed"] = "error" in call["result"]
        call["result"] = call["result"] if is_whole else None
    for line in replay["breakdown"]:
        line["detail"] = line["detail"] if is_whole else None
    return replay | {"briefing": replay["briefing"] if is_whole else None, "is_whole": is_whole}


def latest_attempts(phase: Phase) -> list[dict[str, Any]]:
    scored = attempts(disclosure.VISITOR, phase.competition).filter(phase=phase)
    return [
        {
            "attempt": shown.id,
            "team": shown.team,
            "team_id": shown.team_id,
            "problem": shown.problem,
            "score": shown.score,
        }
        for shown in show_attempts(disclosure.VISITOR, list(scored[: disclosure.LATEST]))
        if not shown.set_aside
    ]


def download_rows(competition: Competition) -> Iterator[dict[str, Any]]:
    listed = list(attempts(ORGANIZER, competition).exclude(sub_round=None).reverse())
    for start in range(0, len(listed), BATCH_SIZE):
        for shown in show_attempts(ORGANIZER, listed[start : start + BATCH_SIZE]):
            row = {"attempt": shown.id, "phase": shown.phase, "team": shown.team, "at": shown.joined_at}
            for name in ("round_id", "problem", "model", "status", "score", "set_aside"):
                row[name] = getattr(shown, name)
            yield with_cells(row, {name: value for name, value in shown.metrics.items() if name != "score"})
