"""The base class of a competition's sockets, which identifies the listener and checks access."""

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
    """A competition's socket. Pages ask for `?format=html`, and the projector for `?format=projector`."""

    channel_layer_alias = None  # the ChangeWatcher listens to the layer, once for all sockets
    watcher: ChangeWatcher[T]
    key: Key | None = None

    def find_key(self, competition: Competition) -> int:
        raise NotImplementedError

    async def show(self, state: T) -> None:
        """Send the state to the client. Raises Http404 if the client no longer has access."""
        raise NotImplementedError

    async def connect(self) -> None:
        query = parse_qs(self.scope["query_string"].decode(errors="replace"))
        self.query = {name: values[0] for name, values in query.items()}
        self.form = form if (form := self.query.get("format", "")) in ("html", "projector") else "json"
        try:
            pk = await database_sync_to_async(self._first_key)()
        except (Http404, Refusal):
            await self.close()
            return
        self.key = key = pk, self.form
        self._has_update = asyncio.Event()
        self.watcher.join(key, self._on_change)  # join first, so that no change is missed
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
                self.watcher.leave(self.key, self._on_change)
            if hasattr(self, "_sending"):
                self._sending.cancel()

    def _on_change(self, state: T) -> None:
        """Keep only the latest state, so that a slow client neither delays others nor uses up memory."""
        self._latest = state
        self._has_update.set()

    async def _keep_sending(self, key: Key) -> None:
        try:
            await self.show(await database_sync_to_async(self.watcher.current_state)(key))
            while await self._has_update.wait():
                self._has_update.clear()
                await self.show(self._latest)
        except Exception as error:  # the client reconnects, and its access is checked again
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
        """Return the competition and viewer, or raise Http404. Never cached, since tokens can be revoked."""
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
        is_cross_origin = "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host")
    except ValueError:
        is_cross_origin = True
    if is_cross_origin:  # another site's page may open a socket, but not with its visitor's cookie
        return VISITOR
    request, cookies = HttpRequest(), parse_cookie(headers.get("cookie", ""))
    engine = import_module(settings.SESSION_ENGINE)
    request.session = engine.SessionStore(cookies.get(settings.SESSION_COOKIE_NAME))
    return sessions.viewer_of(request, competition)
