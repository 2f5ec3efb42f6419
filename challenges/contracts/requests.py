"""The requests that a challenge can yield to the driver."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any, ClassVar

from sandboxing.contract import MB, Limit, Limits
from sandboxing.files import Files

if TYPE_CHECKING:
    from challenges.languages.builds import Build
    from challenges.languages.source import Source

REPLAY = "replay"
PASSING_GRADES = ("succeeded", "accepted")  # an entry with another grade is shown as not passing
MAX_HANDED_IN_BYTES = 16 * MB
FEEDBACK_PREFIX = b"?"  # the prefix of an agent's request for feedback; an agent that is done replies b""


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
    """In an `Arena`, ask several seats at once with a time limit. `yield` returns the replies by seat.

    Nothing is raised at the `yield`. A seat that is late, wrong or out gets `default` as its reply.
    """

    function: str
    arguments: Mapping[int, Sequence[Any]]  # by seat
    expect: Any = Any
    default: Any = None
    is_setup: bool = False  # uses `Arena.setup_seconds`, and a seat that fails this turn is out
    max_bytes: int = 1 << 20
    check: Callable[[int, Any], object] | None = None  # given a seat and its reply; EntryFault is a strike

    def asks(self) -> list[Ask]:
        return [
            Ask(self.function, *arguments, expect=self.expect, seat=seat, max_bytes=self.max_bytes)
            for seat, arguments in self.arguments.items()
        ]


@dataclass(frozen=True)
class Restart:
    """Send the seat's next question to a fresh process. The seat's time budget is not reset."""

    seat: int = 0


@dataclass(frozen=True)
class Dismiss:
    """End the seat's process. `yield` returns an `Aftermath` with the seat's outputs and usage so far."""

    seat: int = 0


@dataclass(frozen=True)
class ModelBudget:
    """The limits on an agent's use of the model broker in one run."""

    COUNTED: ClassVar = ("model_calls", "tool_calls")  # counted in addition to tokens
    MAX_EXCUSED_SECONDS: ClassVar = 900  # waiting for a failing provider is free up to this limit

    models: tuple[str, ...]
    model_calls: int
    tool_calls: int
    tokens: int
    reply_tokens: int


@dataclass(frozen=True, kw_only=True)
class Assignment:
    """The files that an agent gets in `/workspace`, and the outputs that are collected when it ends."""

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
    """Give the seat's agent an assignment. The agent's clock starts with the next question."""

    assignment: Assignment
    seat: int = 0


@dataclass(frozen=True)
class Execute:
    """Run a command in a fresh sandbox, in a folder with these files. `yield` returns an `Executed`.

    The sandbox has the worker's build tools and `python`. If one of `tools` is missing, that is the
    platform's failure. With `program`, it runs that program, and `command` holds the arguments.
    """

    command: Sequence[str]
    files: Files = field(default_factory=dict)
    stdin: bytes = b""
    environment: Mapping[str, str] = field(default_factory=dict)
    outputs: Sequence[str] = ()
    tools: Sequence[str] = ()
    limits: Limits = field(default_factory=Limits)
    logs_stdout: bool = False  # its standard output goes into the log too
    program: "Build | None" = None
    datasets: Sequence[str] = ()  # it finds each in $SANDBOX_ROOT/data/NAME


@dataclass(frozen=True)
class Executed:
    """The exit status and the output of an `Execute` command, or of `RunEntry`."""

    code: int
    limit: Limit | None
    stdout: bytes  # of a command, only its first MiB
    log: str
    outputs: Files
    seconds: float
    cpu_seconds: float = 0
    peak_memory_mb: float = 0


@dataclass(frozen=True)
class Compile:
    """Compile one of the challenge's own programs, once on each worker. `yield` returns it, for `Execute`."""

    source: "Source"


@dataclass(frozen=True, kw_only=True)
class RunEntry:
    """Run a seat's program from start to end in a fresh sandbox. `yield` returns an `Executed`.

    Nothing is raised if the program crashes or passes a limit, so the challenge decides what that costs.
    The time is not taken from `budget_seconds`.
    """

    stdin: bytes = b""
    arguments: Sequence[str] = ()
    files: Files = field(default_factory=dict)  # in its folder
    may_write: bool = False  # in its folder
    limits: Limits = field(default_factory=Limits)
    seat: int = 0


@dataclass(frozen=True)
class Interact:
    """Run a seat's program and a command, each reading what the other prints. `yield` returns a `Dialogue`.

    The program passes its time limit if both wait for each other for `idle_seconds`.
    """

    entry: RunEntry
    judge: Execute
    idle_seconds: float = 2


@dataclass(frozen=True)
class Dialogue:
    """How the two sides of an `Interact` ended."""

    entry: Executed
    judge: Executed
    judge_ended_first: bool


@dataclass(frozen=True, kw_only=True)
class Job:
    """Run a shell command in a fresh sandbox that has `files` in `/app`. `yield` returns an `Executed`.

    Its outputs are all the files that it leaves in `/app/output`. Paths are relative to `/app`, which the
    command also finds as `$APP`. If it runs an entry's code, set `runs_entry`. It then cannot have a hidden
    dataset, and its log is the entry's.
    """

    command: str
    folder: str = "."  # where it starts
    files: Files = field(default_factory=dict)  # it may change them
    datasets: Mapping[str, str] | None = None  # by path; by default an entry's are in /data/NAME
    runs_entry: bool = False
    limits: Limits = field(default_factory=Limits)


@dataclass(frozen=True)
class JobPair:
    """Run two jobs at once. `yield` returns the `Executed` of each, and None for one that was cut short.

    Files that one writes in the `shared` folders are copied to the other, except those from `entry` whose
    names end with one of `withheld`. Both are stopped when `judge` ends, or when `entry` fails.
    """

    entry: Job
    judge: Job
    shared: Sequence[str]
    withheld: Sequence[str] = ()


class Grade(StrEnum):
    """The result of one case. If the platform fails, the case has no grade and is played again."""

    SUCCEEDED = "succeeded"
    FAILED = "failed"

    AGENT_ERROR = "agent_error"


@dataclass(frozen=True)
class Judgement:
    """A run's grade and verdict. For a hidden case, a team sees only the grade."""

    grade: str  # a `Grade`, or one that the challenge declares
    verdict: str = ""
    detail: str = ""  # text that the entry could choose


class Audience(StrEnum):
    """Who may see something. Each audience includes the audiences listed before it."""

    NOBODY = "nobody"
    ORGANIZER = "organizer"
    OWNER = "owner"
    PUBLIC = "public"


@dataclass(frozen=True)
class Artifact:
    """A file to store with the run. A file whose name begins with "replay" opens in the viewer."""

    name: str
    content: bytes
    audience: Audience = Audience.ORGANIZER

    @property
    def is_replay(self) -> bool:
        return self.name.startswith(REPLAY)


Request = (
    Ask
    | Turn
    | Restart
    | Dismiss
    | Assign
    | Execute
    | Compile
    | RunEntry
    | Interact
    | Job
    | JobPair
    | Judgement
    | Artifact
)
