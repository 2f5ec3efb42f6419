"""Finds a package's own output validators, and reads their verdicts."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from challenges.contracts.faults import ChallengeError
from challenges.contracts.requests import Execute, Executed
from challenges.languages.builds import Build
from challenges.languages.language import Language
from challenges.languages.source import Source, SourceError
from challenges.problem_package.files import PackageError, PackageFiles
from challenges.problem_package.groups import Case
from challenges.problem_package.metadata import NAME, Metadata, PackageLimits
from challenges.problem_package.results import Code
from sandboxing.contract import MB, Limits

FOLDERS = ("output_validator", "output_validators")
ACCEPTED, REJECTED = 42, 43
INPUT, ANSWER, FEEDBACK = "_case/case.in", "_case/case.ans", "_case/feedback/"
FEEDBACK_FILES = ("judgemessage.txt", "teammessage.txt", "score.txt", "score_multiplier.txt", "nextpass.in")
MAX_MESSAGE_BYTES = 2000
SCRIPTS = Language(
    name="scripts",
    title="build and run scripts",
    suffixes=(".sh",),
    compile="if [ -f build ]; then chmod +x build; ./build; fi\nchmod +x run",
    run="./run",
)


class Validator(NamedTuple):
    name: str  # its path in the package
    source: Source


class Validation(NamedTuple):
    code: Code
    score: float | None = None  # if the validator gave one
    team_message: str = ""
    judge_message: str = ""


def find_validators(files: PackageFiles, metadata: Metadata) -> list[Validator]:
    """Return the custom validators, or none if the default one is used. Raises PackageError."""
    is_asked_for = "custom" in metadata.validation or metadata.is_interactive
    folder = next(filter(files.under, FOLDERS), "")
    if is_asked_for and not folder:
        usual = FOLDERS[metadata.is_legacy]
        raise PackageError(f"{NAME} asks for a custom or interactive validator, but {usual}/ has none.")
    if folder and metadata.is_legacy and not is_asked_for:
        raise PackageError(f"{folder}/ has a validator, but {NAME} lacks `validation: custom`.")
    children = files.children(folder) if folder else []
    is_one = folder == FOLDERS[0] and (len(children) > 1 or f"{folder}/{children[0]}" in files.paths)
    names = (
        [folder]
        if is_one
        else [f"{folder}/{each}" for each in children if not _is_aside(files, folder, each)]
    )
    if folder and not names:
        raise PackageError(f"{folder}/ has no program.")
    if metadata.is_interactive and len(names) > 1:
        raise PackageError(f"An interactive problem has one validator, and {folder}/ has {len(names)}.")
    return [Validator(name, _source(files, name)) for name in names]


def request(
    program: Build, case: Case, given: Sequence[bytes], output: bytes, limits: PackageLimits
) -> Execute:
    """Return the command that validates an output. `given` has the case's input and answer."""
    data_mb = (sum(map(len, given)) + len(output)) // MB + 1  # they are in memory, and are copied once
    disk_mb = (
        data_mb
        + limits.validation_output
        + sum(each.stat().st_size for each in program.folder.rglob("*")) // MB
        + 8
    )
    return Execute(
        [f"./{INPUT}", f"./{ANSWER}", f"./{FEEDBACK}", *case.validator_flags],
        program=program,
        files={INPUT: given[0], ANSWER: given[1], f"{FEEDBACK}.keep": b""},
        stdin=output,
        outputs=[FEEDBACK + name for name in FEEDBACK_FILES],
        limits=Limits(
            cpu_seconds=limits.validation_time,
            wall_seconds=limits.validation_time + 1,
            memory_mb=limits.validation_memory + 2 * data_mb,
            disk_mb=disk_mb,
        ),
    )


def read_verdict(name: str, case: Case, executed: Executed, limits: Limits) -> Validation:
    """Raises ChallengeError if the validator has failed."""
    feedback = {each: executed.outputs.get(FEEDBACK + each) for each in FEEDBACK_FILES}
    team, judge = (message(feedback[f"{each}message.txt"] or b"") for each in ("team", "judge"))
    place = f"The validator {name}, on the case {case.name},"
    if executed.limit or executed.code not in (ACCEPTED, REJECTED):
        cause = (
            f"passed {limits.describe(executed.limit)}"
            if executed.limit
            else f"ended with code {executed.code}, not 42 or 43"
        )
        printed = " ".join(f"{judge} {executed.log[-MAX_MESSAGE_BYTES:]}".split())
        raise ChallengeError(f"{place} {cause}. {printed}".strip())
    if feedback["nextpass.in"] is not None:
        raise ChallengeError(f"{place} asks for another pass, which Podium does not support.")
    if executed.code == REJECTED:
        return Validation(Code.WA, None, team, judge)
    score = _number(place, "score.txt", feedback, case.max_score)
    if (share := _number(place, "score_multiplier.txt", feedback, 1)) is not None:
        if score is not None or case.max_score == math.inf or share < 0:
            raise ChallengeError(f"{place} wrote a score_multiplier.txt that cannot be applied.")
        score = share * case.max_score
    if score is None and case.accept_score is None:
        raise ChallengeError(f"{place} wrote no score.txt, which a group with no max_score needs.")
    return Validation(Code.AC, score, team, judge)


def message(content: bytes) -> str:
    """Return the start of a file as text that can be stored and shown."""
    text = content[:MAX_MESSAGE_BYTES].decode(errors="replace").replace("\0", "\ufffd").rstrip()
    return text + "\n\N{HORIZONTAL ELLIPSIS}" * (len(content) > MAX_MESSAGE_BYTES)


def _number(place: str, name: str, feedback: dict[str, bytes | None], top: float) -> float | None:
    if (content := feedback[name]) is None:
        return None
    try:
        number = float(content)
    except ValueError:
        number = math.nan
    if not (math.isfinite(number) and number <= top * (1 + 1e-9)):
        raise ChallengeError(
            f"{place} wrote {content[:40]!r} to {name}, which is not a number up to {top:g}."
        )
    return number


def _is_aside(files: PackageFiles, folder: str, child: str) -> bool:
    return f"{folder}/{child}" in files.paths and child.lower().endswith(("readme", ".md", ".txt"))


def _source(files: PackageFiles, name: str) -> Source:
    own = files.program(name)
    try:
        return Source(SCRIPTS, own) if "build" in own or "run" in own else Source.of(own)
    except SourceError as error:
        raise PackageError(f"The validator {name} cannot be built. {error}") from None
