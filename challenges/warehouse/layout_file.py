"""Reads a layout from a JSON file."""

import json
from pathlib import Path

from challenges.warehouse.layout import Layout, LayoutError

MAX_BYTES = 1024 * 1024


def read_layout(path: Path) -> Layout:
    """Read a layout in UTF-8, -16 or -32, with or without a BOM. Raises LayoutError if it is invalid."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise LayoutError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > MAX_BYTES:
        raise LayoutError(f"{path} is larger than 1 MiB, which no layout is.")
    try:
        raw = json.loads(content)
    except RecursionError:
        raise LayoutError(f"{path} is nested too deeply to be a layout.") from None
    except ValueError as error:
        raise LayoutError(f"{path} is not JSON: {error}.") from None
    return Layout.parse(raw)
