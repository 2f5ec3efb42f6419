"""The SubmissionKind contract: what is handed in, how it is checked, and how it is started."""

import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Self

from challenges.contracts.faults import ChallengeError, EntryFault, EntryRejected
from challenges.contracts.requests import Ask, Assignment
from challenges.files.archive import ArchiveError, pack_folder
from sandboxing.contract import Effort, Limits, Sandbox
from sandboxing.files import Files
from scoring.plugin import Plugin

MAX_LOG_CHARACTERS = 256 * 1024  # of all a seat's processes together
MAX_BYTES_READ = 256 * 1024 * 1024  # far past any kind's limit, which then refuses the file


@dataclass(frozen=True)
class Entry:
    """What a team handed in, byte for byte."""

    filename: str
    content: bytes

    @classmethod
    def read(cls, path: Path) -> Self:
        """A local file as an entry, or a folder as a zip. Raises EntryRejected."""
        try:
            if path.is_dir():
                return cls(f"{path.resolve().name}.zip", pack_folder(path, MAX_BYTES_READ))
            with path.open("rb") as file:
                return cls(path.name, file.read(MAX_BYTES_READ))
        except OSError as error:
            raise EntryRejected(f"Cannot read {path}: {error.strerror}.") from None
        except ArchiveError as error:
            raise EntryRejected(str(error)) from None


@dataclass(frozen=True, kw_only=True)
class Aftermath:
    """What a seat's entry printed and used."""

    log: str = ""
    cpu_seconds: float = 0
    peak_memory_mb: float = 0
    fault: EntryFault | None = None  # the limit that it passed
    outputs: Files = field(default_factory=dict)  # of an assignment
    usage: Mapping[str, int] = field(default_factory=dict)  # of models
    seconds: float = 0  # of its budget, and of the commands that the challenge ran

    def then(self, later: "Aftermath") -> "Aftermath":
        return Aftermath(
            log=_shortened(self.log + later.log),
            cpu_seconds=self.cpu_seconds + later.cpu_seconds,
            peak_memory_mb=max(self.peak_memory_mb, later.peak_memory_mb),
            fault=later.fault,
            outputs={**self.outputs, **later.outputs},
            usage=Counter(self.usage) + Counter(later.usage),
        )


def _shortened(log: str) -> str:
    if len(log) <= MAX_LOG_CHARACTERS:
        return log
    return f"{log[: MAX_LOG_CHARACTERS // 2]}\n[... more left out ...]\n{log[-MAX_LOG_CHARACTERS // 2 :]}"


class Player(ABC):
    """An entry in its seat. Only the driver calls it, and the driver keeps the clock."""

    def prepare(self) -> None:  # noqa: B027
        """Get ready for a question, if need be. This is the platform's time, so run nothing of the entry."""

    @abstractmethod
    def put(self, ask: Ask) -> None:
        """Hand over a question, without waiting even for it to be read. Raises EntryFault."""

    @abstractmethod
    def reply(self, deadline: float) -> bytes | str:
        """The reply, unchecked: raw bytes, or JSON text. Raises EntryFault.

        After a TimeoutError, a later call goes on waiting for the same reply.
        """

    def assign(self, assignment: Assignment) -> None:
        """Start an agent on its work, up to the point where its own code would run. Raises EntryFault."""
        raise ChallengeError("This kind of entry takes no assignments.")

    def set_seconds_left(self, seconds: float) -> None:  # noqa: B027
        """What is left of the budget. The deadline of `reply` is usually only the next sample's time."""

    def service_seconds(self) -> float:
        """The total time that `reply` has worked for the entry, as on model calls. It all counts."""
        return 0

    def effort(self) -> Effort:
        return Effort.unmeasured()

    def cpu_seconds(self) -> float | None:
        """Those of `effort`, if measured."""
        return effort.cpu_seconds if (effort := self.effort()).is_measured else None

    @abstractmethod
    def stop(self) -> Aftermath:
        """End whatever is running, and say what it left since the last stop."""


class DataPlayer(Player):
    """The player of an entry that is data, and runs nothing.

    `answer` gives the reply to a question, as bytes or as plain data, or raises EntryFault.
    """

    def __init__(self, answer: Callable[[Ask], object]) -> None:
        self._answer = answer

    def put(self, ask: Ask) -> None:
        self._reply = self._answer(ask)

    def reply(self, deadline: float) -> bytes | str:
        return self._reply if isinstance(self._reply, bytes) else json.dumps(self._reply)

    def stop(self) -> Aftermath:
        return Aftermath()


class SubmissionKind(Plugin):
    """A challenge names the kind that it takes, with defaults that a competition may override."""

    takes_uploads: ClassVar[bool] = True
    """Whether teams upload entries. If not, an extension makes their submissions."""

    @abstractmethod
    def check(self, entry: Entry) -> None:
        """Raise EntryRejected if this is not even the right sort of file. It runs on upload: be quick."""

    def max_entry_bytes(self) -> int | None:
        """The largest entry that `check` accepts. The server receives that much, whatever its own limit."""
        return None

    def screen(self, entry: Entry, sandbox: Sandbox) -> None:
        """Raise EntryRejected if the entry should not run. It runs in a worker."""

    @abstractmethod
    def player(self, entry: Entry, sandbox: Sandbox, limits: Limits) -> Player:
        """The entry in a seat. Whatever of it is code must run in the sandbox, within the limits."""

    def required_libraries(self) -> tuple[str, ...]:
        """The installed distributions that its sandboxes need."""
        return ()

    def label(self, entry: Entry) -> str:
        """What an entry that has passed `check` calls itself, such as its name and version."""
        return ""

    def pack(self, folder: Path) -> Entry:
        """The entry that `podium pack` makes of a folder. Raises EntryRejected."""
        return Entry.read(folder)

    def kit(self) -> Files:
        """What it adds to a starter kit."""
        return {}

    def text(self, entry: Entry) -> str | None:
        """The entry as text for a page, if it is text."""
        return None
