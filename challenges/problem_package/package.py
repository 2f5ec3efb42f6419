"""A problem package that has been read and checked."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from challenges.contracts.submission_kind import Entry
from challenges.kinds.program.kind import ProblemEntry
from challenges.languages.builds import COMPILE_LIMITS
from challenges.problem_package.custom_validators import Validator, find_validators
from challenges.problem_package.default_validator import DefaultValidator
from challenges.problem_package.files import PackageError, PackageFiles
from challenges.problem_package.groups import Group, read_groups
from challenges.problem_package.metadata import Metadata
from challenges.runtime.request_handler import MAX_COMMANDS
from sandboxing.contract import MB

MAX_CASES = MAX_COMMANDS // 2
MAX_CASE_MB = 512
UNSUPPORTED = {"static_validator": "a static validator"}


@dataclass(frozen=True)
class Package:
    files: PackageFiles
    metadata: Metadata
    root: Group
    validators: list[Validator]

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Raises PackageError."""
        files, metadata = read_metadata(folder)
        for name, feature in UNSUPPORTED.items():
            if files.under(name):
                raise PackageError(f"{name}/ holds {feature}, which Podium does not support.")
        package = cls(files, metadata, read_groups(files, metadata), find_validators(files, metadata))
        package._check_cases()
        return package

    def _check_cases(self) -> None:
        cases = list(self.root.cases())
        if len(cases) > (limit := MAX_CASES // max(1, len(self.validators))):
            raise PackageError(f"data/ has {len(cases):,} cases, and the limit is {limit:,}.")
        for case in cases:
            for name in (f"data/{case.name}.in", f"data/{case.name}.ans"):
                if self.files.paths[name].stat().st_size > MAX_CASE_MB * MB:
                    raise PackageError(f"{name} is larger than the limit of {MAX_CASE_MB} MiB.")
            if self.validators:
                continue
            if case.accept_score is None:
                raise PackageError(f"data/{case.name} has no max_score, and no validator to give it a score.")
            try:
                DefaultValidator.of(case.validator_flags)
            except ValueError as error:
                place = (
                    "problem.yaml" if self.metadata.validator_flags else f"the YAML files of data/{case.name}"
                )
                raise PackageError(f"In the validator's flags in {place}, {error}.") from None


def read_metadata(folder: Path) -> tuple[PackageFiles, Metadata]:
    files = PackageFiles(folder)
    metadata = Metadata.read(files)
    files.constants = metadata.constants
    return files, metadata


def for_problem(entry: Entry, files: PackageFiles, metadata: Metadata) -> ProblemEntry:
    """Return the entry with the package's included files and compiler limits."""
    limits = metadata.limits
    return ProblemEntry(
        entry.filename,
        entry.content,
        build=entry.build,
        included={name: files.program(f"include/{name}") for name in files.children("include")},
        compile_limits=replace(
            COMPILE_LIMITS, wall_seconds=limits.compilation_time, memory_mb=limits.compilation_memory
        ),
    )
