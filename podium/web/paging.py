"""Pages through a long list by its items' numbers, so that no page has to count or skip items."""

import re
from dataclasses import dataclass
from typing import Generic, TypeVar

from django.db.models import Model, QuerySet
from django.http import HttpRequest

from leaderboards.snapshot import PAGE_ROWS

M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class Page(Generic[M]):
    """The template `podium/_pager.html` shows its links."""

    items: list[M]  # newest first
    newer: int | None  # the value of `?after=` for the page before, if there is one
    older: int | None  # the value of `?before=` for the next page, if there is one


def page_of(request: HttpRequest, listed: QuerySet[M], field: str) -> Page[M]:
    """Return the page that the request asks for. `field` is a number that is higher for newer items."""
    before, after = (_number(request, name) for name in ("before", "after"))
    if after is not None:
        found = list(listed.filter(**{f"{field}__gt": after}).order_by(field)[: PAGE_ROWS + 1])
        if len(found) > PAGE_ROWS:
            items = found[:PAGE_ROWS][::-1]
            return Page(items, getattr(items[0], field), getattr(items[-1], field))
    elif before is not None:
        listed = listed.filter(**{f"{field}__lt": before})
    found = list(listed.order_by(f"-{field}")[: PAGE_ROWS + 1])
    newer = max(0, before - 1) if before is not None and after is None else None
    return Page(found[:PAGE_ROWS], newer, getattr(found[-2], field) if len(found) > PAGE_ROWS else None)


def _number(request: HttpRequest, name: str) -> int | None:
    return int(text) if re.fullmatch("[0-9]{1,15}", text := request.GET.get(name, "")) else None
