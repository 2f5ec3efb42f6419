"""The WebSocket for announcements and answers, which also keeps the state in a page's header current."""

import json
from collections.abc import Iterator

from channels.db import database_sync_to_async
from django.db.models import prefetch_related_objects
from django.template.loader import render_to_string
from django.utils import timezone

from competitions import disclosure
from competitions.api.messages import MessageSerializer
from competitions.models import Competition, Ledger, Phase
from competitions.phases.countdown import Moment
from leaderboards.live.change_watcher import ChangeWatcher, Key
from leaderboards.live.consumer import CompetitionConsumer
from leaderboards.snapshot import PAGE_ROWS


def _text(competition: Competition, viewer: disclosure.Viewer, form: str) -> str:
    visible = disclosure.messages(viewer, competition)
    if form == "json":
        return json.dumps({"messages": MessageSerializer(visible[:PAGE_ROWS], many=True).data})
    news, now = visible.exclude(text="").first(), timezone.now()
    prefetch_related_objects([competition], "phases")
    context = {"competition": competition, "viewer": viewer, "news": news, "page": visible[:PAGE_ROWS]}
    with timezone.override(competition.time_zone):
        parts = {name: render_to_string(f"podium/_{name}.html", context) for name in ("news", "messages")}
        headers = {
            phase.slug: render_to_string("podium/_phase.html", {"phase_moment": Moment.of(phase, now)})
            for phase in competition.phases.all()
        }
    return json.dumps({**parts, "phases": headers, "current": competition.current_phase(now).slug})


def _versions(keys: list[int]) -> Iterator[tuple[int, object]]:
    phases, now = (
        list(Phase.objects.filter(competition__in=keys).defer("seeds", "planned_times")),
        timezone.now(),
    )
    for key, messages, is_draft in Ledger.objects.filter(pk__in=keys).values_list(
        "pk", "messages", "competition__is_draft"
    ):
        own = (each for each in phases if each.competition_id == key)
        yield (
            key,
            (
                messages,
                is_draft,
                [(each.state(now), each.starts_at, each.ends_at, each.is_revealed) for each in own],
            ),
        )


def _for_visitors(key: Key) -> str:
    """Return the text for anonymous visitors, or "" if they may not see the competition."""
    competition = Competition.objects.get(pk=key[0])
    return _text(competition, disclosure.VISITOR, key[1]) if disclosure.VISITOR.may_visit(competition) else ""


class MessagesConsumer(CompetitionConsumer[str]):
    watcher = ChangeWatcher(_versions, _for_visitors)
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
