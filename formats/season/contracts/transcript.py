"""The calls of an attempt. Replaying them rebuilds the attempt's state and gives its score."""

import json
from collections.abc import Iterable

from pydantic import BaseModel

from challenges.files.documents import is_deeper_than
from formats.season.contracts.world import Json, ToolError

MAX_ARGUMENT_CHARACTERS = 16_000
MAX_DEPTH = 8


class Call(BaseModel, frozen=True, extra="forbid"):
    tool: str
    arguments: Json = {}
    flaw: str = ""  # why its arguments were discarded
    seconds: float = 0  # since the agent joined

    @classmethod
    def bounded(cls, tool: str, arguments: Json, seconds: float = 0) -> "Call":
        """Return a call that is safe to store, whatever was sent."""
        name = "".join(filter(str.isprintable, tool[:64]))
        try:
            check_size(arguments)
        except ToolError as error:
            return cls(tool=name, flaw=str(error), seconds=seconds)
        return cls(tool=name, arguments=arguments, seconds=seconds)


class Ending(BaseModel, frozen=True, extra="forbid"):
    ending: str  # what closed the attempt
    note: str = ""


def transcript(calls: Iterable[Call], ending: Ending) -> bytes:
    return "\n".join(each.model_dump_json() for each in (*calls, ending)).encode()


def check_size(arguments: Json) -> None:
    if is_deeper_than(arguments, MAX_DEPTH):
        message = f"The arguments are nested more than {MAX_DEPTH} deep. Follow the schema."
        raise ToolError(message, code="too_large")
    try:
        size = len(json.dumps(arguments, ensure_ascii=False, allow_nan=False))
    except ValueError:
        raise ToolError("The arguments hold NaN or infinity. Send finite numbers.") from None
    if size > MAX_ARGUMENT_CHARACTERS:
        limit = f"The limit is {MAX_ARGUMENT_CHARACTERS:,}: send less."
        raise ToolError(f"The arguments are {size:,} characters long. {limit}", code="too_large")
