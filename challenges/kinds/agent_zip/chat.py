"""The part of OpenAI's chat protocol that the broker lets through, and what a reply has cost.

Whatever could make the provider reach out, or keep a case, is not in it: addresses of images and files,
web search, hosted tools, stored completions.
"""

import math
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, JsonValue

BYTES_A_TOKEN = 4  # for a provider that does not count
T = TypeVar("T")
Items = Annotated[list[T], Field(fail_fast=True)]


class Open(BaseModel):
    model_config = ConfigDict(extra="allow", defer_build=True)


class Text(BaseModel):
    type: Literal["text"]
    text: str


class Message(Open):
    content: str | Items[Text] | None = None


class Function(BaseModel):
    type: Literal["function"]
    function: dict[str, JsonValue]


class StreamOptions(BaseModel):
    include_usage: bool = False


class Question(BaseModel):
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
    # Taken, since clients send them unasked, but not passed on.
    user: JsonValue = Field(default=None, exclude=True)
    store: JsonValue = Field(default=None, exclude=True)
    metadata: JsonValue = Field(default=None, exclude=True)


def estimated_tokens(size: int) -> int:
    return math.ceil(size / BYTES_A_TOKEN)


class Bill:
    """Adds up one reply, whole or chunk by chunk."""

    def __init__(self, question_tokens: int) -> None:
        self._question_tokens = question_tokens
        self._reported: int | None = None
        self._written = 0
        self._tool_calls: set[str] = set()

    @property
    def tokens(self) -> int:
        return self._reported or self._question_tokens + estimated_tokens(self._written)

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
            case {"choices": [{"message": dict(said)} | {"delta": dict(said)}, *_]}:
                self._written += sum(
                    len(str(value)) for key, value in said.items() if value and key != "role"
                )
                calls = said.get("tool_calls")
                for position, call in enumerate(calls if isinstance(calls, list) else ()):
                    self._tool_calls.add(
                        str(call.get("index", position) if isinstance(call, dict) else position)
                    )
