"""A team's entry. The light client uses this module, so it imports no compiled library."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from challenges.contracts.faults import EntryRejected
from challenges.files.archive import ArchiveError, pack_folder

MAX_BYTES_READ = 256 * 1024 * 1024  # far above every kind's limit, so a truncated file is still refused


@dataclass(frozen=True)
class Entry:
    """The file that a team handed in, byte for byte."""

    filename: str
    content: bytes
    build: bytes = field(default=b"", kw_only=True, repr=False)  # what `SubmissionKind.build` made of it

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read a local file, or zip a folder. Raises EntryRejected if that fails."""
        try:
            if path.is_dir():
                return cls(f"{path.resolve().name}.zip", pack_folder(path, MAX_BYTES_READ))
            with path.open("rb") as file:
                return cls(path.name, file.read(MAX_BYTES_READ))
        except OSError as error:
            raise EntryRejected(f"Cannot read {path}: {error.strerror}.") from None
        except ArchiveError as error:
            raise EntryRejected(str(error)) from None
