"""Caches a board's first page per board version, for all the pages and sockets that show it."""

import re
from collections.abc import Callable
from typing import Any, TypeVar, cast

from django.conf import settings
from django.core.cache import caches
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.safestring import SafeString, mark_safe

from competitions.models import Phase
from leaderboards.models import Board
from leaderboards.snapshot import snapshot

T = TypeVar("T")


class CachedFirstPage:
    def __init__(self, phase_id: int) -> None:
        self._phase_id = phase_id
        # Read the version first, so that the data cached under it is never older than that version.
        self._version = Board.objects.filter(pk=phase_id).values_list("version", flat=True).first()
        self.board: dict[str, Any] = self._cached("board", snapshot)

    def html(self, template: str) -> SafeString:
        def rendered(phase: Phase) -> str:
            with timezone.override(phase.competition.time_zone):
                text = render_to_string(f"podium/_{template}.html", {"board": self.board})
            return re.sub(r">\s+<", "> <", text)  # whitespace is a third of the page's size

        return mark_safe(self._cached(f"{template}-{self.board['number']}", rendered))

    def _cached(self, part: str, make: Callable[[Phase], T]) -> T:
        key = f"podium-first_page-{self._phase_id}-{self._version}-{part}"
        timeout = settings.PODIUM_BOARD_KEPT_SECONDS
        value = caches["boards"].get_or_set(key, lambda: make(Phase.objects.get(pk=self._phase_id)), timeout)
        return cast(T, value)
