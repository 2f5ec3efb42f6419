"""problem.yaml, in the format's legacy and current versions."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from challenges.problem_package.files import PackageError, PackageFiles, validated

NAME = "problem.yaml"
LEGACY_VERSIONS = ("legacy", "legacy-icpc")
VERSIONS = (*LEGACY_VERSIONS, "2023-07", "2023-07-draft", "2025-09", "2025-09-draft", "draft")
TYPES = ("pass-fail", "scoring", "interactive")
MAX_SECONDS = 3600

Words = Annotated[
    list[str], BeforeValidator(lambda value: value if isinstance(value, list) else str(value).split())
]
Seconds = Annotated[float, Field(gt=0, le=MAX_SECONDS)]
Factor = Annotated[float, Field(ge=1, le=1000)]
Size = Annotated[int, Field(gt=0, le=1_000_000)]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True
    )


class Multipliers(Section):
    ac_to_time_limit: Factor = 2
    time_limit_to_tle: Factor = 1.5


class PackageLimits(Section):
    time_limit: Seconds | None = None
    time_resolution: Seconds = 1
    time_multipliers: Multipliers = Multipliers()
    time_multiplier: Factor = 5  # legacy
    time_safety_margin: Factor = 2  # legacy
    memory: Size = 2048
    output: Size = 8
    code: Size = 128
    compilation_time: Seconds = 60
    compilation_memory: Size = 2048
    validation_time: Seconds = 60
    validation_memory: Size = 2048
    validation_output: Size = 8
    validation_passes: Any = None


class Grading(Section):
    objective: Literal["min", "max"] = "max"
    show_test_data_groups: bool = False


class Metadata(Section):
    problem_format_version: str = "legacy"
    type: Words = ["pass-fail"]
    name: str | dict[str, str] = ""
    limits: PackageLimits = PackageLimits()
    languages: Words = ["all"]
    allow_file_writing: bool = False
    constants: dict[str, int | float | str] = {}
    validation: Words = ["default"]  # this key and the next two are legacy
    validator_flags: Words = []
    grading: Grading = Grading()
    author: Any = None
    credits: Any = None
    source: Any = None
    license: Any = None
    # These have no effect on judging.
    uuid: Any = None
    version: Any = None
    source_url: Any = None
    rights_owner: Any = None
    embargo_until: Any = None
    keywords: Any = None

    @classmethod
    def read(cls, files: PackageFiles) -> Self:
        """Raises PackageError."""
        if NAME not in files.paths:
            raise PackageError(f"There is no {NAME}, so this is not a problem package.")
        values = files.mapping(NAME)
        if (version := str(values.get("problem_format_version", "legacy"))) not in VERSIONS:
            raise PackageError(f"{NAME} has the version {version[:40]!r}. Podium reads legacy and 2025-09.")
        if "scoring" in values:  # another name for the same key
            values["grading"] = values.pop("scoring")
        if isinstance(limits := values.get("limits", {}), dict):
            limits = {key: value for key, value in limits.items() if value is not None}
            values["limits"] = _time_limit_beside(files) | limits
        metadata = validated(cls, NAME, values)
        metadata._check_types()
        return metadata

    @property
    def is_legacy(self) -> bool:
        return self.problem_format_version in LEGACY_VERSIONS

    @property
    def is_scored(self) -> bool:
        return "scoring" in self.type

    @property
    def is_interactive(self) -> bool:
        return "interactive" in (*self.type, *self.validation)

    @property
    def title(self) -> str:
        return (
            self.name
            if isinstance(self.name, str)
            else self.name.get("en", next(iter(self.name.values()), ""))
        )

    @property
    def time_factor(self) -> float:
        """The time limit is at least this many times the slowest accepted solution's time."""
        return (
            self.limits.time_multiplier if self.is_legacy else self.limits.time_multipliers.ac_to_time_limit
        )

    @property
    def credit(self) -> str:
        """The authors, the source and the licence, without email addresses."""
        authors = self.credits.get("authors") if isinstance(self.credits, dict) else self.credits
        named = {"By": authors or self.author, "Source:": self.source, "Licence:": self.license}
        return " ".join(
            f"{label} {text}."
            for label, each in named.items()
            if (text := _names(each)) not in ("", "unknown")
        )

    def _check_types(self) -> None:
        for word in self.type:
            if word not in TYPES:
                raise PackageError(f"{NAME} has the type {word[:40]!r}, which Podium does not support.")
        if self.is_scored and "pass-fail" in self.type:
            raise PackageError(f"{NAME} has the types pass-fail and scoring. Keep one.")
        for word in self.validation:
            if word not in ("default", "custom", "interactive", "score"):
                raise PackageError(f"{NAME} has the validation {word[:40]!r}, which Podium does not support.")


def _time_limit_beside(files: PackageFiles) -> dict[str, str]:
    """Return the time limit from the files in which DOMjudge keeps it, if there is one."""
    for name, pattern in (
        (".timelimit", r"\s*(\S+)"),
        ("domjudge-problem.ini", r"(?m)^\s*timelimit\s*=\s*[\"']?([^\s\"']+)"),
    ):
        if name in files.paths and (found := re.search(pattern, files.text(name))):
            if not re.fullmatch(r"\d+([.,]\d*)?|\.\d+", found[1]):
                raise PackageError(
                    f"{name} has the time limit {found[1][:40]!r}, which is not a number above 0."
                )
            return {"time_limit": found[1].replace(",", ".")}
    return {}


def _names(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(filter(None, map(_names, (each for each in value if not isinstance(each, list)))))
    name = value.get("name") if isinstance(value, dict) else value
    return re.sub(r"\s*<[^<>]*>", "", str(name or "")[:500]).strip().rstrip(".")
