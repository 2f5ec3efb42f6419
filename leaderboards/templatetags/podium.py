"""How values are written on pages."""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

import nh3
from django import template
from django.conf import settings
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import TextLexer, get_lexer_for_filename
from pygments.util import ClassNotFound

from competitions.limits import spell
from competitions.models import Submission
from leaderboards.snapshot import PAGE_ROWS
from scoring.plugin import Plugin
from scoring.values import Metric

MOST_CHARACTERS_HIGHLIGHTED = 64 * 1024  # beyond this, lexing would hold up the web process

register = template.Library()
register.filter("duration", spell)


@register.filter
def figure(value: object) -> str:
    match value:
        case None:
            return "\N{EN DASH}"
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:,.10g}"
        case list() | tuple():
            return ", ".join(map(figure, value))
    return str(value)


@register.filter
def at(mapping: Mapping[str, Any], key: str) -> Any:
    return mapping.get(key)


@register.filter
def metric_label(name: str) -> str:
    return Metric(name).label


@register.filter
def status_label(status: str) -> str:
    return Submission.Status(status).label


@register.filter
def has_next_page(board: Mapping[str, Any]) -> bool:
    return any(table["count"] > board["page"] * PAGE_ROWS for table in board["tables"].values())


@register.filter
def settings_of(plugin: Plugin) -> list[tuple[str, Any, str | None]]:
    fields = plugin.setting_fields()
    return [(name, value, fields[name].description) for name, value in plugin.settings().items()]


@register.filter
def markdown(text: str) -> SafeString:
    return mark_safe(nh3.clean(MarkdownIt("js-default").render(text)))


@register.filter
@lru_cache(maxsize=32)
def highlighted(source: str, filename: str) -> SafeString:
    lexer = TextLexer(stripnl=False)
    if len(source) <= MOST_CHARACTERS_HIGHLIGHTED:
        with suppress(ClassNotFound):
            lexer = get_lexer_for_filename(filename.lower(), stripnl=False)
    return mark_safe(highlight(source, lexer, HtmlFormatter(linenos="inline", cssclass="source")))


@register.simple_tag
def is_unsandboxed() -> bool:
    return bool(settings.PODIUM_SANDBOX == "none")
