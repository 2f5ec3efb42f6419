"""`podium run PACKAGE FILE`: judge programs on a problem package."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import typer

from challenges.contracts.challenge import Challenge, Game
from challenges.contracts.faults import ChallengeError, CompileError, EntryFault
from challenges.contracts.submission_kind import Entry
from challenges.files.cache import cached_folder, digest_of
from challenges.problem_package.challenge import EXAMPLE, PACKAGE, ProblemPackage, settings_of
from challenges.problem_package.package import Package, for_problem
from challenges.problem_package.results import Code
from challenges.problem_package.solutions import SolutionRunner, judged_in
from challenges.resources.provision import Dataset
from challenges.runtime.driver import Report, admitted
from podium.cli.local_runner import LocalRunner, Options, result_of, verdict_line


class PackageRunner(LocalRunner):
    errors = (ChallengeError,)
    can_try_alone = False
    challenge: ProblemPackage

    @classmethod
    def of(cls, plugin: type[Challenge], settings: dict[str, Any], sandbox: str, options: Options) -> Self:
        package = Package.read(folder := options.package or EXAMPLE)
        datasets = {**options.resources.datasets, PACKAGE: Dataset(folder)}
        options = replace(options, package=folder, resources=replace(options.resources, datasets=datasets))
        runner = super().of(plugin, settings_of(package) | settings, sandbox, options)
        if runner.challenge.time_limit_seconds:
            return runner
        limit = {"time_limit_seconds": runner._derived_time_limit(package)}
        return replace(runner, challenge=runner.challenge.model_copy(update=limit))

    def run(self, files: Sequence[Path], seeds: list[str], *, seeds_given: bool) -> dict[str, Any]:
        package = Package.read(self.options.package or EXAMPLE)
        return {"entries": [self._result(file, self._judge(file, package)) for file in files]}

    def line(self, result: dict[str, Any]) -> str:
        if result["status"] != "succeeded":
            return verdict_line(result)
        form = "  {code:<3} {cpu_seconds:6.2f} s {memory_mb:5.0f} MB  {name}  {judge_message}"
        lines = [form.format(**case).rstrip() for case in result["cases"]]
        logs = [case["log"] for case in result["cases"] if case["log"]][:1]
        limit = f"The time limit is {result['time_limit_seconds']:g} s."
        return "\n".join(
            [*lines, *logs, f"{result['file']}: {result['code']}, score {result['score']:g}. {limit}"]
        )

    def has_passed(self, result: dict[str, Any]) -> bool:
        return bool(result["code"] == Code.AC)

    def solution_runner(self, package: Package) -> SolutionRunner:
        return SolutionRunner(self.challenge, self.kind, package, self.sandbox, self.options.resources)

    def _judge(self, file: Path, package: Package) -> Report:
        try:
            self.kind.check(entry := Entry.read(file))
            self.challenge.admit(entry)
            entry = for_problem(entry, package.files, package.metadata)
            entry = admitted(entry, self.kind, self.sandbox, self.options.resources)
        except EntryFault as fault:
            return Report(fault=fault)
        return self.evaluate(Game((), is_final=self.options.split == "test"), [entry])

    def _result(self, file: Path, report: Report) -> dict[str, Any]:
        result = result_of(file, report) | {"time_limit_seconds": self.challenge.time_limit_seconds}
        if report.fault or not report.judgement:
            return result | {
                "code": "CE" if isinstance(report.fault, CompileError) else None,
                "cases": [],
                "groups": [],
            }
        judged = judged_in(report).model_dump(mode="json", include={"code", "cases", "groups"})
        verdict = "" if report.judgement.grade == Code.AC.grade else report.judgement.verdict
        return result | judged | {"grade": report.judgement.grade, "verdict": verdict}

    def _derived_time_limit(self, package: Package) -> float:
        """Measure the solutions once for each version of the package."""
        listed = [
            (name, hashlib.sha256(path.read_bytes()).digest()) for name, path in package.files.paths.items()
        ]
        key = digest_of(listed, self.sandbox.name, self.options.resources.runtime_digest)

        def measure(draft: Path) -> None:
            typer.echo("Deriving the time limit from the package's solutions.", err=True)
            seconds = self.solution_runner(package).derive_time_limit()
            draft.mkdir()
            (draft / "seconds").write_text(str(seconds))

        return float((cached_folder("time-limits", key, measure) / "seconds").read_text())
