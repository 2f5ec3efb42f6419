"""Starting rounds: when the schedule's time has come, or when the organizer asks."""

import secrets
from dataclasses import asdict, dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from django.db import transaction
from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from competitions import events
from competitions.boards import board_store
from competitions.judging.queueing import enqueue
from competitions.models import Ledger, Phase, Run, Submission, barred_in
from competitions.phases import admission
from competitions.phases.error_logging import logging_errors
from competitions.phases.lookup import lock_phase
from competitions.plugins.plugin_set import Choice
from competitions.plugins.registry import SCHEDULES
from competitions.refusal import Refusal
from competitions.schedules.contract import PlannedRun, Purpose
from competitions.submissions.house_bots import house_entries
from formats.ladder.contracts import Lobby, RoundSchedule
from formats.ladder.models import Round


class State(StrEnum):
    SCHEDULED = "scheduled"  # the next round has a time
    CONVERGING = "converging"  # the last rounds follow each other at once
    PAUSED = "paused"
    WAITING = "waiting"  # for a first entry
    OVER = "over"


@dataclass(frozen=True)
class RoundStatus:
    """The state of a phase's rounds."""

    state: State
    number: int  # of the last round that started; 0 before the first
    unplayed: int  # its matches that are queued or running
    rounds_left: int | None
    next_at: datetime | None


def round_status(phase: Phase) -> RoundStatus | None:
    """Return the state of the phase's rounds, or None if the schedule has no rounds."""
    schedule = phase.plugins.schedule
    if not isinstance(schedule, RoundSchedule):
        return None
    last = phase.rounds.only("number", "started_at", "phase_id").last()
    due = schedule.next_round_at(phase.starts_at, last.started_at if last else None)
    is_past_the_end = phase.ends_at is not None and max(due, timezone.now()) >= phase.ends_at
    if phase.has_open_seeds or phase.rounds_left == 0 or (phase.rounds_left is None and is_past_the_end):
        state = State.OVER
    elif phase.rounds_paused or phase.competition.phases.exclude(paused_at=None).exists():
        state = State.PAUSED
    elif not (phase.is_seated or _passed_submissions(phase).exists()):
        state = State.WAITING
    else:
        state = State.CONVERGING if phase.rounds_left else State.SCHEDULED
    return RoundStatus(
        state=state,
        number=last.number if last else 0,
        unplayed=last.runs.filter(state__in=Run.UNFINISHED).count() if last else 0,
        rounds_left=phase.rounds_left,
        next_at=due if state is State.SCHEDULED else None,
    )


def active_entries(phase: Phase, among: QuerySet[Submission] | None = None) -> dict[int, int]:
    """Return, by team, the number of its newest submission that passed, in this phase or an earlier one."""
    passed = _passed_submissions(phase)
    passed = passed if among is None else passed.filter(pk__in=among.values("pk"))
    return dict(passed.order_by().values("team").annotate(newest=Max("number")).values_list("team", "newest"))


def start_due_rounds() -> None:
    """Start the rounds that are due. This reads the database, so missed and repeated calls do no harm."""
    now = timezone.now()
    is_open = Q(rounds_left=None) & (Q(ends_at=None) | Q(ends_at__gt=now))
    phases = Phase.objects.filter(is_open | Q(rounds_left__gt=0), starts_at__lte=now, rounds_paused=False)
    for phase in phases.select_related("competition"):
        with logging_errors("next round", phase):
            if _is_due(phase):
                with transaction.atomic():
                    if _is_due(phase := lock_phase(phase)):
                        start_round(phase)


def start_round(phase: Phase) -> Round | None:
    """Draw a round and queue its matches, unless the schedule has finished. Raises Refusal.

    The phase must come from `lock_phase`.
    """
    plugins, status = phase.plugins, round_status(phase)
    if status is None:
        raise Refusal("no_rounds", "This competition's schedule has no rounds.")
    if timezone.now() < phase.starts_at:
        raise Refusal("not_open", "The phase has not started yet.")
    if _awaits_finalists(phase):
        raise Refusal("no_entries", "The teams' final entries are not all ready yet.")
    if status.unplayed or _awaits_results(phase):
        raise Refusal("round_unfinished", f"Round {status.number} is still being played. Try again after it.")
    if not (entries := active_entries(phase)):
        raise Refusal("no_entries", "No team has an entry that has passed its trial, so nobody could play.")
    strengths = board_store().strengths(phase, entries)
    started = Round(
        phase=phase,
        number=status.number + 1,
        started_at=timezone.now(),
        schedule=plugins.schedule_name,
        settings=plugins.schedule.settings(),
        seed=secrets.token_hex(16),
        strengths=sorted([number, strengths[team]] for team, number in entries.items()),
        seats={problem: challenge.seats for problem, challenge in plugins.challenges.items()},
        house=house_entries(phase),
        ledger_length=Ledger.lock(phase.competition_id).length,
    )
    schedule = plugins.schedule
    assert isinstance(schedule, RoundSchedule)
    if schedule.has_finished(draw := started.as_draw(schedule.sees_results)):
        phase.rounds_left = 0
        phase.save(update_fields=["rounds_left"])
        board_store().refresh(phase)
        return None
    started.save()
    plans = [
        PlannedRun(
            key=f"round/{started.number}/{index}",
            problem=lobby.problem,
            purpose=Purpose.SCORE,
            seats=lobby.seats,
            seeds=(lobby.seed,),
            stage=lobby.stage,
        )
        for index, lobby in enumerate(schedule.draw(draw), 1)
    ]
    enqueue(phase, plans, started.started_at, cause=started)
    details: dict[str, str | int] = {"round": started.number}
    events.publish(events.RoundOpened(phase.competition_id, phase.pk, f"Round {started.number}", details))
    if phase.rounds_left:
        phase.rounds_left -= 1
        phase.save(update_fields=["rounds_left"])
    board_store().refresh(phase)
    return started


def drawn_lobbies(round_: Round) -> list[Lobby]:
    """Repeat the round's draw from its saved inputs, and return the lobbies."""
    schedule = Choice(plugin=round_.schedule, settings=round_.settings).build(SCHEDULES)
    assert isinstance(schedule, RoundSchedule)
    return list(schedule.draw(round_.as_draw(schedule.sees_results)))


def played_lobbies(round_: Round) -> list[Lobby]:
    """Return the lobbies of the round's actual runs."""
    runs = round_.runs.select_related("problem").prefetch_related("seats__submission")
    return [
        Lobby(
            run.problem.slug,
            tuple(seat.submission.number for seat in run.seats.all()),
            run.seeds[0],
            run.stage_name,
        )
        for run in runs
    ]


def _is_due(phase: Phase) -> bool:
    status = round_status(phase)
    # A late round delays the next, which then has the newest standings.
    if status is None or status.unplayed or _awaits_finalists(phase) or _awaits_results(phase):
        return False
    if board_store().is_updating(phase):
        return False
    if status.state is State.CONVERGING:  # a trial that is under way ends first, so that its entry plays
        return not phase.submissions.filter(status__in=Submission.UNFINISHED).exists()
    return bool(status.next_at and status.next_at <= timezone.now()) and _passed_submissions(phase).exists()


def _awaits_results(phase: Phase) -> bool:
    """Return whether the schedule needs results of the last round that are missing or hidden."""
    schedule = phase.plugins.schedule
    if not (isinstance(schedule, RoundSchedule) and schedule.sees_results and (last := phase.rounds.last())):
        return False
    is_frozen = phase.hides(last.started_at) and not phase.is_blind  # a draw is public, and would tell
    return is_frozen or last.runs.filter(state__in=Run.PARKED).exists()


def _awaits_finalists(phase: Phase) -> bool:
    unfinished = phase.submissions.filter(status__in=Submission.UNDECIDED)
    return phase.is_blind and (not phase.is_seated or unfinished.exists())


def _passed_submissions(phase: Phase) -> QuerySet[Submission]:
    own = Q(phase=phase) if phase.is_blind else Q(phase__starts_at__lte=phase.starts_at)
    passed = phase.competition.submissions.filter(own, status=Submission.Status.SUCCEEDED)
    if (admitted := admission.admitted(phase)) is not None:
        passed = passed.filter(team__in=admitted)
    return passed.filter(team__is_house=False).exclude(team__in=barred_in(phase))


def round_status_as_json(phase: Phase) -> dict[str, Any] | None:
    if (status := round_status(phase)) is None:
        return None
    return {**asdict(status), "next_at": status.next_at and status.next_at.isoformat()}
