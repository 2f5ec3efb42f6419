"""Joining a sub-round, and handing finished attempts to the workers."""

import copy
import math
import secrets
from datetime import datetime, timedelta
from functools import cached_property

from django.db import transaction
from django.db.models import Q, QuerySet, prefetch_related_objects
from django.utils import timezone

from competitions.judging.queueing import enqueue
from competitions.models import Ledger, Problem, Team
from competitions.refusal import Refusal
from competitions.schedules.contract import PlannedRun, Purpose
from competitions.submissions.intake import exclusion
from competitions.teams import acceptance
from formats.season.contracts.schedule import CalendarSchedule
from formats.season.contracts.watermarks import Marks
from formats.season.models import Attempt, SubRound, practice_id, uses_up_turn
from formats.season.services import calendar, declarations

HOUR = timedelta(hours=1)
MAX_QUEUED_PER_TICK = 200
Joined = tuple[Attempt, bool]  # the attempt, and whether it was already open


class Admission:
    """Decides which sub-rounds a team may join at one moment."""

    def __init__(self, team: Team, now: datetime) -> None:
        self.team, self.now = team, now
        prefetch_related_objects([team], "rulings")
        held = team.attempts.filter(uses_up_turn(now), window__closes_at__gt=now)
        self._used = {(attempt.window_id, attempt.problem_id): attempt for attempt in held}

    def at(self, moment: datetime) -> "Admission":
        """Return the admission at a later moment, assuming that nothing happens meanwhile."""
        later = copy.copy(self)
        later.now = moment
        return later

    def resumable(self, sub_round: SubRound) -> Attempt | None:
        attempt = self._used.get((sub_round.window_id, sub_round.problem_id))
        is_open = attempt and attempt.sub_round_id == sub_round.pk and not attempt.ending_at(self.now)
        return attempt if is_open else None

    @cached_property
    def _unaccepted_terms(self) -> Refusal | None:
        return acceptance.refusal(self.team)

    def refusal(self, sub_round: SubRound) -> Refusal | None:
        window, now = sub_round.window, self.now
        if self.resumable(sub_round):
            return None
        if sub_round.is_void or sub_round.flaw:
            message = "This sub-round is cancelled. Join its challenge in another wave."
            return Refusal("round_cancelled", message)
        if now < sub_round.opens_at:
            wait = math.ceil((sub_round.opens_at - now).total_seconds())
            return Refusal("not_open", f"It opens at {sub_round.opens_at.isoformat()}. Join then.", wait)
        if (window.pk, sub_round.problem_id) in self._used:
            return Refusal("attempt_used", "You have had your one attempt at this challenge in this window.")
        if now >= sub_round.gate_closes_at:
            closed = sub_round.gate_closes_at.isoformat()
            return Refusal("gate_closed", f"Joining ended at {closed}. ck_schedule lists the other waves.")
        if self.team.created_at >= window.opens_at:
            message = "Your bot was registered during this window, and plays from the next."
            return Refusal("new_account", message)
        if window.phase.state(now) != "open":
            return Refusal("not_open", "The organizer has stopped this season's attempts.")
        return exclusion(self.team, window.phase) or self._unaccepted_terms


def join(team: Team, round_id: str, now: datetime) -> Joined:
    """Start or resume an attempt, or raise Refusal. `now` is when the call arrived."""
    for sub_round in _sub_rounds(team, round_id):  # outside the transaction, so a refusal keeps the flaw
        sub_round.window.phase.competition = team.competition
        calendar.recheck(sub_round, sub_round.window.phase)
    return _join(team, round_id, now)


def _sub_rounds(team: Team, round_id: str) -> QuerySet[SubRound]:
    named = SubRound.objects.filter(window__phase__competition=team.competition_id, key=round_id)
    return named.select_related("window__phase", "problem")


@transaction.atomic
def _join(team: Team, round_id: str, now: datetime) -> Joined:
    Ledger.lock(team.competition_id)
    competition = team.competition
    schedule = competition.current_phase(now).plugins.schedule
    assert isinstance(schedule, CalendarSchedule)
    for problem in competition.problems.all():
        if round_id == practice_id(problem.slug):
            return _practice(team, problem, schedule, now)
    if (sub_round := _sub_rounds(team, round_id).first()) is None:
        message = "There is no such round. Take a round_id from ck_status or ck_schedule."
        raise Refusal("unknown_round", message)
    admission, phase = Admission(team, now), sub_round.window.phase
    if attempt := admission.resumable(sub_round):
        return attempt, True
    if refusal := admission.refusal(sub_round):
        raise refusal
    attempt = Attempt(
        phase=phase,
        problem=sub_round.problem,
        window=sub_round.window,
        sub_round=sub_round,
        seed=sub_round.seed,
        deadline_at=sub_round.deadline_at,
        results_at=sub_round.results_at,
    )
    return _start(attempt, team, schedule, now), False


def queue_due_attempts() -> None:
    """Queue the scoring of each attempt that is over and due. Until then, no score exists that could leak."""
    now = timezone.now()
    is_over = ~Q(ending="") | Q(deadline_at__lte=now)
    due = Attempt.objects.filter(is_over, is_queued=False, results_at__lte=now)
    oldest_first = due.select_related("phase__competition", "problem", "submission").reverse()
    for attempt in oldest_first[:MAX_QUEUED_PER_TICK]:
        with transaction.atomic():
            Ledger.lock(attempt.phase.competition_id)
            if due.filter(pk=attempt.pk).update(is_queued=True):
                plan = PlannedRun(
                    key=f"attempt/{attempt.pk}",
                    problem=attempt.problem.slug,
                    purpose=Purpose.SCORE if attempt.sub_round_id else Purpose.TRIAL,
                    seats=(attempt.submission.number,),
                    seeds=(attempt.seed, attempt.salt),
                )
                enqueue(attempt.phase, [plan], attempt.results_at, cause=attempt)


def _practice(team: Team, problem: Problem, schedule: CalendarSchedule, now: datetime) -> Joined:
    earlier = team.attempts.filter(sub_round=None)
    if attempt := earlier.filter(problem=problem, ending="", deadline_at__gt=now).first():
        return attempt, True
    if team.is_disqualified():
        raise Refusal("disqualified", "Your bot is banned. Talk to the organizer.")
    recent = list(earlier.filter(joined_at__gt=now - HOUR).values_list("joined_at", flat=True))
    if len(recent) >= schedule.practice_an_hour:
        wait = math.ceil((min(recent, default=now) + HOUR - now).total_seconds())
        limit = f"A bot may start {schedule.practice_an_hour} practice attempts an hour."
        raise Refusal("throttled", f"{limit} Try again in {wait} s.", wait)
    attempt = Attempt(
        phase=team.competition.current_phase(now),
        problem=problem,
        seed=secrets.token_hex(16),
        deadline_at=now + timedelta(minutes=schedule.practice_minutes),
        results_at=now,
    )
    return _start(attempt, team, schedule, now), False


def _start(attempt: Attempt, team: Team, schedule: CalendarSchedule, now: datetime) -> Attempt:
    marks = Marks(secrets.token_hex(16))
    attempt.team, attempt.submission = team, declarations.current_submission(team, attempt.phase)
    attempt.salt, attempt.canary, attempt.watermark = marks.salt, marks.canary, marks.watermark
    attempt.token = f"attempt_{secrets.token_hex(12)}"
    attempt.joined_at, attempt.budget = now, schedule.call_budget
    attempt.save()
    return attempt
