"""Writing the files that the commands are asked for."""

import sys
from pathlib import Path


def write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{text}\n", encoding="utf-8")
    except OSError as error:
        sys.exit(f"Cannot write {path}: {error.strerror}.")
