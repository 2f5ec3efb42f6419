"""Keeps a phase's windows equal to what its schedule says, and each instance fit to be played."""

import hashlib
import secrets
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import Max, Q
from django.utils import timezone

from competitions.models import Ledger, Phase
from formats.season.contracts.challenge import ToolChallenge
from formats.season.contracts.schedule import CalendarSchedule, PlannedWindow
from formats.season.models import SubRound, Window

SEEDS_TRIED = 3
TIMES = ("opens_at", "gate_closes_at", "deadline_at", "results_at")


@transaction.atomic
def lay_out(phase: Phase) -> None:
    """A window in which anyone has played stays as it is. Others move, and keep their commitments."""
    Ledger.lock(phase.competition_id)
    competition, chosen = phase.competition, phase.competition.plugins
    is_used = Q(attempts__isnull=False) | Q(sub_rounds__is_void=True)
    last_used = phase.windows.filter(is_used).aggregate(number=Max("number"))["number"] or 0
    kept = list(phase.windows.filter(number__lte=last_used).values_list("closes_at", flat=True))
    planned = []
    if isinstance(chosen.schedule, CalendarSchedule):
        opening = phase.starts_at.astimezone(ZoneInfo(competition.time_zone))
        windows = chosen.schedule.windows(opening, list(chosen.challenges), kept)
        planned = [window for window in windows if not phase.ends_at or window.closes_at <= phase.ends_at]
    phase.windows.filter(number__gt=len(kept) + len(planned)).delete()
    for number, plan in enumerate(planned, len(kept) + 1):
        _place(phase, number, plan)
    staying = SubRound.objects.filter(window__phase=phase, window__number__lte=last_used)
    for sub_round in staying.filter(gate_closes_at__gt=timezone.now()):
        recheck(sub_round, phase)


def recheck(sub_round: SubRound, phase: Phase) -> None:
    """It costs nothing unless the challenge or the budget has changed, as by an upgrade."""
    before = sub_round.checked
    _check(sub_round, phase)
    if sub_round.checked != before:
        sub_round.save(update_fields=["checked", "flaw"])


def _check(sub_round: SubRound, phase: Phase) -> None:
    """Try the instance, unless it was tried under these very rules. The caller saves the finding."""
    chosen = phase.competition.plugins
    challenge, schedule = chosen.challenges[sub_round.problem.slug], chosen.schedule
    if not (isinstance(challenge, ToolChallenge) and isinstance(schedule, CalendarSchedule)):
        return
    rules = (sub_round.seed, challenge, challenge.version, schedule.call_budget)
    if sub_round.checked != (digest := hashlib.sha256(repr(rules).encode()).hexdigest()):
        sub_round.checked = digest
        try:
            sub_round.flaw = challenge.flaw(sub_round.seed, schedule.call_budget)
        except Exception as error:
            sub_round.flaw = f"The challenge raised {error!r}."


def _place(phase: Phase, number: int, plan: PlannedWindow) -> None:
    window = phase.windows.filter(number=number).first() or Window(phase=phase, number=number)
    if window.pk and window.closes_at <= timezone.now() < plan.closes_at:  # its seeds have been revealed
        window.sub_rounds.all().delete()
    window.opens_at, window.closes_at = plan.opens_at, plan.closes_at
    window.save()
    problems = {problem.slug: problem for problem in phase.competition.problems.all()}
    old = {(each.wave, each.problem.slug): each for each in window.sub_rounds.select_related("problem")}
    for each in plan.sub_rounds:
        sub_round = old.pop((each.wave, each.problem), None)
        sub_round = sub_round or _drawn(
            SubRound(window=window, wave=each.wave, problem=problems[each.problem]), phase
        )
        _check(sub_round, phase)
        sub_round.key, sub_round.is_examined = f"{phase.slug}-{number}-{each.wave}-{each.problem}", False
        for name in TIMES:
            setattr(sub_round, name, getattr(each, name))
        sub_round.save()
    window.sub_rounds.filter(pk__in=[each.pk for each in old.values()]).delete()


def _drawn(sub_round: SubRound, phase: Phase) -> SubRound:
    """Before its commitment is out, a seed that fails the check can still give way to another."""
    for _ in range(SEEDS_TRIED):
        sub_round.seed = secrets.token_hex(16)
        _check(sub_round, phase)
        if not sub_round.flaw:
            break
    return sub_round
