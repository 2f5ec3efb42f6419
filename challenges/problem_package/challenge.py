"""The challenge whose problem is a package."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator

from challenges.contracts.challenge import Challenge, Game, Imported, Play
from challenges.contracts.faults import ChallengeError, EntryRejected
from challenges.contracts.requests import Artifact, Audience, Judgement
from challenges.contracts.submission_kind import Entry
from challenges.kinds.program.kind import SourceProgram, check_language, read_source
from challenges.languages.language import languages, named
from challenges.problem_package.files import PackageError
from challenges.problem_package.groups import SAMPLE, SECRET, Group
from challenges.problem_package.judging import Judging
from challenges.problem_package.metadata import MAX_SECONDS, NAME
from challenges.problem_package.package import Package
from challenges.problem_package.results import JUDGES_FILE, PARTIAL, TEAM_FILE, Code, Judged
from sandboxing.contract import MB, Limits
from scoring.contract import Measures
from scoring.values import Metric, Outcome

EXAMPLE = Path(__file__).with_name("example")
PACKAGE, STATEMENT = "package", "statement"  # the names of its datasets


class ProblemPackage(Challenge):
    """A program is run on the test cases of a problem package, and its output is validated."""

    extension = "programs"
    entry = SourceProgram(max_bytes=16 * MB)  # `code_kb` is the limit that usually applies
    metrics = (Metric("score"), Metric("solved"))
    examples = (EXAMPLE / "submissions" / "accepted" / "solution.py",)
    example_datasets = {PACKAGE: EXAMPLE}
    package_file = NAME
    package_datasets = (PACKAGE, STATEMENT)
    uses_seeds = False
    local_runner = "formats.programs.local_runner:PackageRunner"

    budget_seconds: float = Field(default=600, exclude=True)
    time_limit_seconds: float = Field(
        default=0,
        ge=0,
        le=MAX_SECONDS,
        description="The CPU time for each case. 0 derives it from the solutions.",
    )
    memory_mb: int = Field(default=2048, ge=16, description="The memory for each case.")
    code_kb: int = Field(default=128, gt=0, description="The largest source, in KiB.")
    allowed_languages: tuple[str, ...] = Field(default=(), description="For this problem. Empty means all.")
    validator_languages: tuple[str, ...] = Field(
        default=(), description="What its validators need of a worker."
    )
    objective: Literal["max", "min"] = Field(
        default="max", description="Whether more or less score is better."
    )
    points: float = Field(default=1, gt=0, description="The score of an accepted entry, if it is pass-fail.")
    shows_secret_cases: bool = Field(
        default=False, description="Show a team the verdict, time and memory of each secret case."
    )
    final_group: str = Field(default="", description="The test group that only the final plays, if any.")

    @field_validator("allowed_languages", "validator_languages")
    @classmethod
    def _are_known(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return names and tuple(each.name for each in named(names))

    @classmethod
    def from_package(cls, folder: Path) -> Imported:
        from challenges.problem_package import solutions, statement  # slow to import, and seldom needed

        package = Package.read(folder)
        if SECRET not in [group.name for group in package.root.groups()]:
            raise PackageError(
                "data/secret has no test case. A case is a file NAME.in, with NAME.ans beside it."
            )
        found = solutions.find(package)
        if not package.metadata.limits.time_limit and not any(each.bounds_time for each in found):
            raise PackageError(solutions.NO_TIME_LIMIT)
        return Imported(
            settings_of(package), {PACKAGE: package.files.paths, STATEMENT: statement.files_of(package)}
        )

    def configured_metrics(self) -> Sequence[Metric]:
        return self.metrics if self.objective == "max" else (Metric("score", "lower"), *self.metrics[1:])

    def measures(self, measures: Measures) -> Measures:
        return replace(measures, has_final_cases=measures.has_final_cases or bool(self.final_group))

    def needs(self) -> list[str]:
        return [languages()[name].title for name in self.validator_languages]

    def admit(self, entry: Entry) -> None:
        source = read_source(entry)
        check_language(source.language, self.allowed_languages)
        if sum(map(len, source.files.values())) > self.code_kb * 1024:
            raise EntryRejected(
                f"The source is too large: the limit for this problem is {self.code_kb:,} KiB."
            )

    def limits(self) -> Limits:
        return Limits(wall_seconds=self.budget_seconds)

    def play(self, game: Game) -> Play:
        """The inputs `is_final` and `is_check` choose the cases. A check plays all, and may skip none."""
        if PACKAGE not in game.inputs.get("datasets", ()):
            raise ChallengeError("The problem has no package. Add one in the admin, under Problems.")
        try:
            package = Package.read(game.datasets[PACKAGE])
        except PackageError as error:
            raise ChallengeError(str(error)) from None
        if not (seconds := self.time_limit_seconds or package.metadata.limits.time_limit):
            raise ChallengeError("The problem has no time limit yet.")
        is_check = game.inputs.get("is_check", False)
        root = package.root if is_check else self._played(package.root, game.inputs.get("is_final", False))
        judging = Judging(package, seconds, self.memory_mb, is_check and not package.metadata.is_legacy)
        judged = yield from judging.judge(root)
        yield Artifact(TEAM_FILE, _dumped(judged.for_team(self.shows_secret_cases)), Audience.OWNER)
        yield Artifact(JUDGES_FILE, _dumped(judged))
        counted = [case for case in judged.cases if not case.name.startswith(f"{SAMPLE}/")]
        is_solved = judged.code is Code.AC and all(case.code is Code.AC for case in counted)
        score = judged.score * (1 if judged.is_scored else self.points)
        yield _judgement(judged, is_solved)
        scores = {case.name: case.score if case.code is Code.AC else None for case in counted}
        skipped = dict.fromkeys(case.name for case in root.without(SAMPLE).cases())
        return Outcome(score=int(score) if score == int(score) else score, solved=int(is_solved)).on_cases(
            skipped | scores
        )

    def _played(self, root: Group, is_final: bool) -> Group:
        if self.final_group not in [group.name for group in root.groups()]:
            return root
        return root.only(self.final_group) if is_final else root.without(self.final_group)


def settings_of(package: Package) -> dict[str, Any]:
    """Return the challenge's settings that the package decides. Raises PackageError."""
    metadata = package.metadata
    allowed = [name for name in metadata.languages if name in languages()]
    if not allowed and metadata.languages != ["all"]:
        raise PackageError(
            f"{NAME} allows only {', '.join(metadata.languages)[:100]}, which Podium does not know."
        )
    needed = {each.source.language.name for each in package.validators} & languages().keys()
    return {
        "time_limit_seconds": metadata.limits.time_limit or 0,
        "memory_mb": max(16, metadata.limits.memory),
        "code_kb": metadata.limits.code,
        "allowed_languages": allowed,
        "validator_languages": sorted(needed),
        "objective": metadata.grading.objective if metadata.is_scored else "max",
    }


def _judgement(judged: Judged, is_solved: bool) -> Judgement:
    """The verdict is public, so it names no secret case."""
    if is_solved:
        return Judgement(Code.AC.grade, "Accepted.")
    failed = next(
        case for case in judged.cases if case.code is not Code.AC and judged.code in (case.code, Code.AC)
    )
    verdict = f"{failed.code.label} on a {'sample' if failed.name.startswith(SAMPLE) else 'secret case'}."
    is_partial = judged.is_scored and judged.score != 0
    return Judgement(
        PARTIAL if is_partial else failed.code.grade,
        verdict,
        f"{failed.name}: {failed.judge_message}".rstrip(": "),
    )


def _dumped(judged: Judged) -> bytes:
    return judged.model_dump_json(exclude_defaults=True).encode()
