"""Reads and writes a competition as a TOML file. A preset is such a file, found through an entry point."""

import itertools
import string
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from importlib import resources
from pathlib import Path
from typing import IO, Annotated, Any, Literal, Self

import tomli
import tomli_w
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationError,
    model_validator,
)

from challenges.contracts.requests import Audience
from challenges.files.archive import LARGE_ARCHIVE, Archive, ArchiveError
from challenges.files.documents import decode_text
from challenges.files.folders import list_files, unwrapped
from challenges.resources.provision import DatasetAudience
from competitions.phases.local_times import parse_time
from competitions.plugins.plugin_set import Choice, PhaseChoices, PluginSet, Registration, Reviewing
from competitions.plugins.registry import CHALLENGES, PRESETS, PluginFault
from competitions.setup.file_errors import TOP, explain_file
from competitions.submissions.cooldown_and_limits import PRACTICE_LIMIT
from sandboxing.installed import Unusable
from scoring.plugin import SettingsError

MAX_BYTES = 1024 * 1024
NAME_IN_ZIP = "competition.toml"
Time = Annotated[datetime, BeforeValidator(parse_time)]


class DatasetDefinition(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    path: str  # a folder, zip or single file beside the competition file
    audience: DatasetAudience = DatasetAudience.HIDDEN


class ProblemDefinition(Choice):
    slug: str
    package: str | None = None  # a folder or zip beside the file, for a challenge that takes one
    datasets: list[DatasetDefinition] = []
    requirements: str | None = None  # the text of a requirements file
    image: str | None = None
    gpu: bool | None = None


class PageDefinition(BaseModel):
    model_config = ConfigDict(extra="forbid")

    slug: str
    title: str
    text: str


class DivisionDefinition(BaseModel):
    model_config = ConfigDict(extra="forbid")

    slug: str
    title: str


class QuestionDefinition(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str
    choices: list[str] = []
    required: bool = True


class SponsorDefinition(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    image: str
    link: str = ""


class PhaseDefinition(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    slug: str
    title: str
    starts_at: Time | None = None  # by default when the phase before ends, or on import
    ends_at: Time | None = None
    minutes: int | None = Field(default=None, gt=0, le=10_000_000)
    board_frozen_at: Time | None = None
    freeze_minutes: int | None = Field(default=None, gt=0, le=10_000_000)  # before the end
    blind: bool = False
    cooldown_seconds: int = 0
    failure_limit: int = 0
    failure_window_seconds: int = 1800
    in_flight_limit: int = 1
    daily_limit: int = 0
    total_limit: int = 0
    practice_limit: int = PRACTICE_LIMIT
    admits: int = 0
    ranked_by: str = ""
    source_audience: Audience | None = None  # by default as in the phase before, or else the owner
    seeds: list[str] = []  # by default `seed_count` random ones
    seed_count: int | None = Field(default=None, gt=0, le=1000)
    cases: str | None = None  # a zip or folder beside the file; by default the cases of the phase before

    scoring: Choice | None = None  # these three are as in `PhaseChoices`
    schedule: Choice | None = None
    problem_settings: dict[str, dict[str, Any]] = {}

    @property
    def choices(self) -> PhaseChoices:
        return PhaseChoices(
            scoring=self.scoring, schedule=self.schedule, problem_settings=self.problem_settings
        )

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if self.ends_at and self.minutes:
            raise ValueError("Give either ends_at or minutes, not both")
        if self.freeze_minutes and (self.board_frozen_at or not (self.ends_at or self.minutes)):
            raise ValueError(
                "freeze_minutes needs ends_at or minutes, and takes the place of board_frozen_at"
            )
        if self.seeds and self.seed_count not in (None, len(self.seeds)):
            raise ValueError("Give either seeds or seed_count, not both")
        return self


class Definition(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    version: Literal[1]
    slug: str
    title: str
    description: str = ""
    time_zone: str = "UTC"
    rules: str = ""
    private: bool = False
    registration: Registration = Registration.INVITE_ONLY
    team_size: int = 0
    terms: str = ""
    accent: str = ""
    review: Reviewing = Reviewing.OFF
    locks_policies: bool = False
    open_baselines: int = 0
    closed_baselines: int = 0
    submission: Choice | None = None  # by default the kind that the challenge takes
    scoring: Choice
    schedule: Choice
    problems: list[ProblemDefinition]
    phases: list[PhaseDefinition]
    pages: list[PageDefinition] = []
    images: list[str] = []  # files in the folder `images` beside the file
    logo: str | None = None  # these three name such files too
    banner: str | None = None
    sponsors: list[SponsorDefinition] = []
    divisions: list[DivisionDefinition] = []
    questions: list[QuestionDefinition] = []
    briefs: str | None = None  # a zip or folder beside the file; by default the challenge's own

    _attachments: Path | Archive | None = PrivateAttr(default=None)  # the folder or the zip that it came from
    _packages: dict[str, Path | bytes] = PrivateAttr(default_factory=dict)  # attachments, by name
    _folders: dict[str, Mapping[str, Path | bytes]] = PrivateAttr(default_factory=dict)  # from an import
    _notes: list[str] = PrivateAttr(default_factory=list)

    @property
    def notes(self) -> list[str]:
        """What an import from another platform could not carry over. `Extension.populate` may add to it."""
        return self._notes

    @classmethod
    def load(cls, preset_or_file: str) -> Self:
        """Load a preset by name, or a file by path. Raises SettingsError, naming the place and the cause."""
        if preset_or_file in PRESETS.names():
            return cls._preset(preset_or_file)
        path = Path(preset_or_file)
        try:
            if (folder := path.parent if path.name.lower() in _package_files() else path).is_dir():
                return cls._imported(list_files(folder))
            with path.open("rb") as file:
                return cls.read(file, path.parent)
        except ArchiveError as error:
            raise SettingsError(str(error)) from None
        except OSError as error:
            advice = f"Name a TOML file or a preset: {', '.join(PRESETS.names())}."
            raise SettingsError(f"Cannot read {preset_or_file}: {error.strerror}. {advice}") from None

    @classmethod
    def read(cls, file: IO[bytes], folder: Path | None = None) -> Self:
        """Read TOML or a zip. An upload has no `folder`, so it cannot name the server's files."""
        content = file.read(MAX_BYTES + 1)
        if not content.startswith(b"PK\x03\x04"):
            definition = cls.parse(content)
            definition._attachments = folder
            return definition
        try:
            archive = Archive(content + file.read(LARGE_ARCHIVE.unpacked_bytes), LARGE_ARCHIVE)
            if NAME_IN_ZIP not in archive.names:
                return cls._imported(dict(archive.items()))
            if archive.size(NAME_IN_ZIP) > MAX_BYTES:
                raise SettingsError(f"The zip has no {NAME_IN_ZIP} of up to 1 MiB, so it is not an export.")
            definition = cls.parse(archive.read(NAME_IN_ZIP))
        except ArchiveError as error:
            raise SettingsError(str(error)) from None
        definition._attachments = archive
        return definition

    @classmethod
    def _imported(cls, files: Mapping[str, Path | bytes]) -> Self:
        """Read another platform's competition, with the challenge that knows its files."""
        files = unwrapped(files, _package_files())
        names = {name.lower() for name in files}
        takers = (each for each in CHALLENGES.usable().values() if each.package_file in names)
        if (found := next(filter(None, (each.import_competition(files) for each in takers)), None)) is None:
            raise SettingsError(
                f"It has no {NAME_IN_ZIP}, so it is not an export. Nor is it a bundle that Podium can import."
            )
        try:
            definition = cls.model_validate(found.document)
        except ValidationError as error:
            raise SettingsError(explain_file(error, dict(found.document), TABLES)) from None
        for name, each in found.attachments.items():
            if isinstance(each, bytes):
                definition._packages[name] = each
            else:
                definition._folders[name] = each
        definition._notes = list(found.notes)
        return definition

    def use_requirements(self, requirements: str) -> None:
        """Make these Python packages the runtime of every problem, in place of any image."""
        changes = {"requirements": requirements, "image": None}
        self.problems = [each.model_copy(update=changes) for each in self.problems]

    def dataset_source(self, name: str) -> Path | bytes | Mapping[str, Path | bytes]:
        return self._folders[name] if name in self._folders else self.attachment(name)

    def use_packages(self, packages: Sequence[tuple[str, Path | bytes]]) -> None:
        """Replace the problems with one for each named package, called A, B and so on. Raises SettingsError.

        Each gets the first problem's challenge and settings.
        """
        if not (self.problems and CHALLENGES.load(self.problems[0].plugin).package_file):
            raise SettingsError(f"{self.slug} takes no problem packages. Start from a preset such as icpc.")
        first, self.problems = self.problems[0], []
        for slug, (name, source) in zip(problem_letters(), packages, strict=False):
            name = f"{name} ({slug})" if name in self._packages else name
            self._packages[name] = source
            self.problems.append(first.model_copy(update={"slug": slug, "package": name}))

    def attachment(self, name: str) -> Path | bytes:
        """Return a file or folder that the definition names. Raises SettingsError if it is missing."""
        if name in self._packages:
            return self._packages[name]
        source = self._attachments
        try:
            if isinstance(source, Path) and (source / name).exists():
                return source / name
            if isinstance(source, Archive) and name in source.names:
                return source.read(name)
        except (ArchiveError, OSError) as error:
            raise SettingsError(f"Cannot read {name}: {error}") from None
        raise SettingsError(
            f"The file needs {name}, which did not come with it. Export the competition as a zip, which "
            "includes all its files. To start without them, delete the line that names them."
        )

    @classmethod
    def _preset(cls, name: str) -> Self:
        try:
            package = PRESETS.imported(name)
        except Unusable as fault:
            raise PluginFault(fault.brief, fault.cause) from None
        try:
            definition = cls.parse((folder := resources.files(package)).joinpath(f"{name}.toml").read_bytes())
        except (OSError, TypeError, AttributeError, SettingsError) as error:
            raise PluginFault(f"The preset {name!r} cannot be read.", f"{error}".rstrip(".") + ".") from None
        definition._attachments = folder if isinstance(folder, Path) else None
        return definition

    @classmethod
    def parse(cls, content: bytes) -> Self:
        if len(content) > MAX_BYTES:
            raise SettingsError("The file is larger than 1 MiB, the limit for a competition file.")
        document = parse_toml(_text(content))
        try:
            return cls.model_validate(document)
        except ValidationError as error:
            raise SettingsError(explain_file(error, document, TABLES)) from None

    def assembled(self) -> PluginSet:
        """Return the configured plugins. Raises SettingsError if they cannot work."""
        problems = {each.slug: each for each in self.problems}
        return PluginSet.assemble(
            problems=problems,
            kind=self.submission,
            scoring=self.scoring,
            schedule=self.schedule,
            phases={each.slug: each.choices for each in self.phases},
        )

    def to_toml(self) -> str:
        return tomli_w.dumps(without_nulls(self.model_dump(exclude_unset=True)), multiline_strings=True)


TABLES: dict[str, type[BaseModel]] = {
    TOP: Definition,
    **dict.fromkeys(["[submission]", "[scoring]", "[schedule]"], Choice),
    "[[problems]]": ProblemDefinition,
    "[[phases]]": PhaseDefinition,
    "[[pages]]": PageDefinition,
    "[[sponsors]]": SponsorDefinition,
    "[[divisions]]": DivisionDefinition,
    "[[questions]]": QuestionDefinition,
}


def _package_files() -> set[str]:
    return {each.package_file for each in CHALLENGES.usable().values()} - {""}


def problem_letters() -> Iterator[str]:
    """Yield A to Z, then AA, AB and so on."""
    for length in itertools.count(1):
        yield from map("".join, itertools.product(string.ascii_uppercase, repeat=length))


def without_nulls(value: Any) -> Any:
    """Return the value without its None items, because TOML has no null."""
    if isinstance(value, dict):
        return {name: without_nulls(each) for name, each in value.items() if each is not None}
    return list(map(without_nulls, value)) if isinstance(value, list) else value


def usable_presets() -> dict[str, Definition]:
    found = {}
    for name in PRESETS.names():
        with suppress(SettingsError):
            for challenge in (definition := Definition.load(name)).assembled().challenges.values():
                challenge.check_installed()
            found[name] = definition
    return found


def parse_toml(text: str) -> dict[str, object]:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    try:
        return tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        line = text.split("\n")[error.lineno - 1].strip()[:200]
        raise SettingsError(f"This is not valid TOML: {error}. The line is: {repr(line)[1:-1]}") from None
    except RecursionError:
        raise SettingsError("The TOML is nested too deeply.") from None
    except ValueError as error:
        raise SettingsError(f"This is not valid TOML: {error}.") from None


def _text(content: bytes) -> str:
    try:
        return decode_text(content)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise SettingsError(f"Line {line} is not UTF-8. Save the file as UTF-8.") from None
