"""Chooses each team's entry for a final, and runs the final on the hidden test cases."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from competitions import extensions
from competitions.boards import board_store
from competitions.judging import planning
from competitions.judging.queueing import enqueue
from competitions.models import Batch, Finalist, Phase, Run, Submission, Team
from competitions.models.ledger_queries import barred_in
from competitions.models.withdrawals import is_void
from competitions.phases import lookup
from competitions.refusal import Refusal
from competitions.schedules.contract import Candidate, Purpose

NO_FINAL = "This competition has no final that teams pick an entry for."


@dataclass(frozen=True)
class Choice:
    """A team's entries for the final."""

    picks: Sequence[int]
    defaults: Sequence[int]  # its best other entries, which fill the places that are left
    limit: int
    locked: bool

    @property
    def submissions(self) -> list[int]:
        return [*self.picks, *self.defaults]

    @property
    def submission(self) -> int | None:
        return next(iter(self.submissions), None)

    @property
    def picked(self) -> bool:
        return bool(self.picks)


def is_played(phase: Phase) -> bool:
    plugins = phase.plugins
    return plugins.schedule.plays_final and bool(plugins.scoring.final_table(plugins.measures))


def is_planned(phase: Phase) -> bool:
    """Return whether the scoring has a final, and there is something to rank it on."""
    plugins = phase.plugins
    if not plugins.scoring.final_table(plugins.measures):
        return False
    measures = extensions.phase_measures(phase, plugins.measures)
    return measures.cases is None or measures.cases.final > 0


def has_choice(phase: Phase) -> bool:
    """Return whether teams choose an entry in this phase, for its own final or a blind final after it."""
    return not phase.is_blind and (is_played(phase) or _blind_after(phase) is not None)


def choice(phase: Phase, team: Team, problem: str = "") -> Choice:
    """Return the team's entries for a problem, as `Submission.problem` names it. Raises Refusal."""
    locked = _is_locked(phase := _choice_phase(phase))
    limit = phase.plugins.scoring.final_entries()
    stored = phase.finalists.filter(team=team, problem=problem).select_related("submission").order_by("pk")
    counting = [each for each in stored if _has_final_started(phase) or _is_valid_pick(each.submission)]
    picks = [each.submission.number for each in counting if each.is_picked]
    others = [each.submission for each in counting if not each.is_picked]
    if not (counting and _has_final_started(phase)):
        others += _default_entries(phase, [team.pk])
    own = (each.number for each in others if (each.team_id, each.problem) == (team.pk, problem))
    defaults = [number for number in dict.fromkeys(own) if number not in picks]
    return Choice(picks, defaults[: max(0, limit - len(picks))], limit, locked)


@transaction.atomic
def pick(phase: Phase, team: Team, numbers: Sequence[int], problem: str = "") -> None:
    """Replace the team's picks for the final. Raises Refusal if they are late or invalid."""
    if _is_locked(phase := _choice_phase(lookup.lock_phase(phase))):
        raise Refusal("final_started", "The final has started, so your entry for it is fixed.")
    if len(set(numbers)) > (limit := phase.plugins.scoring.final_entries()):
        raise Refusal("invalid", f"Your team can have at most {limit} pick(s) for the final.")
    own = team.submissions.filter(phase=phase, number__in=numbers, problem=problem)
    valid = {each.number: each for each in own if _is_valid_pick(each)}
    if valid.keys() != set(numbers):
        message = "Pick a submission of your team, in this phase, that has passed and is not void."
        raise Refusal("invalid", message)
    phase.finalists.filter(team=team, problem=problem).delete()
    for number in dict.fromkeys(numbers):
        phase.finalists.create(team=team, submission=valid[number], problem=problem, is_picked=True)


@transaction.atomic
def mark(submission: Submission, is_picked: bool) -> None:
    """Add a pick, or take it back. Where a team has only one, a new pick replaces it. Raises Refusal."""
    phase = lookup.lock_phase(submission.phase)
    current = choice(phase, submission.team, submission.problem)
    kept = [each for each in current.picks if each != submission.number and current.limit > 1]
    pick(phase, submission.team, [*kept, *[submission.number] * is_picked], submission.problem)


def start(phase: Phase) -> None:
    """Lock in each team's entry, and queue its runs. A second call only adds teams that were reinstated.

    `phase` must come from `lookup.lock_phase`, and the caller saves it. Raises Refusal.
    """
    if not is_played(phase):
        raise Refusal("no_final_entry", NO_FINAL)
    if phase.state(timezone.now()) not in ("frozen", "closed"):
        raise Refusal("still_open", "Freeze the uploads first, or wait until the phase ends.")
    if waiting := phase.submissions.filter(status__in=Submission.UNFINISHED).count():
        raise Refusal("round_unfinished", f"Entries are still being run: {waiting}. Let them finish.")
    _check_no_parked_runs(phase)
    if refusal := open_rejudge(phase):
        raise refusal
    if not lock_in_choices(phase):
        raise Refusal("no_entries", "No team is on the board, so nobody could play.")
    phase.final_started_at = phase.final_started_at or timezone.now()
    queue(phase)
    if not phase.runs.filter(purpose=Purpose.FINAL).exists():
        raise Refusal("no_cases", "There are no test cases. Add some under Cases first.")


def open_rejudge(phase: Phase) -> Refusal | None:
    if batch := phase.batches.filter(Batch.OPEN_REJUDGE).first():
        message = f"{batch} could change the teams' best entries. Apply or discard it first."
        return Refusal("in_batch", message)
    return None


def lock_in_choices(phase: Phase) -> bool:
    """Fill each team's free places with its best entries. Return whether any team has a best entry."""
    for finalist in () if _has_final_started(phase) else phase.finalists.select_related("submission"):
        if not _is_valid_pick(finalist.submission):
            finalist.delete()
    best, limit = _default_entries(phase), phase.plugins.scoring.final_entries()
    chosen = set(phase.finalists.values_list("submission", flat=True))
    taken = Counter(phase.finalists.values_list("team", "problem"))
    complete, added = set(taken) if _has_final_started(phase) else set(), []
    for each in (each for each in best if each.is_upload and each.pk not in chosen):
        if (place := (each.team_id, each.problem)) not in complete and taken[place] < limit:
            taken[place] += 1
            added.append(
                Finalist(
                    phase=phase, team_id=each.team_id, submission=each, problem=each.problem, is_picked=False
                )
            )
    Finalist.objects.bulk_create(added)
    return bool(best)


def queue(phase: Phase) -> None:
    """Queue the finalists' missing runs, if the final has started."""
    schedule = phase.plugins.schedule
    if not (phase.final_started_at and schedule.plays_final):
        return
    existing = set(phase.runs.filter(purpose=Purpose.FINAL).values_list("key", flat=True))
    for finalist in phase.finalists.select_related("submission", "team"):
        if not finalist.team.is_disqualified(phase):
            situation = planning.situation(phase, Candidate(finalist.submission.number, {}), finalist.problem)
            plans = [plan for plan in schedule.plan_final(situation) if plan.key not in existing]
            enqueue(phase, plans, finalist.submission.submitted_at, cause=finalist.submission)


def check_is_complete(phase: Phase) -> None:
    """Check that the final's results can no longer change. Raises Refusal if they can."""
    if not (is_played(phase) and phase.final_started_at):
        return
    _check_no_parked_runs(phase)
    played = phase.runs.filter(purpose=Purpose.FINAL).values_list("submission__team", flat=True)
    ranked = phase.competition.submissions.filter(number__in=board_store().best_entries(phase))
    if missing := set(ranked.values_list("team", flat=True)) - set(played):
        message = f"Teams that have not played the final: {len(missing)}. Add them first."
        raise Refusal("teams_missing", message)


def _check_no_parked_runs(phase: Phase) -> None:
    """Raise Refusal if a run waits for the organizer. Its entry may be a team's best, or its only one."""
    is_open = Q(state__in=Run.PARKED) | Q(state=Run.State.CANCELLED, purpose=Purpose.FINAL)
    parked = phase.runs.filter(is_open, batch=None).exclude(purpose=Purpose.PRACTICE)
    if count := parked.exclude(submission__team__in=barred_in(phase)).count():
        message = f"Runs that are held, or have an open infrastructure error: {count}. Deal with them first."
        raise Refusal("errors_open", message)


def _choice_phase(phase: Phase) -> Phase:
    """Return the phase in which teams choose. For a blind final, that is the phase before."""
    if phase.is_blind:
        phase = phase.previous() or phase
    if not has_choice(phase):
        raise Refusal("no_final_entry", NO_FINAL)
    return phase


def _blind_after(phase: Phase) -> Phase | None:
    following = phase.competition.phases.filter(starts_at__gt=phase.starts_at).first()
    return following if following and following.is_blind else None


def _is_locked(phase: Phase) -> bool:
    """Return whether it is too late for teams to choose."""
    blind = _blind_after(phase)
    is_blind_due = bool(blind and blind.starts_at <= timezone.now() and not phase.paused_at)
    return is_blind_due or _has_final_started(phase)


def _has_final_started(phase: Phase) -> bool:
    return bool(phase.final_started_at or ((blind := _blind_after(phase)) and blind.is_seated))


def _default_entries(phase: Phase, teams: list[int] | None = None) -> list[Submission]:
    """Return each team's default entries: the one that plays rounds if there are any, or else its best."""
    active = active_entries(phase, phase.competition.submissions.all())
    numbers = board_store().best_entries(phase, teams) if active is None else active.values()
    found = {each.number: each for each in phase.competition.submissions.filter(number__in=numbers)}
    return [found[number] for number in dict.fromkeys(numbers)]


def active_entries(phase: Phase, among: QuerySet[Submission]) -> Mapping[int, int] | None:
    """Return, by team, the submission that plays the next round. It is None if there are no rounds."""
    answers = (each.active_entries(phase, among) for each in extensions.of(phase.competition))
    return next((answer for answer in answers if answer is not None), None)


def _is_valid_pick(submission: Submission) -> bool:
    """Return whether a pick still counts. A rejudge can fail it, and rulings can void all its results."""
    is_cancelled = submission.status == Submission.Status.CANCELLED
    return submission.is_scored and not is_cancelled and not is_void(submission)
