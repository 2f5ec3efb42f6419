"""Connects tournaments to Podium."""

import itertools
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Any

from django.db.models import QuerySet
from django.urls import reverse

from competitions.disclosure import Viewer
from competitions.extensions import Example, Extension, Tab
from competitions.models import Competition, Phase, Submission
from competitions.phases.countdown import Moment
from competitions.refusal import Refusal
from formats.tournament.models import stage_of
from formats.tournament.scoring import LINEUP
from formats.tournament.services import consequences, drawing, playing
from formats.tournament.stages.schedule import StageSchedule
from scoring import ledger
from scoring.contract import Measures

if TYPE_CHECKING:
    from podium.client import Client
    from podium.server.supervisor import Server

EXAMPLE_TEAMS = 6


class TournamentExtension(Extension):
    def applies_to(self, competition: Competition) -> bool:
        return any(isinstance(each, StageSchedule) for each in competition.plugins.schedules)

    def periodic_tasks(self) -> Mapping[Callable[[], object], float]:
        return {playing.advance_stages: 0.5}

    def settings_saved(self, competition: Competition) -> None:
        drawing.sync_stages(competition)

    def measures(self, phase: Phase, measures: Measures) -> Measures:
        if not ((stage := stage_of(phase)) and stage.drawn_at):
            return measures
        return replace(measures, format_data={**measures.format_data, LINEUP: stage.lineup().as_json()})

    def upload_obstacle(self, phase: Phase) -> Refusal | None:
        if _is_stage(phase) and not _following(phase):
            return Refusal("not_open", f"The entries are locked for {phase}, and no stage follows it.")
        return None

    def active_entries(self, phase: Phase, among: QuerySet[Submission]) -> Mapping[int, int] | None:
        if (stage := stage_of(phase)) and stage.drawn_at and not (stage.is_over and _following(phase)):
            known = set(among.values_list("number", flat=True))
            return {team: number for team, number in stage.entries if number in known}
        coming = phase if stage and not stage.drawn_at else _following(phase)
        return drawing.entries(coming, among) if coming and _is_stage(coming) else None

    def admitted_teams(self, phase: Phase) -> set[int] | None:
        return {team for team, _ in stage.entries} if (stage := stage_of(phase)) and stage.drawn_at else None

    def consequences(
        self, phase: Phase, results: Sequence[ledger.Result], rulings: Sequence[ledger.Ruling]
    ) -> Iterable[str]:
        return consequences.of(phase, results, rulings)

    # The site

    def tabs(self, competition: Competition, viewer: Viewer) -> list[Tab]:
        return [Tab("Tournament", reverse("podium:bracket", args=[competition.slug]), ("tournament/series",))]

    def moment(self, moment: Moment, now: datetime) -> Moment:
        if moment.state == "paused" or not ((stage := stage_of(moment.phase)) and stage.drawn_at):
            return moment
        if not stage.is_over:
            return replace(moment, state="running", event="", at=None)
        return moment if _following(moment.phase) else replace(moment, state="closed", event="", at=None)

    def page_context(self, page: str, context: Mapping[str, Any]) -> Mapping[str, Any]:
        if page == "admin/room" and (stage := stage_of(context["phase"])):
            return {"stage": stage, "stage_step": self.next_step(context["phase"])}
        return {}

    # The admin

    def admin_tabs(self, competition: Competition) -> list[tuple[str, str]]:
        return [("Stages", reverse("admin:competition-stages", args=[competition.slug]))]

    def next_step(self, phase: Phase) -> str:
        if (stage := stage_of(phase)) is None or stage.is_over:
            return ""
        if not stage.drawn_at:
            return f"The stage has not been drawn. {drawing.obstacle(stage)}".strip()
        if stage.schedule.hold_results:
            return "Reveal the stage's matches, under Stages."
        return "Wait for the stage's matches. If a run is broken or cancelled, retry it."

    def archive_obstacles(self, competition: Competition) -> Iterator[str]:
        for stage in filter(None, map(stage_of, competition.phases.all())):
            if stage.drawn_at and not stage.is_over:
                yield f"{stage} has matches with no public result."

    # Demos and rehearsals

    def examples(self, competition: Competition, is_demo: bool) -> Sequence[Example]:
        """Enter each example for several teams, if there are too few for groups."""
        paths = [path for each in competition.plugins.challenges.values() for path in each.examples]
        copies = (
            Example(path, f"{path.stem} {number}") for number in range(2, EXAMPLE_TEAMS + 1) for path in paths
        )
        return [
            *(Example(path, path.stem) for path in paths),
            *itertools.islice(copies, max(0, EXAMPLE_TEAMS - len(paths))),
        ]

    def start_demo(self, competition: Competition, address: str, token: str) -> Iterable[str]:
        from formats.tournament import rehearsal

        threading.Thread(target=rehearsal.run_demo, args=(competition.pk,), daemon=True).start()
        return ()

    def rehearse(self, server: "Server", visitor: "Client", phase: Phase, say: Callable[[str], None]) -> None:
        from formats.tournament import rehearsal

        if stage := stage_of(phase):
            rehearsal.play_stage(server, visitor, stage, say)


def _is_stage(phase: Phase) -> bool:
    return isinstance(phase.plugins.schedule, StageSchedule)


def _following(phase: Phase) -> Phase | None:
    return next((each for each in phase.competition.phases.all() if each.starts_at > phase.starts_at), None)
