"""Raising fair-play flags, and applying an organizer's decisions about them."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum

from django.core.exceptions import ValidationError
from django.db import DatabaseError, transaction
from django.db.models import Q
from django.utils import timezone

from competitions.judging import rulings
from competitions.models import Ruling, Team
from formats.season.contracts.session import Session
from formats.season.contracts.watermarks import marks_in
from formats.season.models import Attempt, FairPlayFlag, SubRound
from formats.season.services import calls, fair_play_checks
from formats.season.services.fair_play_checks import Finding, Kind, Trace
from scoring.ledger import Action

MARKS_PER_QUERY = 400

logger = logging.getLogger(__name__)


def examine_finished() -> None:
    """Check each sub-round whose deadline has passed. Checking one twice adds no flags."""
    for sub_round in SubRound.objects.filter(is_examined=False, deadline_at__lte=timezone.now()):
        if sub_round.window.phase.competition.stoppage:
            continue
        flags = [
            FairPlayFlag(kind=kind, attempt_id=attempt, other_id=other, evidence=text.replace("\0", "\ufffd"))
            for kind, attempt, other, text in _findings(sub_round)
        ]
        with transaction.atomic():
            FairPlayFlag.objects.bulk_create(flags, ignore_conflicts=True)
            unmoved = SubRound.objects.filter(pk=sub_round.pk, deadline_at=sub_round.deadline_at)
            unmoved.update(is_examined=True)


def _findings(sub_round: SubRound) -> list[Finding]:
    found: list[Finding] = []
    traces: list[Trace] = []

    @contextmanager
    def checking(what: str, attempt: int, team: int) -> Iterator[None]:
        """Turn an exception in a check into a flag, so that the other checks still run."""
        try:
            yield
        except DatabaseError:
            raise  # the sub-round stays unexamined, and is tried again
        except Exception as error:
            logger.exception("Could not check %s in the sub-round %s.", what, sub_round)
            evidence = f"Podium could not check {what}, so look at it yourself. The check raised {error!r}."
            found.append(Finding(Kind.CHECK_FAILED, attempt, team, evidence))

    for attempt in sub_round.attempts.prefetch_related("phase__competition", "problem").reverse():
        with checking("this attempt", attempt.pk, attempt.team_id):
            traces.append(_trace(attempt, sub_round, session := calls.rebuild_session(attempt)))
            for suspicion in session.world.verify(attempt.note).suspicions:
                found.append(Finding(Kind.ACTED_WITHOUT_READING, attempt.pk, attempt.team_id, suspicion))
    if not traces:
        return found
    with checking("the sub-round's attempts for other bots' marks", traces[0].attempt, traces[0].team):
        owners = _mark_owners(sub_round, traces)
        for trace in traces:
            found.extend(fair_play_checks.foreign_marks(trace, owners))
    with checking("the sub-round's attempts for the same rare error", traces[0].attempt, traces[0].team):
        found.extend(fair_play_checks.rare_errors(traces))
    with checking("the sub-round's attempts for matching timing", traces[0].attempt, traces[0].team):
        found.extend(fair_play_checks.matching_timing(traces))
    return found


def _mark_owners(sub_round: SubRound, traces: Sequence[Trace]) -> dict[str, int]:
    """Return the team of each mark that any of the agents wrote."""
    marks = sorted({mark for trace in traces for _, text in trace.texts() for mark in marks_in(text)})
    owners: dict[str, int] = {}
    everyone = Attempt.objects.filter(phase__competition=sub_round.window.phase.competition_id)
    for start in range(0, len(marks), MARKS_PER_QUERY):
        batch = marks[start : start + MARKS_PER_QUERY]
        for attempt in everyone.filter(Q(canary__in=batch) | Q(watermark__in=batch)):
            owners |= dict.fromkeys([attempt.canary, attempt.watermark], attempt.team_id)
    return owners


def _trace(attempt: Attempt, sub_round: SubRound, session: Session) -> Trace:
    return Trace(
        attempt=attempt.pk,
        team=attempt.team_id,
        joined=(attempt.joined_at - sub_round.opens_at).total_seconds(),
        calls=[call for call, _ in session.steps],
        failed=["error" in result for _, result in session.steps],
        note=attempt.note,
    )


class Sanction(StrEnum):
    WARN = "warn"
    VOID = "void"
    DISQUALIFY = "disqualify"  # for the attempt's phase
    BAN = "ban"


@transaction.atomic
def impose(flag: FairPlayFlag, team: Team, sanction: Sanction, reason: str, author_id: int) -> Ruling:
    """Sanction either of the flag's bots, and close the flag. Raises ValidationError if it cannot."""
    ruling = Ruling(action=Action.DISQUALIFY, team=team, reason=reason, author_id=author_id)
    match sanction:
        case Sanction.WARN:
            ruling.action = Action.WARN
        case Sanction.VOID:
            ruling.action, ruling.team, ruling.target = Action.VOID, None, _attempt_of(team, flag)
        case Sanction.DISQUALIFY:
            ruling.phase = flag.attempt.phase
    ruling.clean()
    rulings.append(ruling)
    close(flag)
    return ruling


def close(flag: FairPlayFlag) -> None:
    FairPlayFlag.objects.filter(pk=flag.pk).update(is_open=False)


def _attempt_of(team: Team, flag: FairPlayFlag) -> Attempt:
    flagged = flag.attempt
    if flagged.team_id == team.pk and flagged.window_id:
        return flagged
    same = team.attempts.filter(window=flagged.window, problem=flagged.problem)
    attempt = same.filter(is_returned=flagged.is_returned).first()
    if flagged.window_id is None or attempt is None:
        raise ValidationError(f"{team} has no counted attempt at {flagged.problem} in that window.")
    return attempt
