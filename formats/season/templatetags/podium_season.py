"""Template filters for the season's pages."""

import json

from django import template

from formats.season.models import Attempt

MAX_GIST_LENGTH = 200

register = template.Library()


@register.filter
def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2)


@register.filter
def gist(value: object) -> str:
    """Return the values of JSON data on one line."""
    if isinstance(value, dict):
        return ", ".join(filter(None, map(gist, value.values())))[:MAX_GIST_LENGTH]
    return str(value)[:MAX_GIST_LENGTH]


@register.filter
def ending_label(ending: str) -> str:
    return Attempt.Ending(ending).label


@register.filter
def clock(seconds: float) -> str:
    return f"{int(seconds // 60)}:{int(seconds % 60):02}"
