"""What the author of a challenge with tools writes: the tools, and the world that they act on."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from scoring.plugin import explain

Json = dict[str, Any]
"""A JSON object."""

Moves = Generator[tuple[str, Json], Json, str]
"""A running agent. It yields a tool's name and arguments, is sent the result, and returns its final note."""

Agent = Callable[[Json], Moves]
"""A function that starts an agent, given an object with the `briefing` and the `apps`."""

MAX_ERROR_LENGTH = 600


class ToolError(Exception):
    """Raised when a tool call fails. The agent reads the message, so say what to do instead."""

    def __init__(self, message: str, *, code: str = "invalid_call", **hints: Any) -> None:
        """The usual hints are `expected` and `example`."""
        super().__init__(message if len(message) <= MAX_ERROR_LENGTH else message[:MAX_ERROR_LENGTH] + "…")
        self.code = code
        self.hints = hints

    def as_json(self) -> Json:
        return {"error": str(self), "code": self.code, **self.hints}


class Tool(BaseModel):
    """A tool's arguments. Its docstring is the description that agents get."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    name: ClassVar[str]
    example: ClassVar[Json] = {}

    @classmethod
    def parse(cls, arguments: Json) -> Self:
        try:
            return cls.model_validate(arguments)
        except ValidationError as error:
            raise argument_error(
                cls, f"The arguments of {cls.name} are not valid. {explain(error)}"
            ) from None

    @classmethod
    def input_schema(cls) -> Json:
        """Return the JSON Schema of the tool's arguments."""
        return dict(json.loads(_schema_text(cls)))


def argument_error(tool: type[Tool], message: str) -> ToolError:
    return ToolError(message, code="invalid_arguments", expected=tool.input_schema(), example=tool.example)


@cache
def _schema_text(tool: type[Tool]) -> str:
    schema = tool.model_json_schema()
    return json.dumps({key: value for key, value in schema.items() if key not in ("title", "description")})


@dataclass(frozen=True)
class Line:
    """A line of a score's breakdown."""

    label: str
    points: float
    possible: float | None = None  # None for a penalty
    detail: str = ""  # it may give the instance away, so it is shown only once the window has closed


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """An attempt's score, with its breakdown."""

    score: float  # from 0 to 100
    violations: int = 0  # the severe ones
    breakdown: Sequence[Line] = ()
    suspicions: Sequence[str] = ()  # signs of outside knowledge, for the organizer alone


class World(ABC):
    """One attempt's state. The same seed, marks and calls must always give the same results."""

    briefing: str
    apps: Sequence[str] = ()

    @abstractmethod
    def call(self, tool: Tool) -> Json:
        """Carry out a call whose arguments are valid, or raise ToolError."""

    @abstractmethod
    def verify(self, note: str) -> Verdict:
        """Score the agent's actions, and what its final note says about them."""

    @abstractmethod
    def instance(self) -> Json:
        """Return everything that the seed decided, so that anyone can check a revealed seed."""
