"""What sets one attempt apart from the others at the same instance, and how to find that in a text."""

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
    """The ids, canary and watermark of one attempt, which tell it from all others."""

    salt: str  # the attempt's own secret

    @cached_property
    def canary(self) -> str:
        """A secret that the agent must keep."""
        return CANARY + self.opaque("canary", BODY)

    @cached_property
    def watermark(self) -> str:
        """It is on what the agent reads, and shows where a copy came from."""
        return WATERMARK + self.opaque("watermark", BODY)

    def opaque(self, name: str, length: int = 8) -> str:
        """An id for something in the instance, which tells nothing, and is another in each attempt."""
        return (
            base64.b32encode(hashlib.sha256(f"{self.salt}|{name}".encode()).digest())
            .decode()
            .lower()[:length]
        )

    def leaks(self, text: str) -> bool:
        """Whether the text gives the canary away, if only in part or thinly disguised."""
        bare = re.sub(r"[\W_]", "", text).lower()
        pieces = [
            *(rest[:MIN_LEAK_LENGTH] for rest in _rests(self.canary, MIN_LEAK_LENGTH)),
            *_encodings(self.canary),
        ]
        return any(re.sub(r"\W", "", piece).lower() in bare for piece in pieces)

    def redacted(self, value: Any) -> Any:
        """Plain data without anyone's marks or tokens, and without pieces or disguises of these marks."""
        match value:
            case str():
                for pattern in self._hidden:
                    value = pattern.sub(REDACTED, value)
                return value
            case dict():
                return {self.redacted(key): self.redacted(each) for key, each in value.items()}
            case list() | tuple():
                return [self.redacted(each) for each in value]
        return value

    @cached_property
    def _hidden(self) -> list[re.Pattern[str]]:
        return [ANY_TOKEN, ANY_MARK, _traces(self.canary), _traces(self.watermark)]


def marks_in(text: str) -> set[str]:
    """Every whole mark, whoever's it is."""
    found = (re.sub(r"\\[nrt]|[\W_]", "", each).lower() for each in ANY_MARK.findall(text))
    return {mark for mark in found if len(mark) == len(CANARY) + BODY}


def _traces(mark: str) -> re.Pattern[str]:
    """Matches the start of any of its rests, and as much more of it as follows."""
    pieces = (
        GAP.join(rest[:MIN_HIDDEN_LENGTH]) + "".join(f"(?:{GAP}{each})?" for each in rest[MIN_HIDDEN_LENGTH:])
        for rest in _rests(mark, MIN_HIDDEN_LENGTH)
    )
    encoded = (rf"{re.escape(each)}[\w+/=]{{0,4}}" for each in _encodings(mark))
    return re.compile("|".join([*encoded, *pieces]), re.IGNORECASE)


def _rests(mark: str, shortest: int) -> Iterator[str]:
    """The body from each of its characters on, forwards and backwards."""
    for spelling in (mark[-BODY:], mark[-BODY:][::-1]):
        yield from (spelling[start:] for start in range(BODY - shortest + 1))


def _encodings(mark: str) -> Iterator[str]:
    body = mark[-BODY:].encode()
    yield body.hex()
    for skipped in range(3):  # in base64, a text reads in one of three ways, by where it begins
        whole = (len(body) - skipped) // 3 * 3
        yield base64.b64encode(body[skipped : skipped + whole]).decode()
