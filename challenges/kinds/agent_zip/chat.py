"""The subset of OpenAI's chat protocol that the broker allows, and the counting of a reply's usage.

The subset excludes everything that could make the provider fetch data or store a case: image and file URLs,
web search, hosted tools and stored completions.
"""

import math
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, JsonValue

BYTES_PER_TOKEN = 4  # an estimate, for a provider that reports no usage
T = TypeVar("T")
Items = Annotated[list[T], Field(fail_fast=True)]


class Text(BaseModel):
    type: Literal["text"]
    text: str


class Message(BaseModel):
    model_config = ConfigDict(extra="allow", defer_build=True)

    content: str | Items[Text] | None = None


class Function(BaseModel):
    type: Literal["function"]
    function: dict[str, JsonValue]


class StreamOptions(BaseModel):
    include_usage: bool = False


class ChatRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    model: str
    messages: Items[Message] = Field(min_length=1)
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    max_tokens: int | None = Field(default=None, gt=0)
    max_completion_tokens: int | None = Field(default=None, gt=0)
    n: Literal[1] | None = None
    tools: Items[Function] | None = None
    tool_choice: JsonValue = None
    parallel_tool_calls: bool | None = None
    response_format: JsonValue = None
    temperature: float | None = None
    top_p: float | None = None
    top_k: int | None = None
    seed: int | None = None
    stop: str | Items[str] | None = None
    presence_penalty: float | None = None
    frequency_penalty: float | None = None
    logit_bias: JsonValue = None
    logprobs: bool | None = None
    top_logprobs: int | None = None
    reasoning_effort: str | None = None
    verbosity: str | None = None
    # Accepted because clients send them by default, but not forwarded.
    user: JsonValue = Field(default=None, exclude=True)
    store: JsonValue = Field(default=None, exclude=True)
    metadata: JsonValue = Field(default=None, exclude=True)


def estimated_tokens(size: int) -> int:
    return math.ceil(size / BYTES_PER_TOKEN)


class UsageCounter:
    """Counts the tokens and tool calls of one reply, which arrives whole or in chunks."""

    def __init__(self, prompt_tokens: int) -> None:
        self._prompt_tokens = prompt_tokens
        self._reported: int | None = None
        self._written = 0
        self._tool_calls: set[str] = set()

    @property
    def tokens(self) -> int:
        return self._reported or self._prompt_tokens + estimated_tokens(self._written)

    @property
    def tool_calls(self) -> int:
        return len(self._tool_calls)

    def add(self, reply: Any) -> None:
        match reply:
            case {"usage": {"total_tokens": int(total)}} if total > 0:
                self._reported = total
            case {"usage": {"prompt_tokens": int(read), "completion_tokens": int(written)}}:
                self._reported = max(0, read + written)
        match reply:
            case {"choices": [{"message": dict(message)} | {"delta": dict(message)}, *_]}:
                written_values = (value for key, value in message.items() if value and key != "role")
                self._written += sum(len(str(value)) for value in written_values)
                calls = message.get("tool_calls")
                for position, call in enumerate(calls if isinstance(calls, list) else ()):
                    index = call.get("index", position) if isinstance(call, dict) else position
                    self._tool_calls.add(str(index))
