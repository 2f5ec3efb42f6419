"""Each team's entry for a final, and the final in which those are run on the hidden test cases."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from competitions import extensions
from competitions.boards import board_store
from competitions.judging import planning
from competitions.judging.queueing import enqueue
from competitions.models import Batch, Finalist, Phase, Run, Submission, Team
from competitions.models.ledger import barred_in
from competitions.models.withdrawals import is_void
from competitions.phases import lookup
from competitions.refusal import Refusal
from competitions.schedules.contract import Candidate, Purpose

NO_FINAL = "This competition has no final that teams pick an entry for."


@dataclass(frozen=True)
class Choice:
    submission: int | None
    picked: bool  # by the team; otherwise it is its best
    locked: bool


def is_played(phase: Phase) -> bool:
    chosen = phase.competition.plugins
    return chosen.schedule.plays_final and bool(chosen.scoring.final_table(chosen.measures))


def has_choice(phase: Phase) -> bool:
    """Whether teams choose an entry in this phase: for its own final, or for a blind one that follows."""
    return not phase.is_blind and (is_played(phase) or _blind_after(phase) is not None)


def choice(phase: Phase, team: Team) -> Choice:
    """The team's entry for the final, as it stands. Raises Refusal."""
    locked = _is_locked(phase := _choosing(phase))
    finalist = phase.finalists.filter(team=team).select_related("submission").first()
    if finalist and (_is_fixed(phase) or _stands(finalist.submission)):
        return Choice(finalist.submission.number, finalist.is_picked, locked)
    return Choice(_defaults(phase, [team.pk]).get(team.pk), False, locked)


@transaction.atomic
def pick(phase: Phase, team: Team, number: int | None) -> None:
    """None goes back to the team's best. Raises Refusal."""
    if _is_locked(phase := _choosing(lookup.lock_phase(phase))):
        raise Refusal("final_started", "The final has started, so your entry for it is fixed.")
    submission = team.submissions.filter(phase=phase, number=number or 0).first()
    if number is not None and not (submission and _stands(submission)):
        raise Refusal(
            "invalid", "Pick a submission of your team, in this phase, that has passed and is not void."
        )
    phase.finalists.filter(team=team).delete()
    if submission:
        phase.finalists.create(team=team, submission=submission, is_picked=True)


def start(phase: Phase) -> None:
    """Fix each team's entry, and queue its runs. Again, it only takes in teams that were reinstated.

    The phase must come from `rounds.locked`, and the caller saves it. Raises Refusal.
    """
    if not is_played(phase):
        raise Refusal("no_final_entry", NO_FINAL)
    if phase.state(timezone.now()) not in ("frozen", "closed"):
        raise Refusal("still_open", "Freeze the uploads first, or wait until the phase ends.")
    if waiting := phase.submissions.filter(status__in=Submission.UNFINISHED).count():
        raise Refusal("round_unfinished", f"Entries are still being run: {waiting}. Let them finish.")
    _check_none_open(phase)
    if refusal := open_rejudge(phase):
        raise refusal
    if not fix_choices(phase):
        raise Refusal("no_entries", "No team is on the board, so nobody could play.")
    phase.final_started_at = phase.final_started_at or timezone.now()
    queue(phase)
    if not phase.runs.filter(purpose=Purpose.FINAL).exists():
        raise Refusal("no_cases", "There are no test cases. Add some first.")


def open_rejudge(phase: Phase) -> Refusal | None:
    if batch := phase.batches.filter(Batch.OPEN_REJUDGE).first():
        return Refusal(
            "in_batch", f"{batch} could change the teams' best entries. Apply or discard it first."
        )
    return None


def fix_choices(phase: Phase) -> bool:
    """A team that has no pick that stands gets its best. Says whether any team has one."""
    for finalist in () if _is_fixed(phase) else phase.finalists.select_related("submission"):
        if not _stands(finalist.submission):
            finalist.delete()
    best = _defaults(phase)
    Finalist.objects.bulk_create(
        Finalist(phase=phase, team_id=each.team_id, submission=each, is_picked=False)
        for each in phase.competition.submissions.filter(number__in=best.values(), is_upload=True).exclude(
            team__in=phase.finalists.values("team")
        )
    )
    return bool(best)


def queue(phase: Phase) -> None:
    """The runs that the finalists lack, if the final has started."""
    schedule = phase.competition.plugins.schedule
    if not (phase.final_started_at and schedule.plays_final):
        return
    existing = set(phase.runs.filter(purpose=Purpose.FINAL).values_list("key", flat=True))
    for finalist in phase.finalists.select_related("submission", "team"):
        if not finalist.team.is_disqualified(phase):
            situation = planning.situation(phase, Candidate(finalist.submission.number, {}))
            plans = [plan for plan in schedule.plan_final(situation) if plan.key not in existing]
            enqueue(phase, plans, finalist.submission.submitted_at, cause=finalist.submission)


def check_is_complete(phase: Phase) -> None:
    """Raises Refusal if a final that is played could still change."""
    if not (is_played(phase) and phase.final_started_at):
        return
    _check_none_open(phase)
    if missing := board_store().best_entries(phase).keys() - set(
        phase.runs.filter(purpose=Purpose.FINAL).values_list("submission__team", flat=True)
    ):
        raise Refusal(
            "teams_missing", f"Teams that have not played the final: {len(missing)}. Add them first."
        )


def _check_none_open(phase: Phase) -> None:
    """An entry that waits for the organizer may be its team's best, or its only one."""
    is_open = Q(state__in=Run.PARKED) | Q(state=Run.State.CANCELLED, purpose=Purpose.FINAL)
    parked = phase.runs.filter(is_open, batch=None).exclude(purpose=Purpose.PRACTICE)
    barred = barred_in(phase)
    if count := parked.exclude(submission__team__in=barred).count():
        message = f"Runs that are held, or have an open infrastructure error: {count}. Deal with them first."
        raise Refusal("errors_open", message)


def _choosing(phase: Phase) -> Phase:
    """During a blind final, the choice is that of the phase before."""
    if phase.is_blind:
        phase = phase.previous() or phase
    if not has_choice(phase):
        raise Refusal("no_final_entry", NO_FINAL)
    return phase


def _blind_after(phase: Phase) -> Phase | None:
    following = phase.competition.phases.filter(starts_at__gt=phase.starts_at).first()
    return following if following and following.is_blind else None


def _is_locked(phase: Phase) -> bool:
    """Whether it is too late for teams to choose."""
    blind = _blind_after(phase)
    return _is_fixed(phase) or bool(blind and blind.starts_at <= timezone.now() and not phase.paused_at)


def _is_fixed(phase: Phase) -> bool:
    return bool(phase.final_started_at or ((blind := _blind_after(phase)) and blind.is_seated))


def _defaults(phase: Phase, teams: list[int] | None = None) -> dict[int, int]:
    """By team, its best entry. Where there are rounds, that is the one that plays them."""
    active = active_entries(phase, phase.competition.submissions.all())
    return dict(board_store().best_entries(phase, teams) if active is None else active)


def active_entries(phase: Phase, among: QuerySet[Submission]) -> Mapping[int, int] | None:
    """Return, by team, the submission that plays the next round. It is None if there are no rounds."""
    answers = (each.active_entries(phase, among) for each in extensions.of(phase.competition))
    return next((answer for answer in answers if answer is not None), None)


def _stands(submission: Submission) -> bool:
    """A rejudge can fail an entry that was picked, and rulings can void all of its results."""
    is_cancelled = submission.status == Submission.Status.CANCELLED
    return submission.is_scored and not is_cancelled and not is_void(submission)
