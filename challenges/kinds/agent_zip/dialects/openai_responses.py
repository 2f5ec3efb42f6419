"""OpenAI's Responses API: text and function tools, with nothing stored between calls."""

import secrets
import time
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import Discriminator, JsonValue, Tag, field_validator

from challenges.kinds.agent_zip.chat import Items
from challenges.kinds.agent_zip.dialects.base import (
    Completion,
    Dialect,
    Json,
    Part,
    Usage,
    function,
    joined,
    tool_call,
)


class Text(Part):
    type: Literal["input_text", "output_text"]
    text: str


class Message(Part):
    role: Literal["user", "assistant", "system", "developer"]
    content: str | Items[Text]


class FunctionCall(Part):
    call_id: str
    name: str
    arguments: str


class FunctionOutput(Part):
    call_id: str
    output: str | Items[Text]


class Reasoning(Part):
    effort: str | None = None


Item = Annotated[
    Annotated[Message, Tag("message")]
    | Annotated[FunctionCall, Tag("function_call")]
    | Annotated[FunctionOutput, Tag("function_call_output")]
    | Annotated[Reasoning, Tag("reasoning")],
    Discriminator(lambda item: str(item.get("type", "message")) if isinstance(item, dict) else None),
]


class Tool(Part):
    type: Literal["function"]  # the other types run at the provider
    name: str
    description: str | None = None
    parameters: JsonValue = None
    strict: bool | None = None


class NamedTool(Part):
    type: Literal["function"]
    name: str


class TextOptions(Part):
    format: dict[str, JsonValue] | None = None
    verbosity: str | None = None


class ResponsesRequest(Dialect):
    input: str | Items[Item]
    instructions: str | None = None
    max_output_tokens: int | None = None
    tools: Items[Tool] | None = None
    tool_choice: Literal["auto", "none", "required"] | NamedTool | None = None
    parallel_tool_calls: bool | None = None
    temperature: float | None = None
    top_p: float | None = None
    text: TextOptions | None = None
    reasoning: Reasoning | None = None
    previous_response_id: JsonValue = None
    conversation: JsonValue = None
    prompt: JsonValue = None
    background: JsonValue = None

    @field_validator("previous_response_id", "conversation", "prompt", "background")
    @classmethod
    def _needs_no_storage(cls, value: Any) -> Any:
        if value:
            raise ValueError("The broker stores nothing, so send the whole conversation as `input`")
        return value

    def as_chat(self) -> Json:
        chat = self.model_dump(include={"model", "temperature", "top_p"})
        chat |= {"messages": self._messages(), "max_tokens": self.max_output_tokens}
        chat["reasoning_effort"] = self.reasoning and self.reasoning.effort
        chat["verbosity"] = self.text and self.text.verbosity
        if self.tools:
            choice = self.tool_choice
            chat["tools"] = [function(**each.model_dump(exclude={"type"})) for each in self.tools]
            chat["tool_choice"] = function(name=choice.name) if isinstance(choice, NamedTool) else choice
            chat["parallel_tool_calls"] = self.parallel_tool_calls
        match self.text and self.text.format:
            case {"type": "json_schema", **schema}:
                chat["response_format"] = {"type": "json_schema", "json_schema": schema}
            case {"type": "json_object"}:
                chat["response_format"] = {"type": "json_object"}
        return chat

    def _messages(self) -> list[Json]:
        messages: list[Json] = [{"role": "system", "content": self.instructions}] if self.instructions else []
        for item in [Message(role="user", content=self.input)] if isinstance(self.input, str) else self.input:
            if isinstance(item, Message):  # many providers know no role "developer"
                messages.append(
                    {"role": item.role.replace("developer", "system"), "content": joined(item.content)}
                )
            elif isinstance(item, FunctionOutput):
                messages.append(
                    {"role": "tool", "tool_call_id": item.call_id, "content": joined(item.output)}
                )
            elif isinstance(item, FunctionCall):
                if not (messages and messages[-1]["role"] == "assistant"):
                    messages.append({"role": "assistant", "content": None})
                messages[-1].setdefault("tool_calls", []).append(
                    tool_call(item.call_id, item.name, item.arguments)
                )
        return messages

    def reply(self, completion: Completion, usage: Usage) -> Json:
        key, status = secrets.token_hex(12), "incomplete" if completion.is_cut_short else "completed"
        output: list[Json] = []
        if completion.text:
            text = {"type": "output_text", "text": completion.text, "annotations": [], "logprobs": []}
            output.append({"type": "message", "id": f"msg_{key}", "role": "assistant", "content": [text]})
        for call in completion.tool_calls:
            output.append(
                {"type": "function_call", "id": f"fc_{call.id}", "call_id": call.id, **dict(call.function)}
            )
        return {
            "id": f"resp_{key}",
            "object": "response",
            "created_at": int(time.time()),
            "model": completion.model or self.model,
            "status": status,
            "error": None,
            "incomplete_details": {"reason": "max_output_tokens"} if completion.is_cut_short else None,
            "output": [item | {"status": status} for item in output],
            "parallel_tool_calls": self.parallel_tool_calls is not False,
            "tool_choice": self.model_dump(include={"tool_choice"})["tool_choice"] or "auto",
            "tools": [each.model_dump() for each in self.tools or ()],
            "usage": {
                "input_tokens": usage.prompt_tokens,
                "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
                "output_tokens": usage.completion_tokens,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": usage.prompt_tokens + usage.completion_tokens,
            },
        }

    def events(self, reply: Json) -> Iterator[Json]:
        started: Json = reply | {
            "status": "in_progress",
            "output": [],
            "usage": None,
            "incomplete_details": None,
        }
        events = [
            ("created", {"response": started}),
            ("in_progress", {"response": started}),
            *(event for index, item in enumerate(reply["output"]) for event in _item_events(index, item)),
            (reply["status"], {"response": reply}),
        ]
        for number, (name, fields) in enumerate(events):
            yield {"type": f"response.{name}", "sequence_number": number, **fields}


def _item_events(index: int, item: Json) -> Iterator[tuple[str, Json]]:
    place, is_message = {"output_index": index, "item_id": item["id"]}, item["type"] == "message"
    empty: Json = {"content": []} if is_message else {"arguments": ""}
    empty["status"] = "in_progress"
    yield "output_item.added", {"output_index": index, "item": item | empty}
    if is_message:
        [part], place = item["content"], {**place, "content_index": 0}
        yield "content_part.added", place | {"part": part | {"text": ""}}
        yield "output_text.delta", place | {"delta": part["text"], "logprobs": []}
        yield "output_text.done", place | {"text": part["text"], "logprobs": []}
        yield "content_part.done", place | {"part": part}
    else:
        yield "function_call_arguments.delta", place | {"delta": item["arguments"]}
        yield "function_call_arguments.done", place | {"arguments": item["arguments"], "name": item["name"]}
    yield "output_item.done", {"output_index": index, "item": item}
