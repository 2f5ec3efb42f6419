"""The model broker. It runs outside the sandbox, so the agent cannot reach the key or the usage counts."""

import json
from collections import Counter
from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass, field, replace
from http import HTTPStatus
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from challenges.contracts.faults import ServiceFailure
from challenges.contracts.requests import ModelBudget
from challenges.contracts.submission_kind import Entry
from challenges.files.documents import MAX_FINDINGS_LENGTH
from challenges.kinds.agent_zip.chat import ChatRequest, UsageCounter, estimated_tokens
from challenges.kinds.agent_zip.dialects.anthropic_messages import MessagesRequest
from challenges.kinds.agent_zip.dialects.base import Completion, Dialect, Usage
from challenges.kinds.agent_zip.dialects.openai_responses import ResponsesRequest
from challenges.kinds.agent_zip.guest import MAX_CALL_BYTES
from challenges.kinds.agent_zip.provider import EVENTS, Provider, ProviderError
from sandboxing.endpoint import REQUEST_ERRORS, Endpoint, parse_json
from scoring.plugin import explain

T = TypeVar("T", bound=BaseModel)

LIMIT_FIELDS = ("max_completion_tokens", "max_tokens")


class Refused(Exception):
    def __init__(self, status: int, code: str, message: str) -> None:
        self.status = status
        error = {"message": message, "type": code, "code": code}
        self.body = json.dumps({"type": "error", "error": error}).encode()  # as both makers' clients expect


@dataclass(frozen=True)
class AgentEntry(Entry):
    """An entry with what the broker needs to know about its owner."""

    provider_key: str = field(default="", repr=False)  # the team's own
    model_settings: Mapping[str, Any] = field(default_factory=dict)  # a baseline's settings for every call


class Broker:
    def __init__(self, budget: ModelBudget, entry: Entry) -> None:
        entry = entry if isinstance(entry, AgentEntry) else AgentEntry(entry.filename, entry.content)
        self.usage: Counter[str] = Counter()
        self.models = (entry.model_settings["model"],) if "model" in entry.model_settings else budget.models
        self._budget, self._entry = budget, entry
        self._provider: Provider | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._provider:
            self._provider.close()

    @property
    def excused_seconds(self) -> float:
        """How long the agent has waited because of the platform's failures."""
        return self._provider.excused_seconds if self._provider else 0

    def answer(self, route: str, body: bytes, deadline: float) -> Generator[bytes, None, None]:
        """Yield the status and headers as JSON, then the body in chunks. May raise ServiceFailure."""
        try:
            match route.partition("?")[0].rstrip("/"):
                case "GET /v1/models":
                    listed = [{"id": model, "object": "model"} for model in self.models]
                    yield from (_head(HTTPStatus.OK), json.dumps({"object": "list", "data": listed}).encode())
                case "POST /v1/chat/completions":
                    yield from self._chat(body, deadline)
                case "POST /v1/responses":
                    yield from self._translated(_parsed(ResponsesRequest, body), deadline)
                case "POST /v1/messages":
                    yield from self._translated(_parsed(MessagesRequest, body), deadline)
                case "POST /v1/messages/count_tokens":
                    tokens = estimated_tokens(len(_chat_body(_parsed(MessagesRequest, body))))
                    yield from (_head(HTTPStatus.OK), json.dumps({"input_tokens": tokens}).encode())
                case _:
                    routes = "POST /v1/chat/completions, /v1/responses and /v1/messages, and GET /v1/models"
                    raise Refused(HTTPStatus.NOT_FOUND, "not_found", f"The broker serves only {routes}.")
        except Refused as refusal:
            yield from (_head(refusal.status), refusal.body)

    def _chat(self, body: bytes, deadline: float) -> Iterator[bytes]:
        question, prompt_tokens = self._validate(body), estimated_tokens(len(body))
        request, max_tokens = self._apply_limits(question, prompt_tokens)
        self.usage["model_calls"] += 1
        try:
            reply = self._connect().chat(request, max_tokens, deadline)
        except ProviderError as error:
            if error.status not in REQUEST_ERRORS:  # other replies may quote a part of the key
                raise _provider_failed(error) from None
            yield from (_head(error.status), error.text.encode())
            return
        counter = UsageCounter(prompt_tokens)
        try:
            if isinstance(reply, str):
                counter.add(parse_json(reply))
                yield from (_head(HTTPStatus.OK), reply.encode())
            else:
                wants_usage = bool(question.stream_options and question.stream_options.include_usage)
                yield _head(HTTPStatus.OK, EVENTS)
                yield from _events(reply, counter, wants_usage=wants_usage)
        finally:
            self.usage.update(tokens=counter.tokens, tool_calls=counter.tool_calls)

    def _translated(self, question: Dialect, deadline: float) -> Iterator[bytes]:
        """Answer with one chat completion. A stream is made from the whole reply, once that has arrived."""
        body, tokens_before = _chat_body(question), self.usage["tokens"]
        head, *pieces = self._chat(body, deadline)
        if head != _head(HTTPStatus.OK):
            yield from (head, *pieces)
            return
        spent = self.usage["tokens"] - tokens_before
        read = min(spent, estimated_tokens(len(body)))
        estimate = Usage(prompt_tokens=read, completion_tokens=spent - read)
        try:
            completion = Completion.model_validate_json(b"".join(pieces))
            reply = question.reply(
                completion,
                completion.usage if completion.usage and completion.usage.prompt_tokens else estimate,
            )
        except ValueError:
            message = "The model's reply cannot be expressed in this API. Ask again."
            raise Refused(HTTPStatus.BAD_GATEWAY, "provider_failed", message) from None
        if not question.stream:
            yield from (head, json.dumps(reply).encode())
            return
        yield _head(HTTPStatus.OK, EVENTS)
        yield from (
            f"event: {each['type']}\ndata: {json.dumps(each)}\n\n".encode() for each in question.events(reply)
        )

    def _validate(self, body: bytes) -> ChatRequest:
        question = _parsed(ChatRequest, body)
        if question.model not in self.models and "model" not in self._entry.model_settings:
            message = f"The models that are allowed: {', '.join(self.models)}."
            raise Refused(HTTPStatus.FORBIDDEN, "model_not_allowed", message)
        if self.usage["model_calls"] >= self._budget.model_calls:
            raise _cap_reached(f"{self._budget.model_calls:,} calls")
        if question.tools and self.usage["tool_calls"] >= self._budget.tool_calls:
            raise _cap_reached(f"{self._budget.tool_calls:,} tool calls")
        return question

    def _apply_limits(self, question: ChatRequest, prompt_tokens: int) -> tuple[dict[str, Any], int]:
        """Return the request for the provider, and the maximum number of tokens in its reply."""
        if (left := self._budget.tokens - self.usage["tokens"] - prompt_tokens) <= 0:
            raise _cap_reached(f"{self._budget.tokens:,} tokens")
        own = json.loads(question.model_dump_json(exclude_unset=True, exclude={"stream_options"}))
        fixed = self._entry.model_settings
        asked = next(filter(None, (each.get(name) for each in (fixed, own) for name in LIMIT_FIELDS)), left)
        request = {name: value for name, value in {**own, **fixed}.items() if name not in LIMIT_FIELDS}
        return request, min(asked, left, self._budget.reply_tokens)

    def _connect(self) -> Provider:
        if self._provider is None:
            if (endpoint := Endpoint.from_environment("PODIUM_PROVIDER")) is None:
                raise ServiceFailure("The rules promise a model broker, but PODIUM_PROVIDER_URL is not set.")
            key = self._entry.provider_key
            self._provider = Provider(replace(endpoint, key=key or endpoint.key), is_teams_key=bool(key))
        return self._provider


def _parsed(model: type[T], body: bytes) -> T:
    if len(body) > MAX_CALL_BYTES:
        raise Refused(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "too_large", "A request may have 2 MiB.")
    try:
        return model.model_validate_json(body)
    except ValidationError as error:
        message = explain(error)[:MAX_FINDINGS_LENGTH]
        raise Refused(HTTPStatus.BAD_REQUEST, "invalid_request_error", message) from None


def _chat_body(question: Dialect) -> bytes:
    return to_json({name: value for name, value in question.as_chat().items() if value is not None})


def _events(events: Iterator[str], counter: UsageCounter, *, wants_usage: bool) -> Iterator[bytes]:
    try:
        for data in events:
            counter.add(chunk := parse_json(data))
            is_only_usage = isinstance(chunk, dict) and chunk.get("usage") and not chunk.get("choices")
            if wants_usage or not is_only_usage:
                yield f"data: {data}\n\n".encode()
    except ProviderError as error:
        yield b"data: %s\n\n" % _provider_failed(error).body


def _provider_failed(error: ProviderError) -> Refused:
    return Refused(HTTPStatus.BAD_GATEWAY, "provider_failed", f"The provider failed: {error}.")


def _head(status: int, content_type: str = "application/json") -> bytes:
    # The broker has already retried. This header tells both makers' clients not to retry again.
    return json.dumps([status, {"Content-Type": content_type, "X-Should-Retry": "false"}]).encode()


def _cap_reached(cap: str) -> Refused:
    message = f"This case's cap of {cap} is reached."
    return Refused(HTTPStatus.TOO_MANY_REQUESTS, "insufficient_quota", message)
