"""The values that describe a brief and a claim."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from challenges.files.documents import decode_text
from sandboxing.files import Files
from scoring.ledger import Division

Media = Literal["html", "svg", "png", "markdown", "text", "other"]


class BriefError(ValueError):
    """Raised when briefs cannot be used. The message tells the organizer why."""


@dataclass(frozen=True, kw_only=True)
class Criterion:
    """One thing that a brief asks for."""

    id: str
    description: str
    method: str
    needs: Sequence[str]  # kinds of evidence
    is_automated: bool


@dataclass(frozen=True, kw_only=True)
class Brief:
    """One version of a task, with its prompt and criteria. It never changes."""

    id: str
    version: str
    title: str
    summary: str
    facts: Mapping[str, str]  # by label, such as its tier and its budget
    prompt: str
    prompt_sha256: str
    criteria: Sequence[Criterion]
    deliverables: Sequence[str]
    files: Files  # the challenge rebuilds the brief from these
    remarks: Sequence[str] = ()  # for whoever imports it


@dataclass(frozen=True, kw_only=True)
class Exhibit:
    """An artifact or a piece of evidence. It is a file with its hash, or else a link."""

    id: str
    kind: str
    location: str
    sha256: str = ""
    description: str = ""


class Answer(NamedTuple):
    """A claim's answer to one criterion."""

    passed: bool
    evidence: Sequence[str]
    notes: str


@dataclass(frozen=True, kw_only=True)
class Claim:
    """An entrant's statement of what it made, and how."""

    id: str
    passed: bool
    summary: str
    executed_at: datetime
    facts: Mapping[str, str]
    answers: Mapping[str, Answer]  # by criterion
    artifacts: Sequence[Exhibit]  # the kind of each is its `Media`
    evidence: Sequence[Exhibit]
    enclosed: Sequence[Exhibit] = ()  # evidence with no hash in the manifest, which only `check` gives
    group: Sequence[str]  # claims rank together only if all of these are equal
    first_only: str = ""  # of a team's claims to one brief that share this, only the first is ranked
    unranked: str = ""  # why it is kept off the board, if it is
    obstacles: Sequence[str] = ()  # why it can never be verified
    remarks: Sequence[str] = ()
    is_example: bool = False

    @property
    def division(self) -> Division:
        """The claim's group as a division, whose key sorts in the same order as its label."""
        label, digest = " · ".join(self.group), hashlib.sha256(json.dumps(self.group).encode()).hexdigest()
        return Division(f"{label[:200]} {digest[:32]}", label)


@dataclass(frozen=True)
class Bundle:
    """An entry that has passed `ClaimChallenge.examine`."""

    brief: Brief
    claim: Claim
    manifest: bytes  # the challenge rebuilds the claim from this
    files: Files = field(default_factory=dict)  # by location


def media_of(content: bytes) -> Media:
    """Return how a piece of evidence can be shown. Evidence is never run."""
    if content.startswith(b"\x89PNG\r\n\x1a\n"):
        return "png"
    return "text" if b"\0" not in content or content.startswith((b"\xff\xfe", b"\xfe\xff")) else "other"


def as_text(content: bytes) -> str:
    return decode_text(content, errors="replace")
