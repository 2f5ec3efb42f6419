"""A case, and the zip or folder in which organizers bring them."""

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
ONE_CASE = Bounds(files=10_000, unpacked_bytes=100 * MB)
LAYOUT = "a folder of its own, within development/, validation/ or test/"
STORED_VERSION = b"podium-case 1"


class CaseError(ValueError):
    """Cases that cannot be used. The text says why, for the organizer."""


class Split(StrEnum):
    """Who may know of a case, and which board it makes."""

    DEVELOPMENT = "development"  # public, with all that an agent made of them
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
        """The files of its folder `hidden/`, which are for the judge."""
        return under(HIDDEN, self.files)

    @property
    def public(self) -> dict[str, bytes]:
        """All the other files, which are for the agent."""
        return {name: each for name, each in self.files.items() if not name.startswith(f"{HIDDEN}/")}

    @property
    def sample(self) -> tuple[str, bytes] | None:
        """Its `entry.EXT`, if any: an entry that fits it, in place of the challenge's examples."""
        return next((each for each in self.files.items() if re.fullmatch(r"entry\.\w+", each[0])), None)

    def packed(self) -> bytes:
        return pack(sorted(self.files.items()), STORED_VERSION)

    @classmethod
    def unpacked(cls, id: str, split: Split, content: bytes) -> Self:
        return cls(id, split, dict(Archive(content, ONE_CASE, top_names=None).items()))


def read_cases(source: Path | bytes) -> Iterator[Case]:
    """The cases of a folder or a zip, each under its split's name: `validation/ID/...`. Raises CaseError.

    The files of `shared/` go into every case that has none of that name.
    """
    try:
        archive = Archive(_content(source), LARGE_ARCHIVE, top_names=[*Split, SHARED])
        shared, folders = _sorted_out(archive.names)
        for (split, id), own in folders.items():
            names = shared | own
            if (
                len(names) > ONE_CASE.files
                or sum(map(archive.size, names.values())) > ONE_CASE.unpacked_bytes
            ):
                raise CaseError(f"The case {id} is past the limit of 10,000 files and 100 MiB.")
            case = Case(id, split, {name: archive.read(path) for name, path in sorted(names.items())})
            if shared:  # they might clash with its own
                Case.unpacked(id, split, case.packed())
            yield case
    except ArchiveError as error:
        raise CaseError(str(error)) from None


def laid_out(cases: Iterable[Case]) -> Iterator[tuple[str, bytes]]:
    """The files of a collection that `read_cases` reads."""
    for case in cases:
        yield from ((f"{case.split}/{case.id}/{name}", each) for name, each in case.files.items())


def _content(source: Path | bytes) -> bytes:
    if isinstance(source, bytes):
        return source
    try:
        return pack_folder(source, LARGE_ARCHIVE.unpacked_bytes) if source.is_dir() else source.read_bytes()
    except OSError as error:
        raise CaseError(f"Cannot read {error.filename or source}: {error.strerror}.") from None


def _sorted_out(paths: list[str]) -> tuple[dict[str, str], dict[tuple[Split, str], dict[str, str]]]:
    """The shared files, and each case's own: the path in the archive by the name in the case."""
    shared: dict[str, str] = {}
    folders: dict[tuple[Split, str], dict[str, str]] = defaultdict(dict)
    splits: dict[str, Split] = {}
    for path in paths:
        match path.split("/"):
            case [top, *rest] if rest and top.lower() == SHARED:
                shared[_spelled(rest)] = path
            case [top, id, *rest] if rest and top.lower() in list(Split):
                split = Split(top.lower())
                if not re.fullmatch(r"\w[\w.+-]{0,79}", id):
                    raise CaseError(f"{id!r} cannot name a case. Use up to 80 letters, digits, and . _ + -")
                if splits.setdefault(id, split) is not split:
                    raise CaseError(f"The case {id} is in both {splits[id]} and {split}.")
                folders[split, id][_spelled(rest)] = path
            case [top, _, _, *_] if top.lower() not in list(Split):
                raise CaseError(f"{top!r} is not a split. Put each case into {LAYOUT}.")
    if not folders:
        raise CaseError(f"There is no case in it. Put each case into {LAYOUT}.")
    return shared, dict(sorted(folders.items(), key=lambda each: (list(Split).index(each[0][0]), each[0][1])))


def _spelled(parts: list[str]) -> str:
    """`Hidden/` must be hidden too."""
    return "/".join([HIDDEN if parts[0].lower() == HIDDEN else parts[0], *parts[1:]])
