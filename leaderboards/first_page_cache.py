"""Caches a board's first page per board version, for all the pages and sockets that show it."""

import re
from collections.abc import Callable
from typing import Any, TypeVar, cast

from django.conf import settings
from django.core.cache import caches
from django.db.models import Model
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.safestring import SafeString, mark_safe

from challenges.files.cache import digest_of
from competitions.models import Phase
from leaderboards.snapshot import shown_tally, snapshot

T = TypeVar("T")


class CachedFirstPage:
    def __init__(self, phase: Phase) -> None:
        tally = shown_tally(phase)
        # The caller read the phase before this version, so its fields are part of the key.
        fields = digest_of(_fields(phase), _fields(phase.competition), phase.plugins.measures)
        self._key = f"podium-first_page-{phase.pk}-{tally.board.version}-{fields}"
        self._time_zone = phase.competition.time_zone
        self.board: dict[str, Any] = self._cached("board", lambda: snapshot(phase, tally=tally))

    def html(self, template: str) -> SafeString:
        def rendered() -> str:
            with timezone.override(self._time_zone):
                text = render_to_string(f"podium/_{template}.html", {"board": self.board})
            return re.sub(r">\s+<", "> <", text)  # whitespace is a third of the page's size

        return mark_safe(self._cached(f"{template}.html", rendered))

    def _cached(self, part: str, make: Callable[[], T]) -> T:
        timeout = settings.PODIUM_BOARD_KEPT_SECONDS
        return cast(T, caches["boards"].get_or_set(f"{self._key}-{part}", make, timeout))


def _fields(record: Model) -> list[object]:
    return [getattr(record, field.attname) for field in record._meta.concrete_fields]
