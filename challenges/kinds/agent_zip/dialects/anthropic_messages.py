"""Anthropic's Messages API: text and the agent's own tools."""

import json
import secrets
from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field, JsonValue
from pydantic_core import from_json

from challenges.kinds.agent_zip.chat import Items, Text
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


class ToolUse(Part):
    type: Literal["tool_use"]
    id: str
    name: str
    input: dict[str, JsonValue]


class ToolResult(Part):
    type: Literal["tool_result"]
    tool_use_id: str
    content: str | Items[Text] = ""
    is_error: bool | None = None


class Thinking(Part):
    type: Literal["thinking", "redacted_thinking"]


class Turn(Part):
    role: Literal["user", "assistant", "system"]
    content: str | Items[Annotated[Text | ToolUse | ToolResult | Thinking, Field(discriminator="type")]]

    def as_chat(self) -> Iterator[Json]:
        blocks = [Text(type="text", text=self.content)] if isinstance(self.content, str) else self.content
        for result in (each for each in blocks if isinstance(each, ToolResult)):
            text = "Error: " * bool(result.is_error) + joined(result.content)
            yield {"role": "tool", "tool_call_id": result.tool_use_id, "content": text}
        texts = [each for each in blocks if isinstance(each, Text)]
        calls = [
            tool_call(each.id, each.name, json.dumps(each.input))
            for each in blocks
            if isinstance(each, ToolUse)
        ]
        if texts or calls:
            yield {
                "role": self.role,
                "content": joined(texts) or None,
                **({"tool_calls": calls} if calls else {}),
            }


class Tool(Part):
    type: Literal["custom"] | None = None  # the other types run at the provider
    name: str
    description: str | None = None
    input_schema: dict[str, JsonValue]


class ToolChoice(Part):
    type: Literal["auto", "any", "tool", "none"]
    name: str = ""
    disable_parallel_tool_use: bool | None = None


class Format(Part):
    type: Literal["json_schema"]
    json_schema: JsonValue = Field(alias="schema")


class OutputConfig(Part):
    format: Format | None = None


class MessagesRequest(Dialect):
    messages: Items[Turn] = Field(min_length=1)
    system: str | Items[Text] | None = None
    max_tokens: int | None = None
    tools: Items[Tool] | None = None
    tool_choice: ToolChoice | None = None
    temperature: float | None = None
    top_p: float | None = None
    top_k: int | None = None
    stop_sequences: Items[str] | None = None
    output_config: OutputConfig | None = None
    mcp_servers: None = None  # the provider would call them

    def as_chat(self) -> Json:
        system = [{"role": "system", "content": joined(self.system)}] if self.system else []
        chat = self.model_dump(include={"model", "max_tokens", "temperature", "top_p", "top_k"})
        chat["messages"] = system + [message for turn in self.messages for message in turn.as_chat()]
        chat["stop"] = self.stop_sequences or None
        if self.tools:
            chat["tools"] = [
                function(name=each.name, description=each.description, parameters=each.input_schema)
                for each in self.tools
            ]
        if self.tools and (choice := self.tool_choice):
            chat["tool_choice"] = {"any": "required", "tool": function(name=choice.name)}.get(
                choice.type, choice.type
            )
            chat["parallel_tool_calls"] = False if choice.disable_parallel_tool_use else None
        if wanted := self.output_config and self.output_config.format:
            chat["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "output", "schema": wanted.json_schema},
            }
        return chat

    def reply(self, completion: Completion, usage: Usage) -> Json:
        content: list[Json] = [{"type": "text", "text": completion.text}] if completion.text else []
        for call in completion.tool_calls:
            # Arguments that a limit cut short are given as far as they go, as Anthropic does.
            arguments = from_json(call.function.arguments or "{}", allow_partial=completion.is_cut_short)
            content.append(
                {"type": "tool_use", "id": call.id, "name": call.function.name, "input": arguments}
            )
        ending = (
            "max_tokens" if completion.is_cut_short else "tool_use" if completion.tool_calls else "end_turn"
        )
        return {
            "id": f"msg_{secrets.token_hex(12)}",
            "type": "message",
            "role": "assistant",
            "model": completion.model or self.model,
            "content": content,
            "stop_reason": ending,
            "stop_sequence": None,
            "usage": {"input_tokens": usage.prompt_tokens, "output_tokens": usage.completion_tokens},
        }

    def events(self, reply: Json) -> Iterator[Json]:
        usage = reply["usage"]
        empty = {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 0}}
        yield {"type": "message_start", "message": reply | empty}
        for index, block in enumerate(reply["content"]):
            if block["type"] == "text":
                start, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
            else:
                start = block | {"input": {}}
                delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
            yield {"type": "content_block_start", "index": index, "content_block": start}
            yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        ending = {"stop_reason": reply["stop_reason"], "stop_sequence": None}
        yield {"type": "message_delta", "delta": ending, "usage": usage}
        yield {"type": "message_stop"}
