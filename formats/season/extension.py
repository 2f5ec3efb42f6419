"""Connects the season to Podium."""

import shlex
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from http import HTTPStatus
from typing import TYPE_CHECKING, Any

from django import forms
from django.contrib import admin
from django.contrib.admin.widgets import AutocompleteSelect
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from competitions.disclosure import Viewer
from competitions.extensions import ChecklistItem, Extension, Tab
from competitions.models import Competition, Phase, Ruling
from competitions.phases.countdown import Moment
from formats.season import visibility
from formats.season.contracts.challenge import ToolChallenge
from formats.season.models import Attempt, Call, FairPlayFlag, SubRound
from formats.season.services import attempts, calendar, fair_play_flags, outages, voiding
from leaderboards.snapshot import PAGE_ROWS

if TYPE_CHECKING:
    from podium.client import Client
    from podium.server.supervisor import Server


class SeasonExtension(Extension):
    """Lets remote agents play challenges with tools, in the windows of a calendar."""

    team_page = "podium:connect"
    refusal_statuses = {
        **dict.fromkeys(["gate_closed", "new_account"], HTTPStatus.FORBIDDEN),
        **dict.fromkeys(["unknown_round", "unknown_tool", "unknown_attempt"], HTTPStatus.NOT_FOUND),
        **dict.fromkeys(["attempt_used", "attempt_closed"], HTTPStatus.CONFLICT),
        **dict.fromkeys(["round_cancelled", "model_locked"], HTTPStatus.CONFLICT),
    }

    def applies_to(self, competition: Competition) -> bool:
        return bool(competition.plugins.challenge_of(ToolChallenge))

    def periodic_tasks(self) -> Mapping[Callable[[], object], float]:
        tasks = [attempts.queue_due_attempts, fair_play_flags.examine_finished, outages.watch_sub_rounds]
        return dict.fromkeys([*tasks, calendar.announce_openings], 1)

    def tabs(self, competition: Competition, viewer: Viewer) -> Iterator[Tab]:
        yield Tab("Schedule", reverse("podium:schedule", args=[competition.slug]))
        yield Tab("Attempts", reverse("podium:attempts", args=[competition.slug]), ("season/attempt",))
        yield Tab("Connect", reverse("podium:connect", args=[competition.slug]))
        for each in (playbooks := visibility.playbooks(viewer, competition)):
            label = f"Playbook: {each.phase.title}" if len(playbooks) > 1 else "Playbook"
            yield Tab(label, each.get_absolute_url(), is_last=True)

    def moment(self, moment: Moment, now: datetime) -> Moment:
        """While the phase is open, count down to the next opening or close of a window."""
        if moment.state != "open" or not (windows := list(moment.phase.windows.all())):
            return moment
        if (window := next((each for each in windows if now < each.closes_at), None)) is None:
            coming = moment.phase.competition.coming_phase(now)
            if coming:
                return replace(moment, state="between", event=f"{coming} starts", at=coming.starts_at)
            return replace(moment, state="closed", event="", at=None)
        if now < window.opens_at:
            return replace(moment, event=f"Window {window.number} opens", at=window.opens_at)
        return replace(moment, event=f"Window {window.number} closes", at=window.closes_at)

    def page_context(self, page: str, context: Mapping[str, Any]) -> Mapping[str, Any]:
        if page in ("own_team", "season/connect", "season/schedule") and (team := context["viewer"].team):
            window, following = calendar.missed_window(team, timezone.now())
            return {"joined_during": window, "next_window": following}
        if page != "team":
            return {}
        visible = visibility.attempts(context["viewer"], context["competition"])
        own = visible.filter(team=context["team"]["id"], phase=context["phase"])
        return {"attempts": visibility.show_attempts(context["viewer"], list(own[:PAGE_ROWS]))}

    def board_fields(self) -> Mapping[str, Any]:
        from formats.season.api import LatestAttemptSerializer

        return {"attempts": LatestAttemptSerializer(many=True)}

    def board_data(self, phase: Phase) -> Mapping[str, Any]:
        return {"attempts": visibility.latest_attempts(phase) if self.applies_to(phase.competition) else []}

    def admin_tabs(self, competition: Competition) -> list[tuple[str, str]]:
        from competitions.admin.scope import list_url

        return [("Attempts", list_url(Attempt, competition)), ("Sub-rounds", list_url(SubRound, competition))]

    def alerts(self, competition: Competition) -> Iterator[tuple[int, str, str]]:
        from competitions.admin.scope import list_url

        flags = FairPlayFlag.objects.filter(attempt__phase__competition=competition, is_open=True)
        yield flags.count(), "Fair-play flags", list_url(FairPlayFlag, competition)

    def checklist(self, competition: Competition) -> Iterator[ChecklistItem]:
        own = SubRound.objects.filter(window__phase__competition=competition)
        if count := own.filter(flaw="", deadline_at__gt=timezone.now()).count():
            text = f"The reference solver gets the full score in {count} coming sub-rounds."
            yield ChecklistItem("succeeded", text)
        if first := (flawed := own.exclude(flaw="")).first():
            text = f"Sub-rounds that failed their check, and stay shut: {flawed.count()}."
            yield ChecklistItem("caution", f"{text} {first}: {first.flaw}")
        for phase in competition.phases.filter(windows=None):
            yield ChecklistItem("caution", f"No window fits into the phase {phase.slug}.")

    def download_rows(self, competition: Competition) -> Iterator[dict[str, Any]]:
        return visibility.download_rows(competition)

    def archive_obstacles(self, competition: Competition) -> Iterator[str]:
        counted = Attempt.objects.filter(phase__competition=competition, window__isnull=False)
        if count := counted.filter(is_queued=False).count():
            yield f"Attempts that have not been scored yet: {count}."

    def settings_saved(self, competition: Competition) -> None:
        for phase in competition.phases.all():
            calendar.sync_windows(phase)

    def apply_ruling(self, ruling: Ruling) -> None:
        voiding.apply_ruling(ruling)

    def ruling_fields(self, request: HttpRequest) -> Mapping[str, forms.Field]:
        from competitions.admin.scope import for_organizer

        widget = AutocompleteSelect(Call._meta.get_field("attempt"), admin.site)  # any key to Attempt will do
        own = for_organizer(Attempt.objects.all(), request)
        return {"attempt": forms.ModelChoiceField(own, required=False, widget=widget)}

    def start_demo(self, competition: Competition, address: str, token: str) -> list[str]:
        from formats.season.rehearsal import play_demo  # the MCP client is slow to import

        threading.Thread(target=play_demo, args=(address, competition), daemon=True).start()
        command = f"{shlex.quote(sys.executable)} -m podium.example_bot {address}/mcp {token} --practice"
        return [f"  To practise     {command}"]

    def rehearse(self, server: "Server", visitor: "Client", phase: Phase, say: Callable[[str], None]) -> None:
        from formats.season.rehearsal import play_window

        play_window(server, visitor, phase, say)
