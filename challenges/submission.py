"""The SubmissionKind contract: what is handed in, how it is checked, and how it is started."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from challenges.faults import EntryFault, EntryRejected
from challenges.requests import Ask
from sandboxing.contract import Limits, Sandbox
from scoring.plugin import Plugin

MOST_BYTES_READ = 256 * 1024 * 1024  # far past any kind's limit, which then refuses the file


@dataclass(frozen=True)
class Entry:
    """What a team handed in, byte for byte."""

    filename: str
    content: bytes

    @classmethod
    def read(cls, path: Path) -> Self:
        """A local file as an entry. Raises EntryRejected."""
        try:
            with path.open("rb") as file:
                return cls(path.name, file.read(MOST_BYTES_READ))
        except OSError as error:
            raise EntryRejected(f"Cannot read {path}: {error.strerror}.") from None


@dataclass(frozen=True, kw_only=True)
class Aftermath:
    """What a seat's entry printed and used."""

    log: str = ""
    cpu_seconds: float = 0
    peak_memory_mb: float = 0
    fault: EntryFault | None = None  # the limit that it passed

    def then(self, later: "Aftermath") -> "Aftermath":
        return Aftermath(
            log=self.log + later.log,
            cpu_seconds=self.cpu_seconds + later.cpu_seconds,
            peak_memory_mb=max(self.peak_memory_mb, later.peak_memory_mb),
            fault=later.fault,
        )


class Player(ABC):
    """An entry in its seat. Only the driver calls it, and the driver keeps the clock."""

    @abstractmethod
    def prepare(self) -> None:
        """Get ready for a question, if need be. This is the platform's time, so run nothing of the entry."""

    @abstractmethod
    def answer(self, ask: Ask, deadline: float) -> bytes | str:
        """The reply, unchecked: raw bytes, or JSON text. Raises EntryFault, or TimeoutError."""

    @abstractmethod
    def stop(self) -> Aftermath:
        """End whatever is running, and say what it left since the last stop."""


class SubmissionKind(Plugin):
    """A challenge names the kind that it takes, with defaults that a competition may override."""

    @abstractmethod
    def check(self, entry: Entry) -> None:
        """Raise EntryRejected if this is not even the right sort of file. It runs on upload: be quick."""

    def screen(self, entry: Entry, sandbox: Sandbox) -> None:
        """Raise EntryRejected if the entry should not run. It runs in a worker."""

    @abstractmethod
    def player(self, entry: Entry, sandbox: Sandbox, limits: Limits) -> Player: ...

    def required_libraries(self) -> tuple[str, ...]:
        """The installed distributions that its sandboxes need."""
        return ()

    def text(self, entry: Entry) -> str | None:
        """The entry as text for a page, if it is text."""
        return None
