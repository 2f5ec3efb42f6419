"""What a dialect must do, and the chat completion that it is given."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

Json = dict[str, Any]


class Part(BaseModel):
    """A part of a request. Only the fields that a dialect declares can reach the provider."""

    model_config = ConfigDict(defer_build=True)


class Call(Part):
    name: str
    arguments: str = ""


class ToolCall(Part):
    id: str
    function: Call


class Said(Part):
    content: str | None = None
    refusal: str | None = None
    tool_calls: list[ToolCall] | None = None


class Choice(Part):
    message: Said
    finish_reason: str | None = None


class Usage(Part):
    prompt_tokens: int = 0
    completion_tokens: int = 0


class Completion(Part):
    model: str = ""
    choices: list[Choice] = Field(min_length=1)
    usage: Usage | None = None

    @property
    def text(self) -> str:
        return self.choices[0].message.content or self.choices[0].message.refusal or ""

    @property
    def tool_calls(self) -> list[ToolCall]:
        return self.choices[0].message.tool_calls or []

    @property
    def is_cut_short(self) -> bool:
        return self.choices[0].finish_reason == "length"


class Dialect(Part):
    """A request in another API."""

    model: str
    stream: bool | None = None

    @abstractmethod
    def as_chat(self) -> Json:
        """Return the request for a chat completion, not streamed. A value may be None."""

    @abstractmethod
    def reply(self, completion: Completion, usage: Usage) -> Json:
        """Return the completion as this API's reply. Raises ValueError if it cannot be expressed."""

    @abstractmethod
    def events(self, reply: Json) -> Iterator[Json]:
        """Yield a whole reply as the events of a stream."""


def tool_call(key: str, name: str, arguments: str) -> Json:
    return {"id": key, "type": "function", "function": {"name": name, "arguments": arguments}}


def function(**fields: object) -> Json:
    return {"type": "function", "function": {name: each for name, each in fields.items() if each is not None}}


def joined(content: str | list[Any]) -> str:
    """Return a message's content, which is a string or a list of parts with a `text`, as one string."""
    return content if isinstance(content, str) else "\n\n".join(each.text for each in content)
