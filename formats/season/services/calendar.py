"""Keeps a phase's windows equal to its schedule's plan, and checks that each instance can be played."""

import hashlib
import secrets
from datetime import datetime
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import Max, Q
from django.utils import timezone

from competitions import events
from competitions.models import Ledger, Phase, Team
from formats.season.contracts.challenge import ToolChallenge
from formats.season.contracts.schedule import CalendarSchedule, PlannedWindow
from formats.season.models import SubRound, Window

SEEDS_TRIED = 3
TIMES = ("opens_at", "gate_closes_at", "deadline_at", "results_at")


@transaction.atomic
def sync_windows(phase: Phase) -> None:
    """Update the windows from the schedule. Played windows stay; the others move, and keep their seeds."""
    Ledger.lock(phase.competition_id)
    competition, plugins = phase.competition, phase.plugins
    is_used = Q(attempts__isnull=False) | Q(sub_rounds__is_void=True)
    last_used = phase.windows.filter(is_used).aggregate(number=Max("number"))["number"] or 0
    kept = list(phase.windows.filter(number__lte=last_used).values_list("closes_at", flat=True))
    planned = []
    if isinstance(plugins.schedule, CalendarSchedule):
        opening = phase.starts_at.astimezone(ZoneInfo(competition.time_zone))
        windows = plugins.schedule.windows(opening, list(plugins.challenges), kept)
        planned = [window for window in windows if not phase.ends_at or window.closes_at <= phase.ends_at]
    phase.windows.filter(number__gt=len(kept) + len(planned)).delete()
    for number, plan in enumerate(planned, len(kept) + 1):
        _save_window(phase, number, plan)
    staying = SubRound.objects.filter(window__phase=phase, window__number__lte=last_used)
    for sub_round in staying.filter(gate_closes_at__gt=timezone.now()):
        recheck(sub_round, phase)


def missed_window(team: Team, now: datetime) -> tuple[Window | None, Window | None]:
    """Return the open window that the team was registered too late for, if any, and the next window."""
    windows = Window.objects.filter(phase__competition=team.competition_id).order_by("opens_at")
    missed = windows.filter(opens_at__lte=team.created_at, closes_at__gt=now).first()
    return missed, windows.filter(opens_at__gt=now).first()


def recheck(sub_round: SubRound, phase: Phase) -> None:
    """Check the instance again if the challenge or the budget has changed, such as after an upgrade."""
    before = sub_round.checked
    _check(sub_round, phase)
    if sub_round.checked != before:
        sub_round.save(update_fields=["checked", "flaw"])


def _check(sub_round: SubRound, phase: Phase) -> None:
    """Try the instance, unless it was tried under the same rules. The caller saves the result."""
    plugins = phase.plugins
    challenge, schedule = plugins.challenges[sub_round.problem.slug], plugins.schedule
    if not (isinstance(challenge, ToolChallenge) and isinstance(schedule, CalendarSchedule)):
        return
    rules = (sub_round.seed, challenge, challenge.version, schedule.call_budget)
    if sub_round.checked != (digest := hashlib.sha256(repr(rules).encode()).hexdigest()):
        sub_round.checked = digest
        try:
            sub_round.flaw = challenge.flaw(sub_round.seed, schedule.call_budget)
        except Exception as error:
            sub_round.flaw = f"The challenge raised {error!r}."


def _save_window(phase: Phase, number: int, plan: PlannedWindow) -> None:
    window = phase.windows.filter(number=number).first() or Window(phase=phase, number=number)
    if window.pk and window.closes_at <= timezone.now() < plan.closes_at:  # its seeds have been revealed
        window.sub_rounds.all().delete()
    window.opens_at, window.closes_at = plan.opens_at, plan.closes_at
    window.save()
    problems = {problem.slug: problem for problem in phase.competition.problems.all()}
    old = {(each.wave, each.problem.slug): each for each in window.sub_rounds.select_related("problem")}
    for each in plan.sub_rounds:
        if (sub_round := old.pop((each.wave, each.problem), None)) is None:
            sub_round = SubRound(window=window, wave=each.wave, problem=problems[each.problem])
            _draw_seed(sub_round, phase)
        _check(sub_round, phase)
        sub_round.key, sub_round.is_examined = f"{phase.slug}-{number}-{each.wave}-{each.problem}", False
        for name in TIMES:
            setattr(sub_round, name, getattr(each, name))
        sub_round.save()
    window.sub_rounds.filter(pk__in=[each.pk for each in old.values()]).delete()


def _draw_seed(sub_round: SubRound, phase: Phase) -> None:
    """Give a new sub-round a seed. Its commitment is not public yet, so a flawed seed can be replaced."""
    for _ in range(SEEDS_TRIED):
        sub_round.seed = secrets.token_hex(16)
        _check(sub_round, phase)
        if not sub_round.flaw:
            break


def announce_openings() -> None:
    """Publish the opening of each sub-round that can be joined now. This is a periodic task."""
    now = timezone.now()
    playing = SubRound.objects.filter(is_examined=False, deadline_at__gt=now, is_void=False, flaw="")
    due = playing.filter(is_announced=False, opens_at__lte=now, gate_closes_at__gt=now)
    for each in due.select_related("window__phase__competition", "problem"):
        phase = each.window.phase
        details: dict[str, str | int] = {"round_id": each.key, "problem": each.problem.slug}
        details |= {"window": each.window.number, "wave": each.wave}
        details |= {
            name: getattr(each, name).isoformat() for name in ("opens_at", "gate_closes_at", "deadline_at")
        }
        with transaction.atomic():
            if phase.state(now) == "open" and due.filter(pk=each.pk).update(is_announced=True):
                events.publish(
                    events.RoundOpened(phase.competition_id, phase.pk, f"Round {each.key}", details)
                )
