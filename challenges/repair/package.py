"""The files of a repair case: its manifest, its hidden checks and the package itself."""

import hashlib
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, TypeAdapter

from challenges.files.documents import DocumentError, read_json
from challenges.repair.policy import Policy
from formats.cases.contracts.case import Case, CaseError
from sandboxing.files import Executable, Files

MANIFEST = "manifest.json"
LOG = "logs/target-build.log"
CHECKS = "checks.json"  # CHECKS and REFERENCE are in `hidden/`
REFERENCE = "reference.diff"


def _relative(path: str) -> str:
    if {"", ".", ".."}.intersection(path.split("/")):
        raise ValueError("Give a plain path from the case's folder, such as dist/tool")
    return path


Word = Annotated[str, StringConstraints(pattern=r"^[^\x00]*$", max_length=100_000)]
RelativePath = Annotated[Word, AfterValidator(_relative)]
Name = Annotated[str, StringConstraints(pattern=r"^[\w.+-]+$")]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Build(Part):
    command: list[Word] = Field(min_length=1, description="The official command, run in the case's folder.")
    artifacts: list[RelativePath] = Field(min_length=1, description="The files that the command must make.")
    test: list[Word] = Field(
        default=[], description="The test command. It gets the artifacts and the unchangeable files."
    )
    environment: dict[Name, Word] = {}
    tools: list[Name] = Field(default=[], description="The programs needed besides git, sh and python.")


class Manifest(Part):
    """A case's `manifest.json`."""

    schema_version: Literal["1"] = "1"
    case_id: str = Field(default="", description="Filled in from the name of the case's folder.")
    package_name: str
    source_architecture: str
    target_architecture: str
    validator_backend: Literal["sandbox"] = "sandbox"
    build: Build
    patch_policy: Policy = Field(default_factory=Policy)
    checksums: dict[str, str] = Field(default={}, description="Filled in: the SHA-256 of each other file.")


class Check(Part):
    """A command that is run on the artifacts. Its output is compared outside its sandbox."""

    command: list[Word] = Field(min_length=1)
    stdin: str = ""
    stdout: str | None = Field(default=None, description="The exact output. If absent, only the code counts.")
    code: int = 0


MANIFEST_SHAPE = TypeAdapter(Manifest)
CHECKS_SHAPE: TypeAdapter[list[Check]] = TypeAdapter(Annotated[list[Check], Field(min_length=1)])


@dataclass(frozen=True)
class Package:
    manifest: Manifest
    checks: list[Check]
    files: Files  # as the agent gets them

    @classmethod
    def of(cls, case: Case) -> Self:
        """Read the package from a case. Raises CaseError if the case is invalid."""
        files = case.public
        try:
            manifest = read_json(MANIFEST_SHAPE, MANIFEST, files.pop(MANIFEST, None))
            checks = read_json(CHECKS_SHAPE, f"hidden/{CHECKS}", case.hidden.get(CHECKS))
        except DocumentError as error:
            raise CaseError(str(error)) from None
        if manifest.case_id not in ("", case.id):
            advice = "Rename the folder, or change the case_id."
            raise CaseError(f"Its {MANIFEST} calls it {manifest.case_id!r}. {advice}")
        # A zip from Windows has no file modes, so make every script executable.
        files = {name: Executable(each) if each.startswith(b"#!") else each for name, each in files.items()}
        checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
        manifest = manifest.model_copy(update={"case_id": case.id, "checksums": checksums})
        return cls(manifest, checks, {MANIFEST: manifest.model_dump_json(indent=2).encode(), **files})
