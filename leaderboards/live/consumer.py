"""What the sockets of a competition share: who is listening, and whether they may."""

import asyncio
import logging
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from typing import Any, Generic
from urllib.parse import parse_qs, urlsplit

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.http import Http404, HttpRequest
from django.http.cookie import parse_cookie
from django.shortcuts import get_object_or_404

from competitions.disclosure import VISITOR, Viewer
from competitions.models import Competition
from competitions.refusal import Refusal
from competitions.teams import rate_limits, sessions, tokens
from leaderboards.live.change_watcher import ChangeWatcher, Key, T

logger = logging.getLogger(__name__)


class CompetitionConsumer(AsyncWebsocketConsumer, Generic[T]):
    """Pages ask for `?format=html`, and the projector for `?format=projector`."""

    channel_layer_alias = None  # its tail listens to the layer, once for all sockets
    tail: ChangeWatcher[T]
    key: Key | None = None

    def find_key(self, competition: Competition) -> int:
        raise NotImplementedError

    async def show(self, state: T) -> None:
        """Raises Http404 if the listener may no longer listen."""
        raise NotImplementedError

    async def connect(self) -> None:
        query = parse_qs(self.scope["query_string"].decode(errors="replace"))
        self.query = {name: values[0] for name, values in query.items()}
        self.form = form if (form := self.query.get("format", "")) in ("html", "projector") else "json"
        try:
            found = await database_sync_to_async(self._first_key)()
        except (Http404, Refusal):
            await self.close()
            return
        self.key = key = found, self.form
        self._has_news = asyncio.Event()
        self.tail.join(key, self._hear)  # first, so that no change falls before the updates
        await self.accept()
        self._sending = asyncio.create_task(self._keep_sending(key))

    def _first_key(self) -> int:
        if (token := _bearer(self._headers)) and not tokens.team_with(tokens.token_digest(token)):
            rate_limits.wrong_token((self.scope.get("client") or [""])[0])
        return self.find_key(self.admitted()[0])

    async def __call__(self, *arguments: Any) -> None:
        try:
            await super().__call__(*arguments)
        finally:
            if self.key:
                self.tail.leave(self.key, self._hear)
            if hasattr(self, "_sending"):
                self._sending.cancel()

    def _hear(self, state: T) -> None:
        """Only the latest is kept, so a slow client holds up nobody, and fills no memory."""
        self._latest = state
        self._has_news.set()

    async def _keep_sending(self, key: Key) -> None:
        try:
            await self.show(await database_sync_to_async(self.tail.present)(key))
            while await self._has_news.wait():
                self._has_news.clear()
                await self.show(self._latest)
        except Exception as error:  # the client connects again, and is then told whether it may
            if not isinstance(error, Http404 | OSError):
                logger.exception("A socket failed.")
            with suppress(RuntimeError, OSError):
                await self.close()

    @cached_property
    def _headers(self) -> dict[str, str]:
        return {name.decode(): value.decode("latin-1") for name, value in self.scope["headers"]}

    @property
    def is_anonymous(self) -> bool:
        cookies = self._headers.get("cookie", "")
        return "authorization" not in self._headers and settings.SESSION_COOKIE_NAME not in cookies

    def admitted(self) -> tuple[Competition, Viewer]:
        """It is asked anew each time, since a token can be revoked. Raises Http404."""
        competition = get_object_or_404(Competition, slug=self.scope["url_route"]["kwargs"]["slug"])
        if not (viewer := _viewer(self._headers, competition)).may_visit(competition):
            raise Http404
        return competition, viewer


def _bearer(headers: dict[str, str]) -> str:
    return headers.get("authorization", "").strip().partition(" ")[2]


def _viewer(headers: dict[str, str], competition: Competition) -> Viewer:
    if token := _bearer(headers):
        return Viewer.with_token_of(tokens.team_with(tokens.token_digest(token)), competition)
    try:
        is_foreign = "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host")
    except ValueError:
        is_foreign = True
    if is_foreign:  # another site's page may open a socket, but not with its visitor's cookie
        return VISITOR
    request, cookies = HttpRequest(), parse_cookie(headers.get("cookie", ""))
    request.session = import_module(settings.SESSION_ENGINE).SessionStore(
        cookies.get(settings.SESSION_COOKIE_NAME)
    )
    return sessions.viewer_of(request, competition)
