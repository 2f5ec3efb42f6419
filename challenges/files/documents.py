"""Reads the small text files that people and their programs write."""

import io
import json
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from scoring.plugin import explain

T = TypeVar("T")
MAX_BYTES = 1024 * 1024
MAX_FINDINGS_LENGTH = 1000


class DocumentError(ValueError):
    """The text names the file and the cause."""


def decode_text(content: bytes, encoding: str | None = None, errors: str = "strict") -> str:
    """With plain newlines. By default from UTF-8, -16 or -32, with or without a byte order mark."""
    return io.TextIOWrapper(io.BytesIO(content), encoding or json.detect_encoding(content), errors).read()


def text_of(name: str, content: bytes) -> str:
    """The text of a small Unicode file. Raises DocumentError."""
    if len(content) > MAX_BYTES:
        raise DocumentError(f"{name} is larger than 1 MiB.")
    try:
        return decode_text(content)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise DocumentError(f"Line {line} of {name} is not UTF-8. Save the file as UTF-8.") from None


def read_json(shape: TypeAdapter[T], name: str, content: bytes | None) -> T:
    if content is None:
        raise DocumentError(f"There is no {name}.")
    try:
        return shape.validate_json(text_of(name, content))
    except ValidationError as error:
        raise DocumentError(f"In {name}: {explain(error)[:MAX_FINDINGS_LENGTH]}") from None


def is_deeper_than(value: Any, levels: int) -> bool:
    """Whether JSON's lists and objects nest further. It does not recurse, so no depth can overflow it."""
    level = [value]
    for _ in range(levels):
        held = (each.values() if isinstance(each, dict) else each for each in level if _nests(each))
        level = [part for parts in held for part in parts]
    return any(map(_nests, level))


def _nests(value: Any) -> bool:
    return isinstance(value, dict | list)
