"""A submission kind that is only data to Podium: one file, or a zip. The challenge decides what it means."""

from collections.abc import Collection
from pathlib import PurePosixPath

from pydantic import Field

from challenges.contracts.challenge import Steps
from challenges.contracts.faults import EntryFault, EntryRejected, EntryTimedOut
from challenges.contracts.requests import Ask, Executed
from challenges.contracts.submission_kind import DataPlayer, Entry, Player, SubmissionKind
from challenges.files.archive import Archive, ArchiveError, Bounds
from sandboxing.contract import MB, Limit, Limits, Sandbox

ZIP = b"PK\x03\x04"
UNPACKED = Bounds(files=20_000, unpacked_bytes=1024 * MB)


class DataFiles(SubmissionKind):
    """One file, or a zip or folder of files."""

    max_mb: float = Field(default=100, gt=0, le=250, description="The largest upload, in MiB.")

    def max_entry_bytes(self) -> int:
        return int(self.max_mb * MB)

    def check(self, entry: Entry) -> None:
        if not entry.content:
            raise EntryRejected("The file is empty.")
        if len(entry.content) > self.max_entry_bytes():
            raise EntryRejected(f"The file is too large: the limit is {self.max_mb:g} MiB.")

    def player(self, entry: Entry, sandbox: Sandbox, limits: Limits) -> Player:
        return DataPlayer(lambda ask: entry.filename if ask.function == "name" else entry.content)


def handed_in() -> Steps[Entry]:
    """Get the first seat's file, with `yield from`."""
    return Entry((yield Ask("name", expect=str)), (yield Ask("content", expect=bytes)))


def names_in(entry: Entry) -> list[str]:
    """Return the names that `files_in` gives, without unpacking anything. Raises EntryRejected."""
    return archive.names if (archive := _archive(entry, ())) else [_own_name(entry)]


def files_in(entry: Entry, top_names: Collection[str] = ()) -> dict[str, bytes]:
    """Return a zip's files without any wrapping folder that is not in `top_names`. Raises EntryRejected."""
    try:
        archive = _archive(entry, top_names)
        return dict(archive.items()) if archive else {_own_name(entry): entry.content}
    except ArchiveError as error:
        raise EntryRejected("The zip is damaged.", str(error)) from None


def _archive(entry: Entry, top_names: Collection[str]) -> Archive | None:
    """Some files that are zips inside, such as .npz and .pt, are meant to stay whole."""
    suffix = PurePosixPath(entry.filename).suffix.lower()
    try:
        is_zip = suffix == ".zip" or (not suffix and entry.content.startswith(ZIP))
        return Archive(entry.content, UNPACKED, top_names) if is_zip else None
    except ArchiveError as error:
        raise EntryRejected("The zip is refused.", str(error)) from None


def _own_name(entry: Entry) -> str:
    name = "".join(filter(str.isprintable, entry.filename)).replace("\\", "/").rpartition("/")[2]
    return name[-60:] if name.strip(".") else "entry"


def check_ending(done: Executed, limits: Limits, subject: str) -> None:
    """Raise EntryFault if a job with the entry's code failed.

    The entry can choose its exit code, so the verdict leaves that out.
    """
    if done.limit:
        fault = EntryTimedOut if done.limit in (Limit.TIME, Limit.CPU) else EntryFault
        raise fault(f"{subject} passed {limits.describe(done.limit)}.")
    if done.code:
        raise EntryFault(f"{subject} crashed.", f"Its exit code was {done.code}.")
