"""A case, and reading cases from a zip or a folder."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Self

from challenges.files.archive import LARGE_ARCHIVE, Archive, ArchiveError, Bounds, pack, pack_folder
from sandboxing.contract import MB
from sandboxing.files import Files, under

HIDDEN = "hidden"
SHARED = "shared"
CASE_BOUNDS = Bounds(files=10_000, unpacked_bytes=100 * MB)
LAYOUT = "a folder of its own, within development/, validation/ or test/"
STORED_VERSION = b"podium-case 1"


class CaseError(ValueError):
    """Raised when cases cannot be used. The message tells the organizer why."""


class Split(StrEnum):
    """The group that a case belongs to, which decides who may see it and which board it counts for."""

    DEVELOPMENT = "development"  # public, as is each agent's output for them
    VALIDATION = "validation"  # they make the live board
    TEST = "test"  # they make the final board


@dataclass(frozen=True)
class Case:
    """One of the organizer's tasks, with its files."""

    id: str
    split: Split
    files: Files

    @property
    def hidden(self) -> dict[str, bytes]:
        """The files in the case's folder `hidden/`, which only the judge gets."""
        return under(HIDDEN, self.files)

    @property
    def public(self) -> dict[str, bytes]:
        """The files outside `hidden/`, which the agent gets."""
        return {name: each for name, each in self.files.items() if not name.startswith(f"{HIDDEN}/")}

    @property
    def sample(self) -> tuple[str, bytes] | None:
        """The name and content of the case's `entry.EXT`, if any. It replaces the challenge's examples."""
        return next((each for each in self.files.items() if re.fullmatch(r"entry\.\w+", each[0])), None)

    def packed(self) -> bytes:
        return pack(sorted(self.files.items()), STORED_VERSION)

    @classmethod
    def unpacked(cls, id: str, split: Split, content: bytes) -> Self:
        return cls(id, split, dict(Archive(content, CASE_BOUNDS, top_names=None).items()))


def read_cases(source: Path | bytes) -> Iterator[Case]:
    """Yield the cases of a folder or a zip, laid out as `validation/ID/...`. Raises CaseError if invalid.

    The files of `shared/` are added to every case that has no file of the same name.
    """
    try:
        archive = Archive(_content(source), LARGE_ARCHIVE, top_names=[*Split, SHARED])
        shared, folders = _group_paths(archive.names)
        for (split, id), own in folders.items():
            names = shared | own
            size = sum(map(archive.size, names.values()))
            if len(names) > CASE_BOUNDS.files or size > CASE_BOUNDS.unpacked_bytes:
                raise CaseError(f"The case {id} is past the limit of 10,000 files and 100 MiB.")
            case = Case(id, split, {name: archive.read(path) for name, path in sorted(names.items())})
            if shared:  # check that the shared files do not clash with the case's own
                Case.unpacked(id, split, case.packed())
            yield case
    except ArchiveError as error:
        raise CaseError(str(error)) from None


def case_files(cases: Iterable[Case]) -> Iterator[tuple[str, bytes]]:
    """Yield the path and content of each of the cases' files, in the layout that `read_cases` reads."""
    for case in cases:
        yield from ((f"{case.split}/{case.id}/{name}", each) for name, each in case.files.items())


def _content(source: Path | bytes) -> bytes:
    if isinstance(source, bytes):
        return source
    try:
        return pack_folder(source, LARGE_ARCHIVE.unpacked_bytes) if source.is_dir() else source.read_bytes()
    except OSError as error:
        raise CaseError(f"Cannot read {error.filename or source}: {error.strerror}.") from None


def _group_paths(paths: list[str]) -> tuple[dict[str, str], dict[tuple[Split, str], dict[str, str]]]:
    """Return the shared files and each case's files, as maps from name in the case to path in the archive."""
    shared: dict[str, str] = {}
    folders: dict[tuple[Split, str], dict[str, str]] = defaultdict(dict)
    splits: dict[str, Split] = {}
    for path in paths:
        match path.split("/"):
            case [top, *rest] if rest and top.lower() == SHARED:
                shared[_normalize(rest)] = path
            case [top, id, *rest] if rest and top.lower() in list(Split):
                split = Split(top.lower())
                if not re.fullmatch(r"\w[\w.+-]{0,79}", id):
                    raise CaseError(f"{id!r} cannot name a case. Use up to 80 letters, digits, and . _ + -")
                if splits.setdefault(id, split) is not split:
                    raise CaseError(f"The case {id} is in both {splits[id]} and {split}.")
                folders[split, id][_normalize(rest)] = path
            case [top, _, _, *_] if top.lower() not in list(Split):
                raise CaseError(f"{top!r} is not a split. Put each case into {LAYOUT}.")
    if not folders:
        raise CaseError(f"There is no case in it. Put each case into {LAYOUT}.")
    return shared, dict(sorted(folders.items(), key=lambda each: (list(Split).index(each[0][0]), each[0][1])))


def _normalize(parts: list[str]) -> str:
    """Join a path. Any spelling of `hidden/`, such as `Hidden/`, is made lowercase so that it is hidden."""
    return "/".join([HIDDEN if parts[0].lower() == HIDDEN else parts[0], *parts[1:]])
