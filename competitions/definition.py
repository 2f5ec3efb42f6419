"""A competition as a TOML file. A preset is such a file, found through an entry point."""

import json
import tomllib
from datetime import datetime
from importlib import resources
from importlib.metadata import entry_points
from pathlib import Path
from typing import Literal, Self

import tomli_w
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from challenges.requests import Audience
from competitions.format import Choice, Reviewing
from scoring.plugin import SettingsError, explain

MAX_BYTES = 1024 * 1024


class ProblemDefinition(Choice):
    slug: str


class PhaseDefinition(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    slug: str
    title: str
    starts_at: datetime | None = None  # by default when the phase before ends, or on import
    ends_at: datetime | None = None
    minutes: int | None = Field(None, gt=0, le=10_000_000)
    cooldown_seconds: int = 0
    failure_limit: int = 0
    failure_window_seconds: int = 1800
    in_flight_limit: int = 1
    source_audience: Audience = Audience.OWNER
    seeds: list[str] = []  # by default `seed_count` random ones
    seed_count: int | None = Field(None, gt=0, le=1000)

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if self.ends_at and self.minutes:
            raise ValueError("Give either ends_at or minutes, not both")
        if self.seeds and self.seed_count not in (None, len(self.seeds)):
            raise ValueError("Give either seeds or seed_count, not both")
        for moment in filter(None, (self.starts_at, self.ends_at)):
            if not 2000 <= moment.year < 3000:  # a bare number is read as seconds since 1970
                raise ValueError(
                    f"The year {moment.year} cannot be meant. Write a time as 2027-06-01T10:00:00"
                )
        return self


class Definition(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    version: Literal[1]
    slug: str
    title: str
    description: str = ""
    time_zone: str = "UTC"
    rules: str = ""
    review: Reviewing = Reviewing.OFF
    submission: Choice
    scoring: Choice
    schedule: Choice
    problems: list[ProblemDefinition]
    phases: list[PhaseDefinition]

    @classmethod
    def load(cls, preset_or_file: str) -> Self:
        """Raises SettingsError, which names the place and the cause."""
        if point := entry_points(group="podium.presets", name=preset_or_file):
            package = point[preset_or_file].module
            return cls.parse(resources.files(package).joinpath(f"{preset_or_file}.toml").read_bytes())
        try:
            with Path(preset_or_file).open("rb") as file:
                return cls.parse(file.read(MAX_BYTES + 1))
        except OSError as error:
            presets = ", ".join(preset_names())
            raise SettingsError(
                f"Cannot read {preset_or_file}: {error.strerror}. Name a TOML file or a preset: {presets}."
            ) from None

    @classmethod
    def parse(cls, content: bytes) -> Self:
        if len(content) > MAX_BYTES:
            raise SettingsError("The file is larger than 1 MiB, which no competition is.")
        try:
            return cls.model_validate(parse_toml(_text(content)))
        except ValidationError as error:
            raise SettingsError(explain(error)) from None

    def to_toml(self) -> str:
        return tomli_w.dumps(self.model_dump(exclude_none=True, exclude_unset=True), multiline_strings=True)


def preset_names() -> list[str]:
    return sorted(entry_points(group="podium.presets").names)


def parse_toml(text: str) -> dict[str, object]:
    try:
        return tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n"))
    except RecursionError:
        raise SettingsError("The TOML is nested too deeply.") from None
    except ValueError as error:
        raise SettingsError(f"This is not valid TOML: {error}.") from None


def _text(content: bytes) -> str:
    try:
        return content.decode(json.detect_encoding(content))  # UTF-8, -16 or -32, with or without a mark
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise SettingsError(f"Line {line} is not UTF-8. Save the file as UTF-8.") from None
