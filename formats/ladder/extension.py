"""Connects the ladder to Podium."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from competitions.disclosure import VISITOR, Viewer
from competitions.extensions import Control, Extension, Tab
from competitions.models import Competition, Phase, Submission
from formats.ladder import controls, practice, services, visibility
from formats.ladder.contracts import RoundSchedule

if TYPE_CHECKING:
    from podium.client import Client
    from podium.server.supervisor import Server

MATCHES_ON_TEAM_PAGE = 10


class LadderExtension(Extension):
    """Shows the matches of any challenge with several seats, and starts rounds if the schedule has them."""

    def applies_to(self, competition: Competition) -> bool:
        plugins = competition.plugins
        return plugins.measures.seats > 1 or any(
            isinstance(each, RoundSchedule) for each in plugins.schedules
        )

    def periodic_tasks(self) -> Mapping[Callable[[], object], float]:
        return {services.start_due_rounds: 1}

    def tabs(self, competition: Competition, viewer: Viewer) -> list[Tab]:
        tabs = [Tab("Matches", reverse("podium:matches", args=[competition.slug]), ("ladder/match",))]
        if viewer.team and practice.is_offered(competition.current_phase(timezone.now())):
            tabs.append(Tab("Practice", reverse("podium:practice", args=[competition.slug])))
        return tabs

    def page_context(self, page: str, context: Mapping[str, Any]) -> Mapping[str, Any]:
        if page == "admin/room":
            return {"rounds": services.round_status(context["phase"])}
        team = context["team"]["id"] if page == "team" else context.get("team")
        if page not in ("team", "own_team") or not team:
            return {}
        viewer, competition, phase = context["viewer"], context["competition"], context["phase"]
        own = visibility.matches(viewer, competition, team=team).filter(phase=phase)
        matches = visibility.show_matches(viewer, competition, list(own[:MATCHES_ON_TEAM_PAGE]))
        return {"matches": matches, "rounds": services.round_status_as_json(phase)}

    def board_fields(self) -> Mapping[str, Any]:
        from formats.ladder.api import LatestMatchSerializer, RoundsSerializer

        matches = LatestMatchSerializer(many=True, help_text="The latest that were played.")
        return {"matches": matches, "rounds": RoundsSerializer(allow_null=True)}

    def board_data(self, phase: Phase) -> Mapping[str, Any]:
        matches = visibility.latest_matches(phase) if self.applies_to(phase.competition) else []
        return {"matches": matches, "rounds": services.round_status_as_json(phase)}

    def featured_replay(self, competition: Competition, board: Mapping[str, Any]) -> dict[str, Any] | None:
        numbers = [each["match"] for each in board["matches"][:1]]
        latest = list(visibility.matches(VISITOR, competition).filter(match__in=numbers))
        return next(map(visibility.match_replay, visibility.show_matches(VISITOR, competition, latest)), None)

    def controls(self) -> Mapping[str, Control]:
        return controls.CONTROLS

    def next_step(self, phase: Phase) -> str:
        if not (status := services.round_status(phase)):
            return ""
        if status.rounds_left is None:
            return "Play the last rounds, so that every team's last entry is rated. Then publish the final."
        return "Wait for the last rounds." if status.rounds_left or status.unplayed else ""

    def active_entries(self, phase: Phase, among: QuerySet[Submission]) -> Mapping[int, int] | None:
        has_rounds = isinstance(phase.plugins.schedule, RoundSchedule)
        return services.active_entries(phase, among) if has_rounds else None

    def rehearse(self, server: "Server", visitor: "Client", phase: Phase, say: Callable[[str], None]) -> None:
        from formats.ladder import rehearsal

        if services.round_status(phase):
            rehearsal.play_rounds(server, visitor, phase, say)
