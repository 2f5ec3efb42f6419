"""A Python entry that is a zip of modules and data files."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Self

from challenges.contracts.faults import EntryRejected
from challenges.kinds.python_file.source import decode
from sandboxing.files import Files

MAIN_FILES = ("entry.py", "agent.py", "main.py")


def defines(source: str, names: Sequence[str]) -> bool:
    """Return whether the source seems to define or import all the names at its top level."""
    patterns = (
        rf"^(class|def|async def)\s+{name}\b|^{name}\s*[:=]|^from .* import .*\b{name}\b" for name in names
    )
    return all(re.search(pattern, source, re.MULTILINE) for pattern in patterns)


@dataclass(frozen=True)
class Package:
    sources: dict[str, str]  # by file name
    data: Files
    main: str  # the module that the challenge calls

    @classmethod
    def of(cls, files: Files, required: Sequence[str]) -> Self:
        """`required` are the names that the main file defines. Raises EntryRejected."""
        sources = {name: _decoded(name, each) for name, each in files.items() if name.endswith(".py")}
        top = [name for name in sources if "/" not in name and "." not in name.removesuffix(".py")]
        defining = [name for name in top if defines(sources[name], required)]
        usual = [name for name in MAIN_FILES if name in (defining or top)]
        if not (candidates := usual[:1] or defining or top):
            raise EntryRejected("There is no .py file at the top of the zip.")
        if len(candidates) > 1:
            raise EntryRejected(
                f"It is not clear which file defines {' and '.join(required)}. Name that one entry.py."
            )
        data = {name: each for name, each in files.items() if name not in sources}
        return cls(sources, data, candidates[0].removesuffix(".py"))

    @property
    def modules(self) -> list[str]:
        """The names by which its files import each other. A name from the standard library is not its own."""
        tops = {PurePosixPath(name).parts[0].removesuffix(".py") for name in self.sources}
        return sorted(tops - sys.stdlib_module_names)

    @property
    def files(self) -> Files:
        return {**self.data, **{name: text.encode() for name, text in self.sources.items()}}


def _decoded(name: str, content: bytes) -> str:
    try:
        return decode(content) if content.strip() else ""
    except EntryRejected as rejection:
        raise EntryRejected(f"In {name!r}: {rejection.verdict}", rejection.detail) from None
