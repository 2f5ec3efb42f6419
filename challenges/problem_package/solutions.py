"""A package's own solutions: what each is expected to get, and the time limit that follows from them."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, Literal

from challenges.contracts.challenge import Game
from challenges.contracts.faults import EntryFault
from challenges.contracts.submission_kind import Entry, SubmissionKind
from challenges.files.archive import pack
from challenges.kinds.program.kind import read_source
from challenges.languages import toolchains
from challenges.languages.language import Language, languages
from challenges.problem_package.challenge import ProblemPackage
from challenges.problem_package.files import PackageError, validated
from challenges.problem_package.metadata import Section
from challenges.problem_package.package import Package, for_problem
from challenges.problem_package.results import JUDGES_FILE, Code, Judged
from challenges.resources.provision import Resources
from challenges.runtime.driver import Report, admitted, evaluate
from sandboxing.contract import Sandbox

FOLDER, SETTINGS = "submissions", "submissions/submissions.yaml"
MAX_SECONDS_TO_MEASURE = 60
MAX_PATTERNS = 1000
NO_TIME_LIMIT = (
    "There is no time limit. Add a solution in a language that works here to submissions/accepted/, or give "
    "limits.time_limit in problem.yaml."
)
Verdicts = frozenset[Literal["AC", "WA", "TLE", "RTE"]]
ANY: Verdicts = frozenset(["AC", "WA", "TLE", "RTE"])
COUNTS_AS = {Code.MLE: {"RTE"}, Code.OLE: {"WA", "RTE"}}  # the format has only four verdicts
DEFAULTS: dict[str, dict[str, Any]] = {
    "accepted": {"permitted": ["AC"]},
    "partially_accepted": {},
    "rejected": {"required": ["RTE", "TLE", "WA"]},
    "wrong_answer": {"permitted": ["AC", "WA"], "required": ["WA"]},
    "time_limit_exceeded": {"permitted": ["AC", "TLE"], "required": ["TLE"]},
    "run_time_error": {"permitted": ["AC", "RTE"], "required": ["RTE"]},
    "memory_limit_exceeded": {"permitted": ["AC", "RTE"], "required": ["RTE"]},
    "brute_force": {"permitted": ["AC", "RTE", "TLE"], "required": ["RTE", "TLE"]},
}


class Rule(Section):
    """What submissions.yaml or a folder's name asks of a solution, on the cases that match `cases`."""

    cases: str = "*"
    permitted: Verdicts = ANY
    required: Verdicts = ANY
    score: float | tuple[float, float] | None = None
    message: str = ""
    use_for_time_limit: bool | Literal["lower", "upper"] = True
    language: str = ""
    entrypoint: str = ""
    authors: Any = None
    model_solution: Any = None

    @property
    def bounds_time(self) -> bool:
        return self.use_for_time_limit == "lower" or (
            self.use_for_time_limit is True and "TLE" not in self.permitted
        )

    def breaches(self, judged: Judged) -> Iterator[str]:
        cases = [case for case in judged.cases if _matches(self.cases, case.name)]
        for case in cases:
            if not _counts_as(case.code) & self.permitted:
                yield f"It gets {case.code} on {case.name}. {case.judge_message}".strip()
        if self.required != ANY and not any(_counts_as(case.code) & self.required for case in cases):
            place = f" in {self.cases}" * (self.cases != "*")
            yield f"It should get {' or '.join(sorted(self.required))}{place}."
        if self.message and not any(self.message in case.judge_message for case in cases):
            yield f"The validator's message should have {self.message!r}."
        if self.score is not None:
            low, high = self.score if isinstance(self.score, tuple) else (self.score, self.score)
            groups = [each.score for each in judged.groups if _matches(self.cases, each.name)]
            for score in [judged.score] if self.cases in ("*", "secret") else groups:
                if not low - 1e-6 <= score <= high + 1e-6:
                    yield f"It scores {score:g}, and should score {low:g}{f' to {high:g}' * (low != high)}."


@dataclass(frozen=True)
class Solution:
    package: Package
    name: str  # such as accepted/fast.cpp
    rules: Sequence[Rule]

    @property
    def folder(self) -> str:
        return self.name.partition("/")[0]

    @property
    def bounds_time(self) -> bool:
        """Whether the time limit must leave room for this solution."""
        is_legacy = self.package.metadata.is_legacy
        return self.folder == "accepted" if is_legacy else any(rule.bounds_time for rule in self.rules)

    @cached_property
    def entry(self) -> Entry:
        files, path = self.package.files, f"{FOLDER}/{self.name}"
        own, name = files.program(path), self.name.partition("/")[2]
        entry = Entry(name, own[name]) if path in files.paths else Entry(f"{name}.zip", pack(own.items()))
        language, main = (
            next(filter(None, (getattr(rule, key) for rule in self.rules)), "")
            for key in ("language", "entrypoint")
        )
        return replace(
            for_problem(entry, files, self.package.metadata),
            language=language,
            main=main if main in own else "",
        )

    @cached_property
    def language(self) -> Language | None:
        """Its language, or None if Podium does not know that."""
        is_python_2 = re.match(rb"#!.*python2", self.entry.content)
        if is_python_2 or any(rule.language not in ("", *languages()) for rule in self.rules):
            return None
        try:
            return read_source(self.entry).language
        except EntryFault:
            return None

    def breach(self, judged: Judged, is_complete: bool = True) -> str:
        """Return how the verdicts differ from those that are expected, or "".

        The legacy format states only the overall verdict. Unless `is_complete`, cases may have been skipped.
        """
        if not self.package.metadata.is_legacy:
            rules = (
                self.rules
                if is_complete
                else [Rule(permitted=each.permitted, cases=each.cases) for each in self.rules]
            )
            return next((text for rule in rules for text in rule.breaches(judged)), "")
        expected = self.rules[0].required if self.rules[0].required != ANY else {"AC"}
        if not _counts_as(judged.code) & expected:
            failed = (
                f" See {case.name}. {case.judge_message}" for case in judged.cases if case.code is not Code.AC
            )
            return f"It should get {' or '.join(sorted(expected))}.{next(failed, '')}".strip()
        if self.folder == "partially_accepted" and judged.score >= self.package.root.max_score:
            return "It should not get the full score."
        return ""


def find(package: Package) -> list[Solution]:
    """Return the solutions in the folders that say what to expect. Raises PackageError."""
    stated = {} if package.metadata.is_legacy else package.files.mapping(SETTINGS)
    if not all(isinstance(each, dict) for each in stated.values()):
        raise PackageError(
            f"In {SETTINGS}, each pattern must have keys of its own, such as `permitted: [AC]`."
        )
    patterns = {name: DEFAULTS.get(name, {}) | stated.get(name, {}) for name in {**DEFAULTS, **stated}}
    rules = [(pattern, rule) for pattern, values in patterns.items() for rule in _rules(values)]
    folders = package.files.children(FOLDER)
    names = (
        f"{folder}/{each}" for folder in folders for each in package.files.children(f"{FOLDER}/{folder}")
    )
    found = (
        Solution(package, name, [rule for pattern, rule in rules if _matches(pattern, name)])
        for name in names
    )
    return [each for each in found if each.rules]


@dataclass(frozen=True)
class SolutionRunner:
    """Runs a package's solutions as a worker runs entries. Raises ChallengeError and SandboxFailure."""

    challenge: ProblemPackage
    kind: SubmissionKind
    package: Package
    sandbox: Sandbox
    resources: Resources

    def derive_time_limit(self) -> float:
        """Measure the solutions, and return the time limit. Raises PackageError if none can be measured."""
        measuring = replace(
            self, challenge=self.challenge.model_copy(update={"time_limit_seconds": MAX_SECONDS_TO_MEASURE})
        )
        times, metadata, causes = list[float](), self.package.metadata, []
        for solution in (each for each in find(self.package) if each.bounds_time and self._can_run(each)):
            if fault := (report := measuring._play(solution)).fault:
                causes.append(f" {FOLDER}/{solution.name}: {fault}"[:500])
                continue
            patterns = [rule.cases for rule in solution.rules if rule.bounds_time]
            measured = (case for case in judged_in(report).cases if case.code is not Code.TLE)
            times += (
                case.cpu_seconds for case in measured if any(_matches(each, case.name) for each in patterns)
            )
        if not times:
            raise PackageError(NO_TIME_LIMIT + "".join(causes[:1]))
        step = metadata.limits.time_resolution
        return round(max(1, math.ceil(max(times) * metadata.time_factor / step)) * step, 6)

    def check(self) -> Iterator[tuple[bool, str]]:
        """Run each solution. Yield whether it behaves as expected, and a line about it."""
        for solution in find(self.package):
            if not self._can_run(solution):
                language = solution.language.title if solution.language else "its language"
                yield True, f"{solution.name}: not run, since {language} is not available here."
            elif (report := self._play(solution)).fault:
                yield False, f"{solution.name}: {' '.join(str(report.fault).split())[:500]}"
            else:
                judged = judged_in(report)
                slowest, breach = max(case.cpu_seconds for case in judged.cases), solution.breach(judged)
                score = f", score {judged.score:g}" * judged.is_scored
                yield not breach, f"{solution.name}: {judged.code}{score}, {slowest:.2f} s. {breach}".strip()

    @cached_property
    def _available(self) -> list[Language]:
        known = list(languages().values())
        return known if self.resources.image else toolchains.available(known, self.sandbox)

    def _can_run(self, solution: Solution) -> bool:
        return solution.language in self._available

    def _play(self, solution: Solution) -> Report:
        try:
            entry = admitted(solution.entry, self.kind, self.sandbox, self.resources)
        except EntryFault as fault:
            return Report(fault=fault)
        game = Game((), secret=True, is_check=True)
        return evaluate(self.challenge, game, [entry], self.sandbox, self.kind, resources=self.resources)


def judged_in(report: Report) -> Judged:
    return Judged.model_validate_json(
        next(each.content for each in report.artifacts if each.name == JUDGES_FILE)
    )


def _rules(values: dict[str, Any]) -> Iterator[Rule]:
    groups = {
        key: each for key, each in values.items() if key not in Rule.model_fields and isinstance(each, dict)
    }
    yield validated(Rule, SETTINGS, {str(key): each for key, each in values.items() if key not in groups})
    for cases, own in groups.items():
        yield validated(Rule, SETTINGS, {str(key): each for key, each in own.items()} | {"cases": cases})


def _counts_as(code: Code) -> set[str]:
    return COUNTS_AS.get(code, {code.value})


def _matches(pattern: str, name: str) -> bool:
    """Return whether a glob with braces matches the name, or a folder above it."""
    pending, parts = [pattern], name.split("/")
    for _ in range(MAX_PATTERNS):
        if not pending:
            return False
        if braces := re.search(r"\{([^{}]*)\}", pattern := pending.pop()):
            pending += (
                pattern[: braces.start()] + each + pattern[braces.end() :] for each in braces[1].split(",")
            )
        elif len(own := pattern.strip("/").split("/")) <= len(parts) and all(map(fnmatchcase, parts, own)):
            return True
    raise PackageError(f"A pattern in {SETTINGS} stands for more than {MAX_PATTERNS:,} names.")
