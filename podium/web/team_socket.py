"""The WebSocket on which a team gets its own latest submissions, whenever one of them changes."""

import json
import time
from collections import defaultdict
from collections.abc import Iterator

from channels.db import database_sync_to_async
from django.db.models import Count, Max, Q
from django.http import Http404
from django.template.loader import render_to_string
from django.utils import timezone

from competitions.models import Competition, Run, Submission
from leaderboards.live.change_watcher import ChangeWatcher
from leaderboards.live.consumer import CompetitionConsumer
from podium.web.pages import uploads

# A team's rank and its place in the queue depend on other teams, and are looked at this often.
RECHECK_SECONDS = 10
RECHECK_SECONDS_WHILE_WAITING = 2
FIELDS = ("status", "verdict", "score", "points", "queue_position", "set_aside")


def _versions(teams: list[int]) -> Iterator[tuple[int, object]]:
    own = Submission.objects.filter(team__in=teams).order_by()
    newest = dict(own.values_list("team").annotate(Max("pk")))
    waiting = defaultdict(set)
    unfinished = own.filter(status__in=Submission.UNFINISHED).values_list("team", "pk", "status")
    for team, *state in unfinished.annotate(done=Count("runs", filter=Q(runs__state=Run.State.DONE))):
        waiting[team].add(tuple(state))
    for team in teams:
        seconds = RECHECK_SECONDS_WHILE_WAITING if team in waiting else RECHECK_SECONDS
        yield (
            team,
            (newest.get(team), waiting[team], (time.time() + team) // seconds),
        )  # not all teams at once


class TeamConsumer(CompetitionConsumer[None]):
    watcher = ChangeWatcher(_versions, lambda key: None)
    last = ""

    def find_key(self, competition: Competition) -> int:
        if competition.stoppage or (team := self.admitted()[1].team) is None:
            raise Http404
        return team.pk

    async def show(self, state: None) -> None:
        text = await database_sync_to_async(self._read)()
        if text != self.last:  # a repeat would reveal the progress of a blind final
            self.last = text
            await self.send(text)

    def _read(self) -> str:
        competition, viewer = self.admitted()
        if competition.stoppage or not (viewer.team and self.key and viewer.team.pk == self.key[0]):
            raise Http404
        context = uploads.of_team(viewer, competition.current_phase(timezone.now()))
        if self.form == "json":
            rows = [
                {"id": each.number, **{name: getattr(each, name) for name in FIELDS}}
                for each in context["history"]
            ]
            return json.dumps({"submissions": rows})
        context |= {"competition": competition, "team": viewer.team}
        with timezone.override(competition.time_zone):
            return json.dumps(
                {name: render_to_string(f"podium/_{name}.html", context) for name in ("gate", "history")}
            )
