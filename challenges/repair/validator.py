"""Decides whether a diff repairs a package.

Trying the diff, building, testing and each hidden check get a sandbox of their own. Only the artifacts pass
from the build to the others, so a patched build can change neither a test nor a check.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import partial

from challenges.contracts.challenge import Steps
from challenges.contracts.requests import Execute, Executed, Grade, Judgement
from challenges.repair import git
from challenges.repair.package import Package
from sandboxing.contract import Limit, Limits
from sandboxing.files import Executable, Files

TRY_SECONDS = 60
TESTS = "\n--- The package's tests, on the artifacts ---\n"
MAX_QUOTE_LENGTH = 300


class RepairGrade(StrEnum):
    """The grades of a case that this challenge adds to `Grade`."""

    TIMEOUT = "timeout"  # of the build
    NO_FIX = "no_fix"
    INVALID_PATCH = "invalid_patch"


_invalid_patch = partial(Judgement, RepairGrade.INVALID_PATCH)


@dataclass(frozen=True)
class Built:
    """The result of a build and its tests. A trial build tells the agent only this much."""

    judgement: Judgement
    log: str = ""
    artifacts: Files = field(default_factory=dict)


@dataclass(frozen=True)
class Validator:
    package: Package
    hidden_files: Files  # that the checks may use
    limits_for: Callable[[float], Limits]
    build_seconds: float
    check_seconds: float

    def validate(self, diff: bytes | None) -> Steps[Built]:
        """Build, test and check the package. If `diff` is None, use the package unchanged."""
        built = yield from self.build(diff)
        if built.judgement.grade == Grade.SUCCEEDED:
            return replace(built, judgement=(yield from self._check(built.artifacts)))
        return built

    def build(self, diff: bytes | None) -> Steps[Built]:
        official, files = self.package.manifest.build, self.package.files
        command: Sequence[str] = official.command
        if diff is not None:
            if refusal := (yield from self._refusal(diff)):
                return Built(refusal)
            command = ("sh", "-ec", git.APPLY, "sh", git.strip_option(diff), *command)
        request = self._request(command, files, self.build_seconds)
        request = replace(request, stdin=diff or b"", outputs=official.artifacts, logs_stdout=True)
        made: Executed = yield request
        if failure := self._failure(made, "The build"):
            return Built(failure, made.log)
        if missing := [name for name in official.artifacts if not made.outputs.get(name)]:
            how = f"{missing[0]} is missing, empty, a link, or past {request.limits.kept_mb} MB in all."
            return Built(Judgement(Grade.FAILED, "The build did not make its artifacts.", how), made.log)
        built = Built(Judgement(Grade.SUCCEEDED, "The build and its tests passed."), made.log, made.outputs)
        return (yield from self._test(built, max(1, self.build_seconds - made.seconds)))

    def _refusal(self, diff: bytes) -> Steps[Judgement | None]:
        policy = self.package.manifest.patch_policy
        if not diff.strip():
            return Judgement(RepairGrade.NO_FIX, "The agent changed nothing.")
        if len(diff) > policy.max_bytes:
            return _invalid_patch(f"The diff is larger than {policy.max_bytes:,} bytes.")
        command = ("sh", "-ec", git.TRY, "sh", git.strip_option(diff))
        tried: Executed = yield replace(self._request(command, self.package.files, TRY_SECONDS), stdin=diff)
        if tried.code or tried.limit or (changes := git.changes(tried.stdout)) is None:
            hint = " Its lines end in CRLF." * diff.partition(b"\n")[0].endswith(b"\r")
            return _invalid_patch(f"The diff does not apply.{hint}", tried.log[-2000:].strip())
        if objection := policy.objection(changes):
            return _invalid_patch(objection[0], objection[1][:MAX_QUOTE_LENGTH])
        return None if changes else Judgement(RepairGrade.NO_FIX, "The agent changed nothing.")

    def _test(self, built: Built, seconds: float) -> Steps[Built]:
        if not (command := self.package.manifest.build.test):
            return built
        request = self._request(command, self._test_files(built.artifacts), seconds)
        tested: Executed = yield replace(request, logs_stdout=True)
        judgement = self._failure(tested, "The package's tests") or built.judgement
        return replace(built, judgement=judgement, log=built.log + TESTS + tested.log)

    def _check(self, artifacts: Files) -> Steps[Judgement]:
        files = {**self._test_files(artifacts), **self.hidden_files}
        for number, check in enumerate(self.package.checks, 1):
            request = self._request(check.command, files, self.check_seconds)
            ran: Executed = yield replace(request, stdin=check.stdin.encode())
            is_expected = check.stdout is None or ran.stdout == check.stdout.encode()
            if ran.limit or ran.code != check.code or not is_expected:
                limit = ran.limit and request.limits.describe(ran.limit)
                how = f"passed {limit}" if limit else f"ended with code {ran.code}"
                printed = ran.stdout[:MAX_QUOTE_LENGTH].decode(errors="replace")
                verdict = "It builds, but the artifacts fail a hidden check."
                return Judgement(Grade.FAILED, verdict, f"Check {number} {how}, and printed {printed!r}.")
        return Judgement(Grade.SUCCEEDED, "The build, its tests and the hidden checks passed.")

    def _test_files(self, artifacts: Files) -> Files:
        may_change = self.package.manifest.patch_policy.may_change
        fixed = {name: content for name, content in self.package.files.items() if not may_change(name)}
        return fixed | {name: Executable(content) for name, content in artifacts.items()}

    def _request(self, command: Sequence[str], files: Files, seconds: float) -> Execute:
        official = self.package.manifest.build
        tools, limits = ("git", *official.tools), self.limits_for(seconds)
        return Execute(command, files, environment=official.environment, tools=tools, limits=limits)

    def _failure(self, ran: Executed, subject: str) -> Judgement | None:
        if ran.limit is Limit.TIME:
            verdict = f"The build and its tests took more than {self.build_seconds:g} s."
            return Judgement(RepairGrade.TIMEOUT, verdict)
        if ran.limit:
            return Judgement(Grade.FAILED, f"{subject} passed {self.limits_for(0).describe(ran.limit)}.")
        return Judgement(Grade.FAILED, f"{subject} failed.", f"Exit code {ran.code}.") if ran.code else None
