"""Reads and validates an agent's `agent.yaml`."""

from typing import Annotated, Literal

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    field_validator,
)

from challenges.files.documents import MAX_FINDINGS_LENGTH, DocumentError, text_of
from scoring.plugin import explain

NAME = "agent.yaml"
MAX_BYTES = 16 * 1024


def _one_line(text: str) -> str:
    if not text.replace("\u200d", "").isprintable():  # emoji need that joiner
        raise ValueError("Write it on one line, with no control characters")
    return text


Label = Annotated[str, StringConstraints(min_length=1, max_length=60), AfterValidator(_one_line)]
Argument = Annotated[str, StringConstraints(max_length=1000, pattern=r"^[^\x00]*$")]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Protocol(Part):
    version: Literal["0.1", "1"] = Field(description="0.1 is the worktree, and 1 the zip exchange.")

    @field_validator("version", mode="before")
    @classmethod
    def _normalize(cls, version: object) -> object:
        return "1" if version == "1.0" else version


class Identity(Part):
    name: Label
    version: Label


class Runtime(Part):
    type: Literal["managed"]
    profile: str


class Manifest(Part):
    """An agent's `agent.yaml`. Other fields are allowed, and ignored."""

    schema_version: Literal["0.1", "1", "1.0"]
    protocol: Protocol
    agent: Identity
    runtime: Runtime
    entrypoint: list[Argument] = Field(min_length=1, max_length=100, description="It starts in /agent.")

    @field_validator("entrypoint", mode="before")
    @classmethod
    def _is_a_list(cls, entrypoint: object) -> object:
        if isinstance(entrypoint, str):
            raise ValueError('Write it as a list of arguments, such as ["python", "-m", "src.main"]')
        return entrypoint


def read(content: bytes) -> Manifest:
    """Parse the manifest. Raises DocumentError if it is invalid."""
    if len(content) > MAX_BYTES:
        raise DocumentError(f"{NAME} is larger than {MAX_BYTES // 1024} KiB.")
    text = text_of(NAME, content)
    try:
        # This loader reads every value as a string, so that a version such as 1.10 stays as it was written.
        return Manifest.model_validate(yaml.load(text, yaml.BaseLoader) or {})
    except ValidationError as error:
        raise DocumentError(f"In {NAME}: {explain(error)[:MAX_FINDINGS_LENGTH]}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else "?"
        raise DocumentError(f"Line {line} of {NAME} is not valid YAML: {error.problem}.") from None
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        raise DocumentError(f"{NAME} is nested too deeply, or has characters that YAML forbids.") from None
