"""Packs the team commands and their pure-Python libraries as one file that Python can run."""

from collections.abc import Iterator
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from challenges.files.archive import pack

NAME = "podium.pyz"
MODULES = (
    *("podium.client", "podium.cli.light", "podium.cli.options", "podium.cli.tables"),
    *(
        f"podium.cli.team.{each}"
        for each in ("downloads", "login", "output", "standing", "submit", "wording")
    ),
    *("challenges.contracts.entry", "challenges.contracts.faults", "challenges.contracts.requests"),
    *("challenges.files.archive", "competitions.phases.local_times", "leaderboards.number_format"),
    *("sandboxing.contract", "sandboxing.files", "scoring.values"),
)
LIBRARIES = (
    *("annotated-doc", "certifi", "colorama", "h11", "httpcore", "httpx", "idna", "rich", "shellingham"),
    *("typer", "typing-extensions", "tzdata", "websockets"),
)
COMPILED = (".so", ".pyd", ".pyc", ".c")  # only speed-ups
MAIN = b"""import sys

if sys.version_info < (3, 11):
    sys.exit("podium.pyz needs Python 3.11 or later.")

from podium.cli.light import main

main()
"""


@cache
def packed() -> bytes:
    return pack(sorted({"__main__.py": MAIN, **dict(_own_files()), **dict(_library_files())}.items()))


def _own_files() -> Iterator[tuple[str, bytes]]:
    for module in MODULES:
        spec, parts = find_spec(module), module.split(".")
        assert spec
        assert spec.origin
        yield f"{'/'.join(parts)}.py", Path(spec.origin).read_bytes()
        # The packages are empty here, because podium.cli would import every command.
        yield from ((f"{'/'.join(parts[:end])}/__init__.py", b"") for end in range(1, len(parts)))


def _library_files() -> Iterator[tuple[str, bytes]]:
    """Yield each library's files, with its licence."""
    for file in (each for library in LIBRARIES for each in metadata.files(library) or ()):
        is_installers = file.name in ("RECORD", "INSTALLER", "direct_url.json")  # these can name local paths
        if not (file.suffix in COMPILED or ".." in file.parts or is_installers):
            yield file.as_posix(), file.read_binary()
