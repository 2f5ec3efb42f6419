"""Rendering an entry's source, or a diff of two entries, as highlighted HTML."""

import difflib
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from django.utils.safestring import SafeString, mark_safe
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import TextLexer, get_lexer_for_filename
from pygments.util import ClassNotFound
from rapidfuzz.distance import Indel

MAX_CHARACTERS_HIGHLIGHTED = 64 * 1024  # beyond this, lexing would hold up the web process
MAX_LINES_COMPARED = 20_000
MAX_LINES_SHOWN = 5000
CONTEXT_LINES = 3


class Line(NamedTuple):
    change: str  # "added", "removed" or empty
    old: int | None
    new: int | None
    html: SafeString


@dataclass(frozen=True)
class Diff:
    added: int
    removed: int
    hunks: Sequence[Sequence[Line]]
    is_cut: bool


class _Matcher(difflib.SequenceMatcher[str]):
    """Uses difflib to group changes into hunks, but rapidfuzz to find them in bounded time."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__()
        numbers = {line: index for index, line in enumerate({*old, *new})}
        self._changes = Indel.opcodes(*([numbers[line] for line in lines] for lines in (old, new))).as_list()

    def get_opcodes(self) -> Any:
        return self._changes


@lru_cache(maxsize=32)
def highlighted(source: str, filename: str) -> SafeString:
    formatter = HtmlFormatter(linenos="inline", cssclass="source")
    return mark_safe(highlight(source, _lexer(source, filename), formatter))


@lru_cache(maxsize=8)
def diff(old: str, new: str, filename: str) -> Diff | None:
    """Compare two sources, ignoring line endings. Return None if either has too many lines."""
    before, after = _lines(old), _lines(new)
    if max(len(before), len(after)) > MAX_LINES_COMPARED:
        return None
    html_lines = [_highlight_lines(lines, filename) for lines in (before, after)]
    groups = _Matcher(before, after).get_grouped_opcodes(CONTEXT_LINES)
    hunks = [list(_hunk(group, *html_lines)) for group in groups]
    changes = [line.change for hunk in hunks for line in hunk]
    shown, room = [], MAX_LINES_SHOWN
    for hunk in hunks:
        shown += [hunk[:room]] if room > 0 else []
        room -= len(hunk)
    return Diff(changes.count("added"), changes.count("removed"), shown, is_cut=room < 0)


def _hunk(changes: Sequence[Any], old: list[SafeString], new: list[SafeString]) -> Iterator[Line]:
    added: list[Line] = []  # they follow the lines that they replace
    for kind, old_start, old_end, new_start, new_end in changes:
        olds, news = range(old_start, old_end), range(new_start, new_end)
        if kind == "equal":
            yield from added
            added = []
            yield from (Line("", i + 1, j + 1, new[j]) for i, j in zip(olds, news, strict=True))
        else:
            yield from (Line("removed", i + 1, None, old[i]) for i in olds)
            added += (Line("added", None, j + 1, new[j]) for j in news)
    yield from added


def _lines(source: str) -> list[str]:
    lines = re.split(r"\r\n|\r|\n", source)
    return lines if lines[-1] else lines[:-1]


def _highlight_lines(lines: list[str], filename: str) -> list[SafeString]:
    source = "".join(f"{line}\n" for line in lines)
    html = highlight(source, _lexer(source, filename), HtmlFormatter(nowrap=True))
    return [mark_safe(line) for line in html.split("\n")]


def _lexer(source: str, filename: str) -> Lexer:
    lexer: Lexer = TextLexer(stripnl=False)
    if len(source) <= MAX_CHARACTERS_HIGHLIGHTED:
        with suppress(ClassNotFound):
            lexer = get_lexer_for_filename(filename.lower(), stripnl=False)
    return lexer
