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
"""An agent at work: it yields a tool's name with its arguments, gets the result, and returns its note."""

Agent = Callable[[Json], Moves]
"""It is given the `briefing` and the `apps`."""

MAX_ERROR_LENGTH = 600


class ToolError(Exception):
    """The call failed. Say what to do instead: an agent reads this."""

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
            message = f"The arguments of {cls.name} are not valid. {explain(error)}"
            raise ToolError(
                message, code="invalid_arguments", expected=cls.input_schema(), example=cls.example
            ) from None

    @classmethod
    def input_schema(cls) -> Json:
        """As JSON Schema."""
        return dict(json.loads(_schema_text(cls)))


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
    """What an attempt achieved."""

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
        """Score what was done, and the final note's claims about it."""

    @abstractmethod
    def instance(self) -> Json:
        """All that the seed decided, for anyone who checks a revealed one."""
