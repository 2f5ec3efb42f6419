"""Reads the small text files that people and their programs write."""

import io
import json
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from scoring.plugin import explain

T = TypeVar("T")
MAX_BYTES = 1024 * 1024
MAX_FINDINGS_LENGTH = 1000
MAX_YAML_VALUES = 100_000


class DocumentError(ValueError):
    """A text file is invalid. The message names the file and the cause."""


def decode_text(content: bytes, encoding: str | None = None, errors: str = "strict") -> str:
    """Decode text and normalize its newlines. By default, detect UTF-8, -16 or -32, with or without a BOM."""
    return io.TextIOWrapper(io.BytesIO(content), encoding or json.detect_encoding(content), errors).read()


def text_of(name: str, content: bytes) -> str:
    """Decode a small Unicode file. Raises DocumentError if it is too large or cannot be decoded."""
    if len(content) > MAX_BYTES:
        raise DocumentError(f"{name} is larger than 1 MiB.")
    try:
        return decode_text(content)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise DocumentError(f"Line {line} of {name} is not UTF-8. Save the file as UTF-8.") from None


def read_json(adapter: TypeAdapter[T], name: str, content: bytes | None) -> T:
    if content is None:
        raise DocumentError(f"There is no {name}.")
    try:
        return adapter.validate_json(text_of(name, content))
    except ValidationError as error:
        raise DocumentError(f"In {name}: {explain(error)[:MAX_FINDINGS_LENGTH]}") from None


def read_yaml(name: str, content: bytes) -> dict[str, Any]:
    """Return the keys of a YAML file that have a value. Raises DocumentError."""
    import yaml  # most processes never need it

    text = text_of(name, content)
    try:
        document = yaml.safe_load(text)
    except yaml.YAMLError as error:
        line = f"Line {mark.line + 1} of " if (mark := getattr(error, "problem_mark", None)) else ""
        raise DocumentError(f"{line}{name} is not valid YAML: {getattr(error, 'problem', error)}.") from None
    except (RecursionError, ValueError) as error:
        raise DocumentError(f"{name} is not valid YAML: {error}.") from None
    if not isinstance(document, dict | None):
        raise DocumentError(f"{name} must have lines of the form `key: value`.")
    pending: list[object] = [document]
    for _ in range(MAX_YAML_VALUES):  # with aliases, a small file can stand for endless data
        value = pending.pop()
        pending += value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        if not 0 < len(pending) <= MAX_YAML_VALUES:
            break
    if pending:
        raise DocumentError(f"{name} has more than {MAX_YAML_VALUES:,} values.")
    return {str(key): value for key, value in (document or {}).items() if value is not None}


def is_deeper_than(value: Any, levels: int) -> bool:
    """Return whether JSON data is nested more than `levels` deep. Avoids recursion, which could overflow."""
    level = [value]
    for _ in range(levels):
        containers = filter(_is_container, level)
        level = [part for each in containers for part in (each.values() if isinstance(each, dict) else each)]
    return any(map(_is_container, level))


def _is_container(value: Any) -> bool:
    return isinstance(value, dict | list)
