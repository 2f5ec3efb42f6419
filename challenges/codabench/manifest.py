"""competition.yaml, and the metadata file of a program."""

from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from challenges.files.documents import DocumentError, read_yaml
from challenges.files.folders import content_of
from scoring.plugin import explain

NAME = "competition.yaml"
METADATA = ("metadata.yaml", "metadata")

FileSet = Mapping[str, Path | bytes]


def _time(value: object) -> datetime:
    from dateutil import parser  # only an import needs it

    try:
        moment = parser.parse(str(value)[:100], default=datetime(1, 1, 1, tzinfo=UTC))
    except (ValueError, OverflowError):
        moment = None
    if moment is None or not 1970 < moment.year < 9000:
        raise ValueError(f"{str(value)[:40]!r} is not a date such as 2030-01-31 or 1-31-2030")
    return moment.astimezone(UTC)


def _listed(value: object) -> object:
    return value if isinstance(value, list) else str(value).replace(",", " ").split()


Time = Annotated[datetime, BeforeValidator(_time)]
Index = Annotated[int, Field(ge=0, le=10**6)]
Indexes = Annotated[list[Index], BeforeValidator(_listed)]
Lower = BeforeValidator(lambda value: str(value).lower())


class Section(BaseModel):
    """Its other keys are kept, so that the import can list them."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True, defer_build=True)


class Page(Section):
    title: str = "Page"
    file: str


class Task(Section):
    index: Index
    name: str = ""
    description: str = ""
    key: str = ""
    input_data: str = ""
    reference_data: str = ""
    ingestion_program: str = ""
    scoring_program: str = ""
    ingestion_only_during_scoring: bool = False


class Phase(Section):
    index: int = 0
    name: str = ""
    description: str = ""
    start: Time | None = None
    end: Time | None = None
    tasks: Indexes = Field(min_length=1)
    max_submissions: int = Field(default=0, ge=0, le=10**9)
    max_submissions_per_day: int = Field(default=0, ge=0, le=10**9)
    execution_time_limit: float = Field(default=600, gt=0, le=1e7)
    starting_kit: str = ""
    public_data: str = ""
    hide_output: bool = False
    accepts_only_result_submissions: bool = False
    auto_migrate_to_this_phase: bool = False


class Solution(Section):
    index: int = 0
    name: str = ""
    path: str = ""
    tasks: Indexes = Field(min_length=1)


class Column(Section):
    key: str = Field(min_length=1, max_length=100)
    title: str = ""
    index: int | None = None
    sorting: Annotated[Literal["asc", "desc"], Lower] = "desc"
    precision: int = Field(default=2, ge=0, le=15)
    hidden: bool = False
    computation: Annotated[str, Lower] = ""
    computation_indexes: Indexes = []


class Leaderboard(Section):
    index: int = 0
    key: str = ""
    title: str = ""
    primary_index: int | None = None
    submission_rule: str = ""
    columns: list[Column] = Field(min_length=1, max_length=200)


class Manifest(Section):
    version: str = ""
    title: str = Field(min_length=1)
    description: str = ""
    image: str = ""
    terms: str = ""
    docker_image: str = "codalab/codalab-legacy:py37"
    registration_auto_approve: bool = False
    fact_sheet: Any = None
    pages: list[Page] = Field(default=[], max_length=50)
    tasks: list[Task] = Field(min_length=1, max_length=200)
    phases: list[Phase] = Field(min_length=1, max_length=50)
    solutions: list[Solution] = Field(default=[], max_length=200)
    leaderboards: list[Leaderboard] = Field(min_length=1)

    @classmethod
    def read(cls, content: bytes) -> Self:
        """Raises DocumentError."""
        values = _without_empty(read_yaml(NAME, content))
        if str(values.get("version", 1 if isinstance(values.get("phases"), dict) else 2)) not in ("2", "2.0"):
            raise DocumentError(f"{NAME} is not of version 2, which is the one that Podium reads.")
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise DocumentError(f"In {NAME}: {explain(error)[:600]}") from None


def _without_empty(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _without_empty(each) for key, each in value.items() if each not in (None, "", [])}
    return list(map(_without_empty, value)) if isinstance(value, list) else value


def command_of(files: FileSet) -> str:
    """Return the command in a program's metadata, or "" if there is none. Raises DocumentError."""
    spelled = {name.lower(): name for name in files}
    name = next((spelled[each] for each in METADATA if each in spelled), None)
    if name is None or b"command" not in (content := content_of(files[name])).replace(b"\0", b""):
        return ""
    return str(read_yaml(name, content).get("command") or "").replace("\0", "").strip()
