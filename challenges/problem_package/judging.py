"""Runs an entry on a package's cases, and adds up the verdicts of its groups."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import NamedTuple

from challenges.contracts.challenge import Steps
from challenges.contracts.requests import Compile, Dialogue, Executed, Interact, RunEntry
from challenges.kinds.sandbox_player import describe_exit
from challenges.languages.builds import Build
from challenges.problem_package import custom_validators
from challenges.problem_package.custom_validators import ACCEPTED, Validation, message
from challenges.problem_package.default_validator import DefaultValidator
from challenges.problem_package.groups import SAMPLE, Case, Group
from challenges.problem_package.package import Package
from challenges.problem_package.results import CaseResult, Code, GroupResult, Judged
from sandboxing.contract import MB, Limit, Limits

SCORE_MODES = {"sum": math.fsum, "avg": fmean, "min": min, "max": max}
LIMIT_CODES = {Limit.TIME: Code.TLE, Limit.CPU: Code.TLE, Limit.MEMORY: Code.MLE, Limit.OUTPUT: Code.OLE}
DIALOGUE_OUTPUT_MB = 4096  # it is passed on, and never kept
MAX_CASES_WITH_DATA = 20


class Verdict(NamedTuple):
    code: Code
    score: float


@dataclass
class Judging:
    """The state of one entry's run."""

    package: Package
    seconds: float
    memory_mb: int
    runs_every_case: bool = False  # even where a failure has decided the group
    cases: list[CaseResult] = field(default_factory=list)
    groups: dict[str, GroupResult] = field(default_factory=dict)
    programs: list[Build] = field(default_factory=list)
    failures: int = 0

    def judge(self, root: Group) -> Steps[Judged]:
        for validator in self.package.validators:
            self.programs.append((yield Compile(validator.source)))
        code, score = yield from self._group(root)
        is_scored = self.package.metadata.is_scored
        failed = (case.team_message for case in self.cases if case.code is not Code.AC)
        return Judged(
            version=1,
            code=code,
            score=round(score, 9) if is_scored else code is Code.AC,
            is_scored=is_scored,
            time_limit_seconds=self.seconds,
            cases=self.cases,
            groups=[each for name, each in self.groups.items() if is_scored and name.count("/")],
            message=next(failed, ""),
        )

    def _group(self, group: Group) -> Steps[Verdict]:
        required = (self.groups[name].code for name in group.requires if name in self.groups)
        blocked = next((Verdict(code, 0) for code in required if code is not Code.AC), None)
        verdicts, is_decided = list[Verdict](), bool(blocked)
        for child in group.children:
            if is_decided and not self.runs_every_case:
                break
            verdict = yield from self._group(child) if isinstance(child, Group) else self._case(child)
            is_ignored = group.ignores_sample and child.name == SAMPLE and len(group.children) > 1
            if not (is_decided or is_ignored):
                verdicts.append(verdict)
                is_decided = group.stops and verdict.code is not Code.AC
        code, score = verdict = blocked or _combined(group, verdicts)
        top = group.max_score if math.isfinite(group.max_score) else None
        self.groups[group.name] = GroupResult(name=group.name, code=code, score=score, max_score=top)
        return verdict

    def _case(self, case: Case) -> Steps[Verdict]:
        files = self.package.files
        given = [files.data(f"data/{case.name}.{suffix}") for suffix in ("in", "ans")]
        extra = {name: files.data(f"data/{case.name}.files/{name}") for name in case.files}
        extra_mb, metadata = sum(map(len, extra.values())) // MB, self.package.metadata
        limits = Limits(
            cpu_seconds=self.seconds,
            wall_seconds=2 * self.seconds + 1,
            memory_mb=self.memory_mb + extra_mb,
            output_mb=metadata.limits.output,
            disk_mb=256 + extra_mb,
        )
        request = RunEntry(
            arguments=case.arguments, files=extra, may_write=metadata.allow_file_writing, limits=limits
        )
        play = self._converse if metadata.is_interactive else self._run
        run, checked = yield from play(case, request, given)
        score = (case.accept_score or 0) if checked.score is None else checked.score
        score = score if checked.code is Code.AC else case.reject_score
        self.failures += checked.code is not Code.AC
        data = {}
        if checked.code is not Code.AC and self.failures <= MAX_CASES_WITH_DATA:
            ending = describe_exit(run.code) if checked.code is Code.RTE else ""
            data = {"output": message(run.stdout), "log": f"{message(run.log.encode())}\n{ending}".strip()}
            # An interactive case's files are the validator's secret, even in a sample.
            data |= (
                {} if metadata.is_interactive else {"input": message(given[0]), "answer": message(given[1])}
            )
        self.cases.append(
            CaseResult(
                name=case.name,
                code=checked.code,
                cpu_seconds=round(run.cpu_seconds, 3),
                memory_mb=round(run.peak_memory_mb, 1),
                score=score,
                is_open=case.is_open,
                team_message=checked.team_message,
                judge_message=checked.judge_message,
                **data,
            )
        )
        return Verdict(checked.code, score)

    def _run(
        self, case: Case, request: RunEntry, given: Sequence[bytes]
    ) -> Steps[tuple[Executed, Validation]]:
        run: Executed = yield replace(request, stdin=given[0])
        if failure := self._failure(run):
            return run, Validation(failure)
        if not self.programs:
            difference = DefaultValidator.of(case.validator_flags).difference(run.stdout, given[1])
            return run, Validation(Code.WA if difference else Code.AC, judge_message=difference)
        for validator, program in zip(self.package.validators, self.programs, strict=True):
            command = custom_validators.request(
                program, case, given, run.stdout, self.package.metadata.limits
            )
            checked = custom_validators.read_verdict(validator.name, case, (yield command), command.limits)
            if checked.code is not Code.AC:
                break
        return run, checked

    def _converse(
        self, case: Case, request: RunEntry, given: Sequence[bytes]
    ) -> Steps[tuple[Executed, Validation]]:
        command = custom_validators.request(self.programs[0], case, given, b"", self.package.metadata.limits)
        # Each side's wall time includes its waits for the other.
        wall_seconds = command.limits.wall_seconds + request.limits.wall_seconds
        own = replace(request.limits, wall_seconds=wall_seconds, output_mb=DIALOGUE_OUTPUT_MB)
        judge_limits = replace(command.limits, wall_seconds=wall_seconds + 5, output_mb=DIALOGUE_OUTPUT_MB)
        dialogue: Dialogue = yield Interact(
            replace(request, limits=own), replace(command, limits=judge_limits), self.seconds + 0.5
        )
        # Once the validator has rejected the entry or failed, the entry may crash for lack of input.
        is_decided = dialogue.judge_ended_first and dialogue.judge.code != ACCEPTED
        if (failure := self._failure(dialogue.entry)) and not is_decided:
            return dialogue.entry, Validation(failure)
        name = self.package.validators[0].name
        return dialogue.entry, custom_validators.read_verdict(name, case, dialogue.judge, judge_limits)

    def _failure(self, run: Executed) -> Code | None:
        if run.limit:
            return LIMIT_CODES.get(run.limit, Code.RTE)
        return Code.TLE if run.cpu_seconds > self.seconds else Code.RTE if run.code else None


def _combined(group: Group, verdicts: Sequence[Verdict]) -> Verdict:
    failures = [each.code for each in verdicts if each.code is not Code.AC]
    code = (
        max(failures, key=list(Code).index)
        if failures and group.verdict_mode == "worst_error"
        else [*failures, Code.AC][0]
    )
    if group.verdict_mode == "always_accept" or (group.accepts_any and len(failures) < len(verdicts)):
        code = Code.AC
    if group.score_mode == "pass-fail":
        return Verdict(code, group.max_score if not failures and math.isfinite(group.max_score) else 0)
    has_score = verdicts and (code is Code.AC or group.keeps_score)
    return Verdict(code, SCORE_MODES[group.score_mode]([each.score for each in verdicts]) if has_score else 0)  # type: ignore[operator]
