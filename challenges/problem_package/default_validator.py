"""The format's default validator, which compares the output with the answer token by token."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

FLOAT = re.compile(rb"[+-]?(\d+(\.\d*)?|\.\d+)([Ee][+-]?\d+)?")
SPACE = re.compile(rb"\s+")
TOLERANCES = {
    "float_absolute_tolerance": ("absolute",),
    "float_relative_tolerance": ("relative",),
    "float_tolerance": ("absolute", "relative"),
}


@dataclass(frozen=True)
class DefaultValidator:
    case_sensitive: bool = False
    space_change_sensitive: bool = False
    absolute: float | None = None
    relative: float | None = None

    @classmethod
    def of(cls, flags: Sequence[str]) -> Self:
        """Raises ValueError, with a phrase that names the wrong flag. The last tolerance counts."""
        validator, words = cls(), iter(flags)
        for word in words:
            if word in ("case_sensitive", "space_change_sensitive"):
                validator = replace(validator, **{word: True})
            elif word not in TOLERANCES:
                raise ValueError(f"the default validator has no flag {word[:40]!r}")
            elif (number := _number(next(words, "").encode())) is None or number < 0:
                raise ValueError(f"{word} must be followed by a number, such as 1e-6")
            else:
                validator = replace(validator, **dict.fromkeys(TOLERANCES[word], number))  # type: ignore[arg-type]
        return validator

    def difference(self, output: bytes, answer: bytes) -> str:
        """Return the first difference in words, or "" if the output is right."""
        if output == answer:
            return ""
        found, expected = (
            (each if self.case_sensitive else each.lower()).split() for each in (output, answer)
        )
        for number, (own, right) in (
            enumerate(zip(found, expected, strict=False), 1) if found != expected else ()
        ):
            if own != right and not self._is_close(own, right):
                return f"Token {number} is {_quoted(own)}, and should be {_quoted(right)}."
        if len(found) != len(expected):
            return f"The number of tokens is {len(found):,}, and should be {len(expected):,}."
        if self.space_change_sensitive and _spaces(output) != _spaces(answer):
            return "The whitespace differs."
        return ""

    def _is_close(self, own: bytes, right: bytes) -> bool:
        if self.absolute is None and self.relative is None:
            return False
        if (found := _number(own)) is None or (expected := _number(right)) is None:
            return False
        return abs(found - expected) <= max(self.absolute or 0, (self.relative or 0) * abs(expected))


def _number(token: bytes) -> float | None:
    return number if FLOAT.fullmatch(token) and math.isfinite(number := float(token)) else None


def _spaces(text: bytes) -> tuple[bool, list[bytes]]:
    return text[:1].isspace(), SPACE.findall(text)


def _quoted(token: bytes) -> str:
    return repr(token[:60].decode(errors="replace"))
