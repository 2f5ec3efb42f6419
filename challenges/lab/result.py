"""The schema of `result.json`, with the field names of OneShot Lab."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, NonNegativeFloat, NonNegativeInt, StrictBool

from challenges.lab.fields import (
    ArtifactKind,
    Digest,
    EvidenceKind,
    FilePath,
    Items,
    Location,
    Name,
    Optional,
    Part,
    Text,
)

NAME = "result.json"
LINK = "external-link"
INSTRUCTIONS = "reproduction-script"  # the evidence kind of the reproduction instructions
MaybeDigest = Annotated[Digest | None, BeforeValidator(lambda value: value or None)]


class Versioned(Part):
    name: Name
    version: Optional = ""

    def __str__(self) -> str:
        return f"{self.name} {self.version}".strip()


class Model(Versioned):
    snapshot_id: Optional = ""


class Agent(Versioned):
    profile: Name


class Executor(Part):
    model: Model
    agent: Agent
    host: Versioned


class BriefReference(Part):
    id: Name
    version: Name


class Claimed(Part):
    passed: StrictBool
    summary: Text


class PromptEcho(Part):
    sha256: MaybeDigest = None


class Outcome(Part):
    id: Name
    passed: StrictBool
    evidence_refs: Items[Name] = []
    notes: Text = ""


class Artifact(Part):
    path: FilePath
    sha256: Digest
    kind: ArtifactKind


class Evidence(Part):
    id: Name
    kind: EvidenceKind
    location: Location
    sha256: MaybeDigest = None
    description: Text = ""


class Reproducibility(Part):
    status: Literal["reproducible", "partially-reproducible", "not-reproducible", "untested"]
    instructions_path: Annotated[FilePath | None, BeforeValidator(lambda value: value or None)] = None
    notes: Text = ""


class Spent(Part):
    wall_clock_minutes: NonNegativeFloat | None = None
    output_files: NonNegativeInt | None = None


class Result(Part):
    schema_name: Literal["oneshot.result/v2"] = Field(alias="schema")
    id: Name
    challenge: BriefReference
    executed_at: datetime
    status: Optional = ""
    run_class: Name
    run_lane: Literal["raw-completion", "agentic-self-review"]
    budget_actual: Spent | None = None
    executor: Executor
    claim: Claimed
    prompt_echo: Annotated[PromptEcho, BeforeValidator(lambda value: value or {})] = Field(
        default_factory=PromptEcho
    )
    criterion_outcomes: Items[Outcome]
    artifacts: Items[Artifact]
    evidence: Items[Evidence]
    reproducibility: Reproducibility
    example: bool = False
