"""Reads and validates a brief, which is a `challenge.json` and a `prompt.md`."""

import hashlib
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import permutations
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt, model_validator

from challenges.files.archive import Archive, ArchiveError, Bounds, pack_folder
from challenges.files.documents import DocumentError, text_of
from challenges.lab import fields
from challenges.lab.fields import (
    ArtifactKind,
    Digest,
    EvidenceKind,
    FilePath,
    Items,
    Name,
    Part,
    Slug,
    Text,
    Title,
)
from formats.lab.contracts import values
from formats.lab.contracts.values import Brief, BriefError
from sandboxing.contract import MB
from sandboxing.files import Files

NAME = "challenge.json"
CHECKS = "checks/"
BOUNDS = Bounds(files=5000, unpacked_bytes=100 * MB)
TIERS = ("atom", "compact", "bounded", "showcase")
MAX_MINUTES = {"atom": 15, "compact": 30}
SHOWCASE_FROM_MINUTES = 90
AS_LIST = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
NAMED_IN_CHECKS = re.compile(r"""(?<![\w/.-])(?:\./)?(checks/[^\s'"`;:,|&<>()]*)""")


def _tier(given: Any) -> Any:
    """Normalize a tier's name: "T0", "atom" and "t0-atom" all mean "atom"."""
    words = re.findall(r"\w+", given.lower()) if isinstance(given, str) else []
    named = {tier for number, tier in enumerate(TIERS) if {tier, f"t{number}"}.intersection(words)}
    return named.pop() if len(named) == 1 else given


class Prompt(Part):
    path: FilePath = "prompt.md"
    sha256: Digest | None = None


class Budget(Part):
    wall_clock_minutes: PositiveFloat
    output_files_max: PositiveInt

    def __str__(self) -> str:
        files = f"{self.output_files_max} file{'s' * (self.output_files_max > 1)}"
        return f"{self.wall_clock_minutes:.15g} min, {files}"


class Criterion(Part):
    id: Name
    method: Name
    description: Text
    evidence_required: Annotated[Items[EvidenceKind], AS_LIST]
    check: Items[fields.Location] = Field(default=[], description="A command that exits with 0 if it holds.")


class Deliverable(Part):
    path: FilePath
    kind: ArtifactKind
    required: bool = True


class Terms(Part):
    id: Slug
    version: Slug
    title: Title
    summary: Text
    family: Literal["playable", "build", "precision", "repair", "edge-case"]
    tier: Annotated[Literal["atom", "compact", "bounded", "showcase"] | None, BeforeValidator(_tier)] = None
    prompt_profile: Literal["brief", "benchmark", "extensive"]
    prompt: Prompt
    budget: Budget
    verification: Items[Criterion] = Field(min_length=1)
    artifacts: Items[Deliverable]

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if len({each.id for each in self.verification}) < len(self.verification):
            raise ValueError("Two criteria have one id")
        if sum(each.required for each in self.artifacts) > self.budget.output_files_max:
            raise ValueError("It requires more artifacts than its budget allows")
        paths = [Path(each.path.casefold()) for each in self.artifacts]
        if any(one.is_relative_to(other) for one, other in permutations(paths, 2)):
            raise ValueError("Two artifacts have one path")
        return self

    @property
    def effective_tier(self) -> str:
        """The declared tier, or else the tier that matches the time budget."""
        minutes = self.budget.wall_clock_minutes
        usual = next((tier for tier, top in MAX_MINUTES.items() if minutes <= top), "bounded")
        return self.tier or ("showcase" if minutes >= SHOWCASE_FROM_MINUTES else usual)

    @classmethod
    def of(cls, files: Files) -> Self:
        findings: list[str] = []
        terms = fields.validated(cls, NAME, fields.parsed(NAME, files[NAME], findings), findings)
        if terms is None or findings:
            raise BriefError(" ".join(findings[:20]))
        return terms


def read(files: Files) -> Brief:
    """Build a brief from `challenge.json`, the prompt and `checks/`. Raises BriefError if one is invalid."""
    terms = Terms.of(files)
    if (written := files.get(terms.prompt.path)) is None:
        raise BriefError(f"There is no {terms.prompt.path}.")
    try:
        text = text_of(terms.prompt.path, written)
    except DocumentError as error:
        raise BriefError(str(error)) from None
    # An editor or git may have added a BOM or CRLF since it was hashed.
    by_digest = {hashlib.sha256(each).hexdigest(): each for each in (written, text.encode())}
    if (digest := terms.prompt.sha256 or list(by_digest)[-1]) not in by_digest:
        raise BriefError(
            f"The SHA-256 of {terms.prompt.path} is {list(by_digest)[-1]}, but {NAME} says {digest}. "
            "A changed prompt needs its new hash, and a new version."
        )
    kept = {name: content for name, content in files.items() if name.startswith(CHECKS)}
    tier = terms.effective_tier
    return Brief(
        id=terms.id,
        version=terms.version,
        title=terms.title,
        summary=terms.summary,
        facts={
            "Tier": f"T{TIERS.index(tier)} {tier}",
            "Family": terms.family,
            "Prompt depth": terms.prompt_profile,
            "Budget": str(terms.budget),
        },
        prompt=text,
        prompt_sha256=digest,
        criteria=[_criterion(each) for each in terms.verification],
        deliverables=[
            f"{each.path} ({each.kind}{', optional' * (not each.required)})" for each in terms.artifacts
        ],
        files={**kept, NAME: files[NAME], terms.prompt.path: by_digest[digest]},
        remarks=[
            f"The criterion {each.id!r} is called automated, but has no `check`, so nothing is run for it."
            for each in terms.verification
            if each.method.lower() == "automated" and not each.check
        ],
    )


def read_all(source: Path | bytes) -> Iterator[Brief]:
    """Yield a brief for each folder, at any depth, that has a `challenge.json`. May raise BriefError."""
    root = Path()
    try:
        if isinstance(source, Path):
            root = source = source.parent if source.name.lower() == NAME else source
            source = pack_folder(source, BOUNDS.unpacked_bytes) if source.is_dir() else source.read_bytes()
        archive = Archive(source, BOUNDS, top_names=None)
        if not (found := [name for name in archive.names if Path(name).name.lower() == NAME]):
            raise BriefError(f"There is no {NAME} in it.")
        for path in found:
            folder = path[: -len(NAME)]
            names = (name for name in archive.names if name.startswith(folder))
            files = {name.removeprefix(folder): archive.read(name) for name in names}
            try:
                yield _check_usable(read({**files, NAME: archive.read(path)}))
            except BriefError as error:
                raise BriefError(f"{root / folder}: {error}".removeprefix(".: ")) from None
    except ArchiveError as error:
        raise BriefError(str(error)) from None
    except OSError as error:
        raise BriefError(f"Cannot read {error.filename}: {error.strerror}.") from None


def revised(brief: Brief, version: str, prompt: str) -> Brief:
    document, content = fields.parsed(NAME, brief.files[NAME], []), prompt.replace("\r\n", "\n").encode()
    document["version"] = version
    document["prompt"]["sha256"] = hashlib.sha256(content).hexdigest()
    path = Terms.of(brief.files).prompt.path
    return _check_usable(read({**brief.files, NAME: fields.serialized(document).encode(), path: content}))


def _check_usable(brief: Brief) -> Brief:
    """Return the brief. Raises BriefError if its prompt is blank or a check names a missing file."""
    terms = Terms.of(brief.files)
    if not brief.prompt.strip():
        raise BriefError(f"{terms.prompt.path} is blank. Write the prompt in it.")
    for criterion in terms.verification:
        if absent := [path for word in criterion.check for path in _missing_paths(word, brief.files)]:
            advice = "Add the file, or fix the name."
            raise BriefError(f"The check of {criterion.id!r} names {absent[0]}, which is absent. {advice}")
    return brief


def _missing_paths(word: str, files: Files) -> Iterator[str]:
    """Return the missing `checks/` paths that a command's argument names. It may be a whole shell line."""

    def is_there(path: str) -> bool:
        pattern = re.sub(r"[${].*", "*", path).rstrip("/")
        patterns = (pattern, f"{pattern}/*")
        return path in files or any(fnmatchcase(name, each) for name in files for each in patterns)

    named = NAMED_IN_CHECKS.findall(word)
    has_spaces = any(" " in name and name in word for name in files)  # the regex would cut such a name
    return (path for path in named if not (has_spaces or is_there(path)))


def _criterion(given: Criterion) -> values.Criterion:
    return values.Criterion(
        id=given.id,
        description=given.description,
        method=given.method,
        needs=given.evidence_required,
        is_automated=bool(given.check),
    )
