"""The secret strings that identify an attempt, and finding or redacting them in text."""

import base64
import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

CANARY, WATERMARK = "zq7k", "zq7w"  # no word begins like these, so anyone's mark can be found by its start
BODY = 16
MIN_HIDDEN_LENGTH = 6  # characters of a body; a shorter piece gives little away
MIN_LEAK_LENGTH = 8  # a piece this long is never there by chance
REDACTED = "[redacted]"

GAP = r"(?:[\W_]|(?<=\\)[nrt])*"  # as when an agent spells a mark out, and an error quotes that
ANY_MARK = re.compile(rf"z{GAP}q{GAP}7{GAP}[kw](?:{GAP}[a-z2-7]){{0,{BODY}}}", re.IGNORECASE)
ANY_TOKEN = re.compile(r"(?:attempt|podium)_[\w-]{20,}")


@dataclass(frozen=True)
class Marks:
    """The ids, canary and watermark that distinguish one attempt from all others."""

    salt: str  # the attempt's own secret

    @cached_property
    def canary(self) -> str:
        """A secret that the agent must keep."""
        return CANARY + self.opaque("canary", BODY)

    @cached_property
    def watermark(self) -> str:
        """A string in what the agent reads, which shows where a copied text came from."""
        return WATERMARK + self.opaque("watermark", BODY)

    def opaque(self, name: str, length: int = 8) -> str:
        """Return an id for something in the instance. It reveals nothing, and differs in each attempt."""
        digest = hashlib.sha256(f"{self.salt}|{name}".encode()).digest()
        return base64.b32encode(digest).decode().lower()[:length]

    def leaks(self, text: str) -> bool:
        """Return whether the text contains the canary, even in part or thinly disguised."""
        bare = re.sub(r"[\W_]", "", text).lower()
        pieces = [tail[:MIN_LEAK_LENGTH] for tail in _suffixes(self.canary, MIN_LEAK_LENGTH)]
        pieces += _encodings(self.canary)
        return any(re.sub(r"\W", "", piece).lower() in bare for piece in pieces)

    def redacted(self, value: Any) -> Any:
        """Return JSON data without any marks or tokens, and without pieces or encodings of these marks."""
        match value:
            case str():
                for pattern in self._redaction_patterns:
                    value = pattern.sub(REDACTED, value)
                return value
            case dict():
                return {self.redacted(key): self.redacted(each) for key, each in value.items()}
            case list() | tuple():
                return [self.redacted(each) for each in value]
        return value

    @cached_property
    def _redaction_patterns(self) -> list[re.Pattern[str]]:
        return [ANY_TOKEN, ANY_MARK, _piece_pattern(self.canary), _piece_pattern(self.watermark)]


def marks_in(text: str) -> set[str]:
    """Return every whole mark in the text, from any attempt."""
    found = (re.sub(r"\\[nrt]|[\W_]", "", each).lower() for each in ANY_MARK.findall(text))
    return {mark for mark in found if len(mark) == len(CANARY) + BODY}


def _piece_pattern(mark: str) -> re.Pattern[str]:
    """Return a pattern that matches an encoding of the mark, or any long enough piece of its body."""
    pieces = (
        GAP.join(tail[:MIN_HIDDEN_LENGTH]) + "".join(f"(?:{GAP}{each})?" for each in tail[MIN_HIDDEN_LENGTH:])
        for tail in _suffixes(mark, MIN_HIDDEN_LENGTH)
    )
    encoded = (rf"{re.escape(each)}[\w+/=]{{0,4}}" for each in _encodings(mark))
    return re.compile("|".join([*encoded, *pieces]), re.IGNORECASE)


def _suffixes(mark: str, shortest: int) -> Iterator[str]:
    """Yield the suffixes of the mark's body, and of the reversed body, down to the `shortest` length."""
    for spelling in (mark[-BODY:], mark[-BODY:][::-1]):
        yield from (spelling[start:] for start in range(BODY - shortest + 1))


def _encodings(mark: str) -> Iterator[str]:
    body = mark[-BODY:].encode()
    yield body.hex()
    for skipped in range(3):  # a text has three base64 encodings, depending on its offset
        whole = (len(body) - skipped) // 3 * 3
        yield base64.b64encode(body[skipped : skipped + whole]).decode()
