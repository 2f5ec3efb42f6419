"""Corrupted replies and files. Each is nearly valid, because random noise would be rejected at once."""

import gzip
import io
import json
import random
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from challenges.files.archive import pack

T = TypeVar("T")
MARKER = "chosen-by-the-entry"
VALUES: tuple[Any, ...] = (
    *(None, True, 0, -1, 0.5, 10**30, 1e308, -1e308),
    *("", MARKER, "x" * 2000, "\0\n\u202e<%s{}"),
    *([], [None], [[]], {}, {MARKER: 1}),
)
MAX_PARTS = 12  # how many keys of a mapping, or files of a zip, to corrupt


def sampled(items: Sequence[T], maximum: int) -> list[T]:
    """Return a sample of the items, the same on every call."""
    indexes = random.Random(0).sample(range(len(items)), min(maximum, len(items)))
    return [items[index] for index in sorted(indexes)]


def corrupted_replies(raw: bytes | str) -> list[bytes | str]:
    if isinstance(raw, bytes):
        return list(corrupted_bytes(raw))
    return [json.dumps(each) for each in _corrupted(json.loads(raw))]


def corrupted_bytes(content: bytes) -> Iterator[bytes]:
    """Yield corruptions of the whole content, then of single lines or, for a zip, single files."""
    yield from (b"", b"\0", MARKER.encode(), content[: len(content) // 2], content * 2)
    yield from (b"\xff" * len(content), random.Random(0).randbytes(len(content)))
    if files := _members(content):
        for name in sampled(list(files), MAX_PARTS):
            yield pack(each for each in files.items() if each[0] != name)
            for other in (b"", b"\xff\0", b"[]", files[name][: len(files[name]) // 2]):
                yield pack((files | {name: other}).items())
    elif len(lines := content.splitlines(keepends=True)) > 1:
        for index in (0, 1, len(lines) - 1):
            for other in (b"", lines[index] * 2, lines[index].rstrip() + b"x\n", b'"\n', b"nan\n"):
                yield b"".join([*lines[:index], other, *lines[index + 1 :]])


def unpacked(content: bytes, depth: int = 3) -> Iterator[bytes]:
    """Yield the content, and everything that is compressed inside it."""
    yield content
    inner = list(_members(content).values())
    if content.startswith(b"\x1f\x8b"):
        with suppress(OSError, EOFError, zlib.error):
            inner.append(gzip.decompress(content))
    for each in inner if depth else ():
        yield from unpacked(each, depth - 1)


def _members(content: bytes) -> dict[str, bytes]:
    if content.startswith(b"PK"):
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(content)) as archive:
            return {name: archive.read(name) for name in archive.namelist()}
    return {}


def _corrupted(value: Any) -> Iterator[Any]:
    """Yield copies of the value with one part replaced, left out or repeated."""
    yield from VALUES
    if isinstance(value, list) and value:
        yield from (value[1:], value[:1], value * 2, value[:1] * len(value))
        yield from ([other, *value[1:]] for other in _corrupted(value[0]))
    elif isinstance(value, dict):
        for key in list(value)[:MAX_PARTS]:
            yield {name: each for name, each in value.items() if name != key}
            yield from (value | {key: other} for other in _corrupted(value[key]))
