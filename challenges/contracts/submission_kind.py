"""The SubmissionKind contract: what is handed in, how it is checked, and how it is started."""

import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Self, final

from challenges.contracts.entry import Entry as Entry
from challenges.contracts.faults import ChallengeError, EntryFault
from challenges.contracts.requests import Ask, Assignment, RunEntry
from sandboxing.contract import Effort, Limits, Process, Sandbox
from sandboxing.files import Files
from scoring.plugin import Plugin

MAX_LOG_CHARACTERS = 256 * 1024  # for all of a seat's processes together


@dataclass(frozen=True, kw_only=True)
class Aftermath:
    """The log, outputs and resource usage of a seat's entry."""

    log: str = ""
    cpu_seconds: float = 0
    peak_memory_mb: float = 0
    fault: EntryFault | None = None  # set if the entry exceeded a sandbox limit
    outputs: Files = field(default_factory=dict)  # an assignment's output files
    usage: Mapping[str, int] = field(default_factory=dict)  # model calls, tool calls and tokens
    seconds: float = 0  # the budget used, plus the time of the commands that the challenge ran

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
    """An entry running in its seat. Only the driver calls a player, and the driver tracks its time."""

    def prepare(self) -> None:  # noqa: B027
        """Get ready for a question. The entry is not charged for this time, so run none of its code."""

    @abstractmethod
    def put(self, ask: Ask) -> None:
        """Send a question without waiting for it to be read. Raises EntryFault if the entry has failed."""

    @abstractmethod
    def reply(self, deadline: float) -> bytes | str:
        """Wait for the reply, and return it unchecked, as raw bytes or JSON text. May raise EntryFault.

        After a TimeoutError, a later call goes on waiting for the same reply.
        """

    def assign(self, assignment: Assignment) -> None:
        """Set up an agent's assignment, without running the agent's code yet. May raise EntryFault."""
        raise ChallengeError("This kind of entry takes no assignments.")

    def launch(self, request: RunEntry, *, is_dialogue: bool) -> Process:
        """Start a fresh process of the entry. Only in a dialogue is its input the process's."""
        raise ChallengeError("This kind of entry cannot be run from start to end.")

    def set_seconds_left(self, seconds: float) -> None:  # noqa: B027
        """Receive the remaining time budget. The deadline of `reply` is usually just the next sample."""

    def service_seconds(self) -> float:
        """Return the total time that `reply` has spent on services such as model calls. It is charged."""
        return 0

    def effort(self) -> Effort:
        """Return the CPU time that the entry has used, and whether it is busy now."""
        return Effort.unmeasured()

    def cpu_seconds(self) -> float | None:
        """Return the CPU seconds from `effort()`, or None if they are not measured."""
        return effort.cpu_seconds if (effort := self.effort()).is_measured else None

    @abstractmethod
    def stop(self) -> Aftermath:
        """End any running process, and return its log, outputs and usage since the last stop."""


class DataPlayer(Player):
    """A player for an entry that is only data, so that no code runs.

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
    """A plugin that defines what teams hand in. A competition may override its default settings."""

    takes_uploads: ClassVar[bool] = True
    """Whether teams upload entries. If not, an extension makes their submissions."""

    @abstractmethod
    def check(self, entry: Entry) -> None:
        """Raise EntryRejected if this is the wrong type of file. This runs on upload, so it must be quick."""

    def max_entry_bytes(self) -> int | None:
        """Return the largest size that `check` accepts. This overrides a lower upload limit of the server."""
        return None

    def screen(self, entry: Entry, sandbox: Sandbox) -> None:
        """Raise EntryRejected if the entry should not run. This runs in a worker."""

    def build(self, entry: Entry, sandbox: Sandbox) -> bytes:
        """Compile a screened entry, once. Later runs find the result in `Entry.build`. Raises EntryFault."""
        return b""

    @final
    def compiles(self) -> bool:
        """Return whether the kind has a `build` of its own."""
        return type(self).build is not SubmissionKind.build

    @abstractmethod
    def player(self, entry: Entry, sandbox: Sandbox, limits: Limits) -> Player:
        """Return a player for the entry. Any code in the entry must run in the sandbox, within the limits."""

    def required_libraries(self) -> tuple[str, ...]:
        """Return the installed distributions that this kind's sandboxes need."""
        return ()

    def needs(self, entry: Entry) -> Collection[str]:
        """Return the abilities, such as "C++", that a worker must have to run a checked entry."""
        return ()

    @classmethod
    def abilities(cls, sandbox: Sandbox) -> Collection[str]:
        """Return the abilities that this kind has on this worker. A worker asks once."""
        return ()

    def terms(self, abilities: Collection[str] | None) -> Iterable[str]:
        """Return sentences that tell teams what to hand in. `abilities` is None if no worker is running."""
        return ()

    @classmethod
    def in_place_of(cls, own: "SubmissionKind") -> Self | None:
        """Return this kind set up for a challenge that names another kind, or None if it cannot serve it."""
        return None

    def label(self, entry: Entry) -> str:
        """Return the name that a checked entry gives itself, such as an agent's name and version."""
        return ""

    def pack(self, folder: Path) -> Entry:
        """Build an entry from a folder, for `podium pack`. Raises EntryRejected if that fails."""
        return Entry.read(folder)

    def kit(self) -> Files:
        """Return extra files for the starter kit."""
        return {}

    def text(self, entry: Entry) -> str | None:
        """Return the entry as text to show on a page, or None if it is not text."""
        return None
