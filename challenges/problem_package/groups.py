"""The tree of test cases and groups in data/. Both versions of the format are read into the same tree."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from challenges.problem_package.files import PackageError, PackageFiles, validated
from challenges.problem_package.metadata import Metadata, Section, Words

SAMPLE, SECRET = "sample", "secret"
GROUP_FILES = ("test_group.yaml", "testdata.yaml")
UNPLAYED = ("invalid", "valid_output", "bad", "fuzz", "testing_tool")  # folders that test other programs
VERDICT_MODES = ("worst_error", "first_error", "always_accept")
SCORE_MODES = ("sum", "avg", "min", "max")
GRADER_FLAGS = (*VERDICT_MODES, *SCORE_MODES, "ignore_sample", "accept_if_any_accepted")
CASE_KEYS = ("args", "output_validator_args", "full_feedback")
DRAFT_KEYS = {"score": "max_score", "aggregation": "score_aggregation", "require-pass": "require_pass"}

Flags = Annotated[
    Words, BeforeValidator(lambda value: value.get("flags", []) if isinstance(value, dict) else value)
]


@dataclass(frozen=True)
class Case:
    name: str  # its path in data/, without a suffix
    arguments: Sequence[str] = ()
    validator_flags: Sequence[str] = ()
    is_open: bool = False  # a team that fails it sees its data
    accept_score: float | None = 1  # None if the validator must give the score
    reject_score: float = 0
    max_score: float = math.inf
    files: Sequence[str] = ()  # in NAME.files/


@dataclass(frozen=True)
class Group:
    name: str
    children: Sequence["Case | Group"]
    stops: bool = True  # at the first child that is not accepted
    verdict_mode: str = "first_error"
    score_mode: str = "sum"  # one of SCORE_MODES, or "pass-fail"
    accepts_any: bool = False
    ignores_sample: bool = False
    keeps_score: bool = False  # even if it is not accepted
    max_score: float = math.inf
    requires: Sequence[str] = ()

    def cases(self) -> Iterator[Case]:
        for child in self.children:
            yield from child.cases() if isinstance(child, Group) else [child]

    def groups(self) -> Iterator["Group"]:
        for child in self.children:
            if isinstance(child, Group):
                yield from (child, *child.groups())

    def without(self, name: str) -> "Group":
        kept = (each for each in self.children if each.name != name)
        return replace(
            self, children=[each.without(name) if isinstance(each, Group) else each for each in kept]
        )

    def only(self, name: str) -> "Group":
        """Return the tree with only the named group, and the groups above it."""
        above = (
            each
            for each in self.children
            if isinstance(each, Group) and f"{name}/".startswith(f"{each.name}/")
        )
        return self if self.name == name else replace(self, children=[each.only(name) for each in above])


class LegacySettings(Section):
    on_reject: Literal["break", "continue"] = "break"
    grading: Literal["default", "custom"] = "default"
    grader_flags: Words = []
    output_validator_flags: Flags = []
    input_validator_flags: Any = None
    accept_score: float = 1
    reject_score: float = 0
    range: Words = []


class Settings(Section):
    """The keys of test_group.yaml and of a case's own YAML file."""

    max_score: Annotated[float, Field(ge=0)] | Literal["unbounded"] | None = None
    score_aggregation: Literal["pass-fail", "sum", "min"] | None = None
    require_pass: Words = []
    args: Words = []
    output_validator_args: Words = []
    full_feedback: bool = False
    # These have no effect on judging.
    input_validator_args: Any = None
    input_validator_flags: Any = None
    input_visualizer_args: Any = None
    output_visualizer_args: Any = None
    hint: Any = None
    description: Any = None


def read_groups(files: PackageFiles, metadata: Metadata) -> Group:
    """Return the root, whose children are `sample` and `secret`. Raises PackageError."""
    reader = _Reader(files, metadata)
    root = reader.legacy_group("", {}) if metadata.is_legacy else reader.root()
    if not root.children:
        raise PackageError("data/secret has no test case. A case is a file NAME.in, with NAME.ans beside it.")
    return root


class _Reader:
    def __init__(self, files: PackageFiles, metadata: Metadata) -> None:
        self.files, self.metadata = files, metadata
        self.given: dict[str, list[str]] = defaultdict(list)  # the files in NAME.files/, by case
        self.inside: dict[str, set[str]] = defaultdict(set)  # the cases and folders in each folder
        self.cases: set[str] = set()
        self.check_names()
        for name in (each for each in files.under("data") if each.startswith((f"{SAMPLE}/", f"{SECRET}/"))):
            case, is_given, inner = name.partition(".files/")
            stem, _, suffix = name.rpartition(".")
            partner = f"data/{stem}.{'ans' if suffix == 'in' else 'in'}"
            if is_given:
                self.given[case].append(inner)
            elif suffix in ("in", "ans") and partner not in files.paths:
                raise PackageError(f"data/{name} has no {partner.rpartition('/')[2]} beside it.")
            elif suffix == "in":
                self.cases.add(stem)
                while stem:
                    self.inside[stem.rpartition("/")[0]].add(stem)
                    stem = stem.rpartition("/")[0]
        if both := sorted(self.cases & self.inside.keys()):
            raise PackageError(f"data/{both[0]} is the name of both a case and a folder. Rename one.")

    def check_names(self) -> None:
        """Refuse files that would be ignored, although they are surely meant to count."""
        for name in self.files.under("data"):
            folder, own = name.partition("/")[0], name.rpartition("/")[2]
            if own == GROUP_FILES[0] and self.metadata.is_legacy:
                advice = "Add `problem_format_version: 2025-09` to problem.yaml."
                raise PackageError(f"data/{name} does not belong in a legacy package. {advice}")
            if own.endswith(".yml") and ".files/" not in name:
                raise PackageError(f"data/{name} must end with .yaml.")
            if own.endswith(".in") and folder not in (SAMPLE, SECRET) and not folder.startswith(UNPLAYED):
                raise PackageError(f"data/{name} is in neither data/sample nor data/secret. Move it.")

    def legacy_group(self, name: str, inherited: Mapping[str, Any]) -> Group:
        place = f"data/{name}/testdata.yaml".replace("//", "/")
        own = validated(LegacySettings, place, values := {**inherited, **self.files.mapping(place)})
        if own.grading == "custom":
            raise PackageError(f"{place} asks for a custom grader, which Podium does not support.")
        if unknown := [flag for flag in own.grader_flags if flag not in GRADER_FLAGS]:
            raise PackageError(f"{place} has the unknown grader flag {unknown[0][:40]!r}.")
        flags = [*self.metadata.validator_flags, *own.output_validator_flags]
        case = Case("", (), flags, name.startswith(SAMPLE), own.accept_score, own.reject_score)
        return Group(
            name,
            [
                replace(case, name=each) if each in self.cases else self.legacy_group(each, values)
                for each in sorted(self.inside[name])
            ],
            stops=own.on_reject == "break",
            verdict_mode=_last(own.grader_flags, VERDICT_MODES),
            score_mode=_last(own.grader_flags, SCORE_MODES),
            accepts_any="accept_if_any_accepted" in own.grader_flags,
            ignores_sample="ignore_sample" in own.grader_flags and not name,
            max_score=_upper_bound(place, own.range),
        )

    def root(self) -> Group:
        is_scored, (_, shared) = self.metadata.is_scored, self.settings("", {})
        groups = [self.group(name, shared) for name in sorted(self.inside[""])]
        root = Group("", groups, stops=not is_scored, ignores_sample=is_scored, keeps_score=True)
        earlier = {SAMPLE}
        for group in root.groups():
            if missing := [name for name in group.requires if name not in earlier]:
                raise PackageError(
                    f"data/{group.name} requires {missing[0]!r}, which is not an earlier group."
                )
            earlier.add(group.name)
        return root

    def group(self, name: str, inherited: Mapping[str, Any]) -> Group:
        place, values = self.settings(name, {"full_feedback": name == SAMPLE, **inherited})
        own = validated(Settings, place, values)
        is_scored = self.metadata.is_scored and name != SAMPLE
        if not self.metadata.is_scored and (own.max_score is not None or own.score_aggregation):
            raise PackageError(f"{place} gives scores, but problem.yaml does not have `type: scoring`.")
        mode = own.score_aggregation or ("sum" if name == SECRET else "pass-fail")
        stated = own.max_score if own.max_score is not None else 100 if name == SECRET else "unbounded"
        top = math.inf if stated == "unbounded" else float(stated)
        if is_scored and mode == "pass-fail" and top == math.inf:
            raise PackageError(f"{place} needs a max_score, or another score_aggregation than pass-fail.")
        children: list[Case | Group]
        inside = sorted(self.inside[name])
        if name == SECRET and not self.cases.issuperset(inside):
            if is_scored and (loose := self.cases.intersection(inside)):
                raise PackageError(f"data/{min(loose)}.in is beside groups. Move it into one of them.")
            children = [
                self.case(each, values) if each in self.cases else self.group(each, values) for each in inside
            ]
            self.check_total(place, mode, top, children)
        else:
            names = sorted(each for each in self.cases if each.startswith(f"{name}/"))
            share = (
                (top / len(names) if mode == "sum" else top) if is_scored and mode != "pass-fail" else None
            )
            children = [self.case(each, values, share) for each in names]
        stops = not self.metadata.is_scored or (is_scored and mode != "sum")
        return Group(
            name, children, stops, score_mode=mode, keeps_score=True, max_score=top, requires=own.require_pass
        )

    def case(self, name: str, inherited: Mapping[str, Any], share: float | None = None) -> Case:
        """`share` is the most that the case can score, if it has a score of its own."""
        place = f"data/{name}.yaml"
        shared = {key: inherited[key] for key in CASE_KEYS if key in inherited}
        own = validated(Settings, place, shared | self.files.mapping(place))
        flags = [*self.metadata.validator_flags, *own.output_validator_args]
        case = Case(name, own.args, flags, own.full_feedback, files=self.given.get(name, ()))
        return (
            case
            if share is None
            else replace(case, accept_score=None if share == math.inf else share, max_score=share)
        )

    def settings(self, name: str, inherited: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
        """Return the group's file, and its values under the keys of the current version."""
        places = [f"data/{name}/{each}".replace("//", "/") for each in GROUP_FILES]
        place = next((each for each in places if each in self.files.paths), places[0])
        values = self.files.mapping(place)
        if isinstance(values.get("scoring"), dict):
            values |= {DRAFT_KEYS.get(key, key): value for key, value in values.pop("scoring").items()}
        if "output_validator_flags" in values:
            values["output_validator_args"] = values.pop("output_validator_flags")
        if any(key.startswith("static_validat") for key in values):
            raise PackageError(f"{place} asks for a static validator, which Podium does not support.")
        shared = {
            key: inherited[key] for key in CASE_KEYS if key in inherited and (name or key != "full_feedback")
        }
        return place, shared | values

    def check_total(self, place: str, mode: str, top: float, children: Sequence[Case | Group]) -> None:
        total = math.fsum(each.max_score for each in children)
        if self.metadata.is_scored and mode == "sum" and total > top + 1e-9:
            raise PackageError(f"The groups' max_score adds up to {total:g}, but that of {place} is {top:g}.")


def _last(flags: Sequence[str], modes: Sequence[str]) -> str:
    return next((flag for flag in reversed(flags) if flag in modes), modes[0])


def _upper_bound(place: str, bounds: Sequence[str]) -> float:
    try:
        _, high = map(float, bounds or ("-inf", "inf"))
    except ValueError:
        raise PackageError(f"In {place}, range must be two numbers, as in `range: 0 100`.") from None
    return high
