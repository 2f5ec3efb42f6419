"""The Challenge contract."""

import random
from abc import abstractmethod
from collections.abc import Collection, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from pydantic import Field

from challenges.contracts.requests import Judgement, Request
from challenges.contracts.submission_kind import Entry, SubmissionKind
from sandboxing.contract import Limits
from sandboxing.files import Files
from scoring.contract import Measures
from scoring.placing import Placing
from scoring.plugin import Plugin, SettingsError
from scoring.values import Metric, Outcome

T = TypeVar("T")

Steps = Generator[Request, Any, T]
"""The return type of a generator that `play` calls with `yield from`."""

Play = Steps[Outcome]
"""The return type of `play`: a generator that yields requests, receives replies, and returns the outcome."""


@dataclass(frozen=True, init=False)
class Game:
    """Everything that may differ between two runs of a challenge, except the entries' replies.

    Any other keyword argument is an input from a format, and becomes an attribute, as in `game.case`. If
    the problem has datasets, `game.datasets` has the folder of each by name, which `play` may read.
    """

    seeds: tuple[str, ...]
    seats: int
    trial: bool  # a first run on a public seed that does not count, and may be short
    secret: bool  # others will play these seeds too, so publish nothing that gives them away
    inputs: Mapping[str, Any]

    def __init__(
        self, seeds: tuple[str, ...], seats: int = 1, trial: bool = False, secret: bool = False, **inputs: Any
    ) -> None:
        inputs = inputs.pop("inputs", {}) | inputs  # `dataclasses.replace` passes them under that name
        vars(self).update(inputs, seeds=seeds, seats=seats, trial=trial, secret=secret, inputs=inputs)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"The game has no input {name!r}.")

    @cached_property
    def random(self) -> random.Random:
        return random.Random("|".join(self.seeds))


@dataclass(frozen=True)
class Replayed:
    """The result of recomputing a replay file with the challenge's rules."""

    recorded: Outcome  # what the file says
    recomputed: Outcome
    frames: Iterable[str] = ()  # pictures for a terminal


@dataclass(frozen=True)
class Imported:
    """What a problem is made of, according to its package."""

    settings: Mapping[str, Any]
    datasets: Mapping[str, Mapping[str, Path | bytes]]  # the files of each hidden dataset, by its name


@dataclass(frozen=True)
class ImportedCompetition:
    """A whole competition, read from another platform's files."""

    document: Mapping[str, Any]  # what a competition's TOML file would hold
    attachments: Mapping[str, bytes | Mapping[str, Path | bytes]]  # the files and folders that it names
    notes: Sequence[str]  # what could not be carried over


class Challenge(Plugin):
    """A plugin that defines what is played, and measures each seat's result."""

    entry: ClassVar[SubmissionKind]
    metrics: ClassVar[Sequence[Metric]]

    public_seeds: ClassVar[Sequence[str]] = ("public",)
    """The seeds that `podium run` plays. A trial plays the first seed."""

    examples: ClassVar[Sequence[Path]] = ()
    """Entries that succeed, from the weakest to the strongest. Demos and rehearsals submit them.

    The first example goes into the starter kit. A folder is submitted as a zip.
    """

    house_bots: ClassVar[Sequence[Path]] = ()
    """Entries that fill the empty seats of a match."""

    lower_seat_wins_ties: ClassVar[bool] = False
    """Whether the lower seat wins a tie. Otherwise, seats with equal metrics share a place."""

    reveals_seed: ClassVar[bool] = False
    """Whether entries or artifacts can reveal the seed. If so, the challenge needs fresh seeds."""

    rules: ClassVar[Path | None] = None
    """Markdown for the rules page."""

    viewer: ClassVar[Path | None] = None
    """An ES module that exports `mount(element, bytes, page)`, to play a replay in a page."""

    example_datasets: ClassVar[Mapping[str, Path]] = {}
    """Folders that stand in for the organizer's hidden datasets in `podium run` and `podium check`."""

    # A format's base class, such as CaseChallenge, sets these.
    uses_seeds: ClassVar[bool] = True
    package_file: ClassVar[str] = ""  # a file by which `podium run` knows a folder or zip as its package
    package_datasets: ClassVar[Sequence[str]] = ()  # the names of the datasets that `from_package` makes
    places_datasets: ClassVar[bool] = False  # entries get datasets where its jobs say, and not in /data
    replays_entries: ClassVar[bool] = True  # an entry is a program, which can be played again on other seeds
    schedule_needed: ClassVar[str] = ""  # why an ordinary schedule cannot run it
    source_terms: ClassVar[str] = ""  # who can read an entry, if the phase does not decide that
    starter_name: ClassVar[str] = "entry"  # the first example's name in the starter kit
    local_runner: ClassVar[str] = "podium.cli.local_runner:LocalRunner"  # the class behind `podium run`

    seats: int = Field(default=1, exclude=True)
    """How many entries play one game."""

    budget_seconds: float = Field(default=60, gt=0, description="The time that an entry has for a whole run.")

    @abstractmethod
    def play(self, game: Game) -> Play:
        """Yield requests, get the replies, return the outcome. Do no I/O, and read no clock."""

    def limits(self) -> Limits:
        """Return the limits of each seat's sandbox."""
        return Limits(wall_seconds=self.budget_seconds + 60)

    def budget_for(self, game: Game) -> float:
        """Return the time that an entry has in this game. A short trial may get less than `budget_seconds`.

        On a server, a trial's `game.scored_seeds` is the number of seeds that the scoring run will play.
        """
        return self.budget_seconds

    def seated(self, entry: Entry) -> list[Entry]:
        """Return an entry for each seat: this entry first, then house bots."""
        return [entry, *map(Entry.read, list(self.house_bots) * self.seats)][: self.seats]

    @classmethod
    def placing(cls) -> Placing:
        return Placing(cls.metrics, cls.lower_seat_wins_ties)

    def configured_metrics(self) -> Sequence[Metric]:
        """Return `metrics`, or others that depend on the settings. An outcome must have these."""
        return self.metrics

    def admit(self, entry: Entry) -> None:
        """Raise EntryRejected if the settings refuse an entry that its kind accepts. This runs on upload."""

    def needs(self) -> Collection[str]:
        """Return the abilities that a worker must have for the challenge's own programs, such as "C++"."""
        return ()

    @classmethod
    def abilities(cls) -> Collection[str]:
        """Return which of the abilities that `needs` may name this worker has. A worker asks once."""
        return ()

    def check_installed(self) -> None:
        """Raise SettingsError if this server lacks an optional library that the challenge needs."""

    def measures(self, measures: Measures) -> Measures:
        """Return `measures`, which describe the competition to the scoring, or a changed copy."""
        return measures

    def default_judgement(self, has_failed: bool) -> Judgement | None:
        """Return the judgement of a run in which `play` yielded none."""
        return None

    def is_repeatable(self) -> bool:
        """Return whether `podium verify` can play a result again from its entries and inputs."""
        return True

    def with_archived_input(self, game: Game, name: str, split: str, content: bytes) -> Game:
        """Return the game with the input that an archive has stored for it."""
        return game

    def explain_score(self, seeds: int) -> str:
        """Return the sentence beside a replay that says how a score on this many hidden seeds is made up."""
        return f"The score comes from {seeds} hidden seed{'s' * (seeds != 1)}."

    def cautions(self) -> Iterable[str]:
        """Return warnings about the settings. The organizer sees them on saving, and in the checklist."""
        return ()

    def kit(self) -> Files:
        """Return extra files for the starter kit, such as schemas."""
        return {}

    @classmethod
    def defects(cls) -> list[str]:
        if found := super().defects():
            return found
        if not isinstance(cls.entry, SubmissionKind):
            found.append("Its `entry` must be an instance of a kind, such as PythonFile(functions=[...]).")
        item_types = {"metrics": Metric, "public_seeds": str, "examples": Path, "house_bots": Path}
        for name, kind in item_types.items():
            given = getattr(cls, name)
            if not (isinstance(given, list | tuple) and all(isinstance(each, kind) for each in given)):
                found.append(f"Its `{name}` must be a list of {kind.__name__}, or a tuple with its comma.")
        for name in ("rules", "viewer", "cases", "briefs"):
            if not isinstance(getattr(cls, name, None), Path | None):
                found.append(f"Its `{name}` must be a Path.")
        if found:
            return found
        if not (cls.public_seeds and 0 < len({metric.name for metric in cls.metrics}) == len(cls.metrics)):
            found.append("It needs a public seed and a metric, and each metric a name of its own.")
        for metric in cls.metrics:
            if metric.better not in ("higher", "lower"):
                found.append(f'For {metric.name}, "higher" or "lower" must be better.')
        files = filter(None, (cls.rules, cls.viewer, *cls.examples, *cls.house_bots))
        return found + [f"There is no {path}. Is it in the package?" for path in files if not path.exists()]

    @classmethod
    def from_package(cls, folder: Path) -> Imported:
        """Read a package, if the challenge has a `package_file`. Raises SettingsError if it is invalid."""
        raise SettingsError("This challenge takes no package.")

    @classmethod
    def import_competition(cls, files: Mapping[str, Path | bytes]) -> ImportedCompetition | None:
        """Read a competition from files that include its `package_file`, if it can. Raises SettingsError."""
        return None

    @classmethod
    def recompute(cls, content: bytes) -> Replayed | None:
        """Recompute a replay, or return None if that is not supported. Raises ReplayError for a bad file."""
        return None

    @classmethod
    def warm_up(cls) -> None:
        """Load or compile anything that is slow on first use. Each worker process calls this once."""
