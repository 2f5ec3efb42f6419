"""Live boards. A socket gets a snapshot, then an update whenever the board's number goes up.

Every message holds the whole first page. Changes that come close together are therefore sent as one, and
a client that missed some has nothing to catch up on.
"""

import asyncio
import json
import logging
from collections import Counter
from typing import Any
from urllib.parse import parse_qs

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from channels.layers import get_channel_layer
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string

from competitions.models import Competition, Phase
from leaderboards.models import Board
from leaderboards.snapshot import chosen_phase, snapshot

TAIL_EVERY_SECONDS = 0.1

logger = logging.getLogger(__name__)


def _messages(phase: Phase, kind: str) -> dict[str, Any]:
    """The message in both forms, each made once for all sockets. Pages ask for the HTML."""
    board = snapshot(phase)
    head = {"type": kind, "number": board["number"]}
    return {
        "number": board["number"],
        "json": json.dumps({**head, "board": board}),
        "html": json.dumps({**head, "html": render_to_string("podium/_board.html", {"board": board})}),
    }


class Tail:
    """Carries changes, which workers commit to the database, into Channels. It runs while anyone watches."""

    def __init__(self) -> None:
        self._watchers: Counter[int] = Counter()
        self._sent: dict[int, int] = {}
        self._task: asyncio.Task[None] | None = None

    def watch(self, phase_id: int) -> None:
        self._watchers[phase_id] += 1
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._run())

    def unwatch(self, phase_id: int) -> None:
        self._watchers -= Counter([phase_id])

    async def _run(self) -> None:
        while self._watchers:
            try:
                for phase_id, messages in await database_sync_to_async(self._changes)(list(self._watchers)):
                    await get_channel_layer().group_send(_group(phase_id), {"type": "update", **messages})
                    self._sent[phase_id] = messages["number"]
            except Exception:
                logger.exception("Could not send board updates.")
                await asyncio.sleep(1)
            await asyncio.sleep(TAIL_EVERY_SECONDS)

    def _changes(self, phase_ids: list[int]) -> list[tuple[int, dict[str, Any]]]:
        versions = Board.objects.filter(pk__in=phase_ids).values_list("pk", "version")
        changed = [phase_id for phase_id, version in versions if version != self._sent.get(phase_id)]
        return [(phase.pk, _messages(phase, "update")) for phase in Phase.objects.filter(pk__in=changed)]


tail = Tail()


def _group(phase_id: int) -> str:
    return f"podium.board.{phase_id}"


class BoardConsumer(AsyncWebsocketConsumer):
    """Takes `?phase=SLUG`. It shows what any visitor may see, so it asks for no credentials."""

    phase: Phase | None = None

    async def connect(self) -> None:
        query = parse_qs(self.scope["query_string"].decode(errors="replace"))
        self.form = "html" if query.get("format") == ["html"] else "json"
        try:
            self.phase = phase = await database_sync_to_async(self._find)(query.get("phase", [""])[0])
        except Http404:
            await self.close()
            return
        tail.watch(phase.pk)
        # Join before reading, so that no change falls between the snapshot and the updates.
        await self.channel_layer.group_add(_group(phase.pk), self.channel_name)
        messages = await database_sync_to_async(_messages)(phase, "snapshot")
        await self.accept()
        await self._send(messages)

    async def disconnect(self, code: int) -> None:
        if self.phase:
            tail.unwatch(self.phase.pk)
            await self.channel_layer.group_discard(_group(self.phase.pk), self.channel_name)

    async def update(self, messages: dict[str, Any]) -> None:
        if messages["number"] > self.number:
            await self._send(messages)

    async def _send(self, messages: dict[str, Any]) -> None:
        self.number: int = messages["number"]
        await self.send(messages[self.form])

    def _find(self, phase: str) -> Phase:
        return chosen_phase(
            get_object_or_404(Competition, slug=self.scope["url_route"]["kwargs"]["slug"]), phase
        )
