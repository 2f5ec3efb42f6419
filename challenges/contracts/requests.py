"""What a challenge may yield to the driver."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, ClassVar

from sandboxing.contract import MB, Limit, Limits
from sandboxing.files import Files

REPLAY = "replay"
MAX_HANDED_IN_BYTES = 16 * MB
ASKING = (
    b"?"  # begins the reply of an agent that wants feedback on what follows; one that is done replies b""
)


class Ask:
    """Call a function of a seat's entry, or of the adapter around it. The reply comes back from `yield`.

    The arguments are plain data, or one `bytes` value. The reply must be of the type `expect`, which
    pydantic checks strictly. If it is not, or none comes, an EntryFault is raised at the `yield`.
    """

    __slots__ = ("arguments", "expect", "function", "max_bytes", "seat")

    def __init__(
        self, function: str, *arguments: Any, expect: Any = Any, seat: int = 0, max_bytes: int = 1 << 20
    ) -> None:
        self.function = function
        self.arguments = arguments
        self.expect = expect
        self.seat = seat
        self.max_bytes = max_bytes


@dataclass(frozen=True)
class Turn:
    """In an `Arena`: ask these seats all at once, against the clock. A reply for each comes back, by seat.

    Nothing is raised at the `yield`. A seat that is late, wrong or out gets `default` as its reply.
    """

    function: str
    arguments: Mapping[int, Sequence[Any]]  # by seat
    expect: Any = Any
    default: Any = None
    is_setup: bool = False  # it has the longer time, and a seat that fails it is out
    max_bytes: int = 1 << 20

    def asks(self) -> list[Ask]:
        return [
            Ask(self.function, *arguments, expect=self.expect, seat=seat, max_bytes=self.max_bytes)
            for seat, arguments in self.arguments.items()
        ]


@dataclass(frozen=True)
class Restart:
    """Make the seat forget everything: its next question goes to a fresh process. Its clock runs on."""

    seat: int = 0


@dataclass(frozen=True)
class Dismiss:
    """End the seat's process. Its `Aftermath` comes back, with all that it has left and used so far."""

    seat: int = 0


@dataclass(frozen=True)
class ModelBudget:
    """What an agent may ask of the broker in one run."""

    COUNTED: ClassVar = ("model_calls", "tool_calls")  # beside tokens
    MAX_EXCUSED_SECONDS: ClassVar = 900  # of waiting for a failing provider, which the agent is not charged

    models: tuple[str, ...]
    model_calls: int
    tool_calls: int
    tokens: int
    reply_tokens: int


@dataclass(frozen=True, kw_only=True)
class Assignment:
    """What an agent finds in `/workspace`, and what is taken from there when it ends."""

    DERIVED: ClassVar = "derived"

    inputs: Files  # read-only, in `input/`
    worktree: Files = field(default_factory=dict)  # in `work/`, and read-only in `$ORIGINAL`
    environment: Mapping[str, str] = field(default_factory=dict)
    outputs: tuple[str, ...] = ()  # from `output/`
    derive: str = ""  # a shell script that prints the agent's work: for a trial, and as the output DERIVED
    trials: int = 0  # how often it may ask for feedback
    models: ModelBudget | None = None


@dataclass(frozen=True)
class Assign:
    """Set the seat's agent to work. Its clock starts with the next question."""

    assignment: Assignment
    seat: int = 0


@dataclass(frozen=True)
class Execute:
    """Run a command in a fresh sandbox, in a folder with these files. An `Executed` comes back.

    It has the worker's build tools, and `python`. It is the platform's failure if one of `tools` is missing.
    """

    command: Sequence[str]
    files: Files = field(default_factory=dict)
    stdin: bytes = b""
    environment: Mapping[str, str] = field(default_factory=dict)
    outputs: Sequence[str] = ()
    tools: Sequence[str] = ()
    limits: Limits = field(default_factory=Limits)
    logs_stdout: bool = False  # its standard output goes into the log too


@dataclass(frozen=True)
class Executed:
    """How an `Execute`'s command ended, and what it left."""

    code: int
    limit: Limit | None
    stdout: bytes  # its first MiB
    log: str
    outputs: Files
    seconds: float


class Grade(StrEnum):
    """What came of one case. If the platform fails, the case has no grade and is played again."""

    SUCCEEDED = "succeeded"
    FAILED = "failed"

    AGENT_ERROR = "agent_error"


@dataclass(frozen=True)
class Judgement:
    """A case's grade, to keep with the run. Of a hidden case, a team sees no more than the grade."""

    grade: str  # a `Grade`, or one that the challenge declares
    verdict: str = ""
    detail: str = ""  # text that the entry could choose


class Audience(StrEnum):
    """Who may see something. Each includes those before it."""

    NOBODY = "nobody"
    ORGANIZER = "organizer"
    OWNER = "owner"
    PUBLIC = "public"


@dataclass(frozen=True)
class Artifact:
    """A file to keep with the run. The one whose name begins with "replay" opens in the viewer."""

    name: str
    content: bytes
    audience: Audience = Audience.ORGANIZER

    @property
    def is_replay(self) -> bool:
        return self.name.startswith(REPLAY)


Request = Ask | Turn | Restart | Dismiss | Assign | Execute | Judgement | Artifact
