"""Makes a stage's draw: which entries play it, and how they are seeded."""

import random
from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from competitions import events
from competitions.boards import board_store
from competitions.judging.queueing import reserve_matches
from competitions.models import Competition, Phase, Submission, barred_in, is_void
from competitions.phases import admission
from competitions.phases.controls import changing
from competitions.refusal import Refusal
from formats.tournament.models import Stage, stage_of
from formats.tournament.services import results
from formats.tournament.stages.schedule import StageSchedule
from scoring.ledger import Action
from scoring.plugin import SettingsError, did_you_mean

MAX_MATCHES = 10_000


def sync_stages(competition: Competition) -> None:
    """Give each phase with a stage's schedule its `Stage`. Raises SettingsError."""
    stages = {each.phase_id: each for each in Stage.objects.filter(phase__competition=competition)}
    for index, phase in enumerate(competition.phases.all()):
        stage, is_stage = stages.get(phase.pk), isinstance(phase.plugins.schedule, StageSchedule)
        if stage and stage.drawn_at and (changed := _changed_rules(stage.rules, phase)):
            raise SettingsError(
                f"{phase} has been drawn, so its {changed} cannot change. "
                "To change it, pause the phase, and discard the draw under Stages."
            )
        if is_stage and not index:
            raise SettingsError(
                f"{phase} plays the entries of earlier phases, so it needs a phase before it."
            )
        if is_stage and phase.is_blind:
            raise SettingsError(
                f"{phase} is a tournament stage, so it cannot be blind. Use its hold_results."
            )
        if is_stage:
            Stage.objects.update_or_create(phase=phase, defaults={"seen_length": None})


def _rules(phase: Phase) -> dict[str, Any]:
    schedule = phase.plugins.schedule
    adjustable = schedule.adjustable if isinstance(schedule, StageSchedule) else ()
    fixed = {name: value for name, value in schedule.settings().items() if name not in adjustable}
    return {"schedule": phase.plugins.schedule_name, **fixed}


def _changed_rules(stored: dict[str, Any], phase: Phase) -> str:
    current = _rules(phase)
    return next((name for name, value in stored.items() if current.get(name) != value), "")


def entries(phase: Phase, among: QuerySet[Submission] | None = None) -> dict[int, int]:
    """Return, by team, its newest submission from before the phase that has passed and is not void."""
    passed = (phase.competition.submissions.all() if among is None else among).filter(
        phase__starts_at__lt=phase.starts_at, status=Submission.Status.SUCCEEDED, is_upload=True
    )
    void = [each.pk for each in passed.filter(runs__result__rulings__action=Action.VOID) if is_void(each)]
    ranked = passed.filter(team__is_baseline=False, team__is_guest=False)  # a guest could knock a team out
    eligible = ranked.filter(team__is_author=False).exclude(pk__in=void)
    return dict(eligible.exclude(team__in=barred_in(phase)).order_by("number").values_list("team", "number"))


def seeded_entries(stage: Stage) -> dict[int, int]:
    """Return the entries that a draw would have now, the best seed first."""
    phase, found = stage.phase, entries(stage.phase)
    admitted = None if admission.undecided(phase) else admission.admitted(phase)
    teams = sorted(team for team in found if admitted is None or team in admitted)
    random.Random(stage.secret).shuffle(teams)
    if stage.schedule.seeding == "ranks" and (source := phase.ranking_phase()):
        ranks = board_store().ranks(source)
        teams.sort(key=lambda team: ranks.get(team, len(ranks) + 1))
        teams = teams if stage.chosen_seeds else stage.schedule.seeded(teams, _groups(source))
    chosen = {team: index for index, team in enumerate(stage.chosen_seeds)}
    return {team: found[team] for team in sorted(teams, key=lambda team: chosen.get(team, len(chosen)))}


def _groups(source: Phase) -> dict[int, tuple[str, int]]:
    stage = stage_of(source)
    standings = results.progress(stage, is_public=True).standings if stage and stage.drawn_at else ()
    return {
        team: (str(cells["group"]), int(cells["place"] or 0))
        for team, _, cells in standings
        if "group" in cells
    }


def obstacle(stage: Stage) -> str:
    """Return why the stage cannot be drawn now, for organizers, or "" if it can."""
    phase = stage.phase
    if phase.competition.is_draft or phase.state(timezone.now()) == "upcoming":
        return "It is drawn when its phase starts."
    if phase.competition.phases.exclude(paused_at=None).exists():
        return "The competition is paused."
    earlier = phase.competition.phases.filter(starts_at__lt=phase.starts_at)
    if reason := next(filter(None, map(admission.unsettled, earlier)), ""):
        return reason
    if (count := len(seeded_entries(stage))) < 2:
        return f"It needs two teams with an entry from an earlier phase, and has {count}."
    if (matches := stage.schedule.slots(count)) > MAX_MATCHES:
        return f"It would have {matches:,} matches, and the limit is {MAX_MATCHES:,}. Use groups, or Swiss."
    return ""


def draw(stage: Stage) -> None:
    """Lock the entries and the seeds. Call this under the competition's lock, if there is no `obstacle`."""
    stage.entries = [list(each) for each in seeded_entries(stage).items()]
    count = stage.schedule.slots(len(stage.entries)) * stage.schedule.max_games
    stage.first_number = reserve_matches(stage.phase.competition, count).start
    stage.drawn_at, stage.rules = timezone.now(), _rules(stage.phase)
    details: dict[str, str | int] = {"drawn_at": stage.drawn_at.isoformat()}
    events.publish(events.RoundOpened(stage.phase.competition_id, stage.phase_id, str(stage.phase), details))


def discard(phase: Phase) -> None:
    """Undo the draw. The stage is drawn again once nothing stops it. Raises Refusal."""
    with changing(phase) as current:
        if not ((stage := stage_of(current)) and stage.drawn_at):
            raise Refusal("no_change", f"{phase} has not been drawn.")
        results.drop_unplayed(stage, keep=())
        results.mark_superseded(stage, public=())
        stage.drawn_at, stage.entries, stage.pairings, stage.is_over, stage.seen_length = (
            None,
            [],
            [],
            False,
            None,
        )
        stage.save()


def choose_seeds(phase: Phase, names: Sequence[str]) -> None:
    """Seed these teams first, in this order. Raises Refusal."""
    with changing(phase) as current:
        if (stage := stage_of(current)) is None or stage.drawn_at:
            raise Refusal("no_change", f"{phase} has been drawn, so its seeds are fixed.")
        teams = {_folded(each.name): each for each in current.competition.teams.filter(is_house=False)}
        chosen: list[int] = []
        for name in filter(None, map(str.strip, names)):
            if (team := teams.get(_folded(name))) is None:
                advice = did_you_mean(name, [each.name for each in teams.values()])
                raise Refusal("invalid", f"There is no team {name[:80]!r}. {advice}".strip())
            if team.pk in chosen:
                raise Refusal("invalid", f"{team} is listed twice.")
            chosen.append(team.pk)
        stage.chosen_seeds = chosen
        stage.save()


def _folded(name: str) -> str:
    return " ".join(name.casefold().split())
