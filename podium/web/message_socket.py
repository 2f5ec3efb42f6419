"""The WebSocket for announcements and answers. It sends the newest visible messages on every change."""

import json

from channels.db import database_sync_to_async
from django.template.loader import render_to_string
from django.utils import timezone

from competitions import disclosure
from competitions.api.messages import MessageSerializer
from competitions.models import Competition, Ledger
from leaderboards.live.change_watcher import ChangeWatcher, Key
from leaderboards.live.consumer import CompetitionConsumer
from leaderboards.snapshot import PAGE_ROWS


def _text(competition: Competition, viewer: disclosure.Viewer, form: str) -> str:
    visible = disclosure.messages(viewer, competition)
    if form == "json":
        return json.dumps({"messages": MessageSerializer(visible[:PAGE_ROWS], many=True).data})
    news = visible.exclude(text="").first()
    context = {"competition": competition, "viewer": viewer, "news": news, "page": visible[:PAGE_ROWS]}
    with timezone.override(competition.time_zone):
        parts = {name: render_to_string(f"podium/_{name}.html", context) for name in ("news", "messages")}
    return json.dumps(parts)


def _for_visitors(key: Key) -> str:
    """Return the text for anonymous visitors, or "" if they may not see the competition."""
    competition = Competition.objects.get(pk=key[0])
    return _text(competition, disclosure.VISITOR, key[1]) if disclosure.VISITOR.may_visit(competition) else ""


class MessagesConsumer(CompetitionConsumer[str]):
    watcher = ChangeWatcher(
        lambda keys: Ledger.objects.filter(pk__in=keys).values_list("pk", "messages"), _for_visitors
    )
    last = ""

    def find_key(self, competition: Competition) -> int:
        return competition.pk

    async def show(self, state: str) -> None:
        text = (self.is_anonymous and state) or await database_sync_to_async(self._read)()
        if text != self.last:  # a repeat would reveal that another team has asked a question
            self.last = text
            await self.send(text)

    def _read(self) -> str:
        competition, viewer = self.admitted()
        return _text(competition, disclosure.VISITOR if self.form == "projector" else viewer, self.form)
