"""The model broker. It runs in the referee, so the key and the counts are out of the agent's reach."""

import json
import math
import time
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import cached_property
from http import HTTPStatus
from typing import Any, Self

import httpx
from pydantic import ValidationError

from challenges.agent_zip.chat import Bill, Question, estimated_tokens
from challenges.agent_zip.guest import MOST_CALL_BYTES
from challenges.documents import LONGEST_FINDINGS
from challenges.faults import ServiceFailure
from challenges.requests import ModelBudget
from challenges.submission import Entry
from sandboxing.contract import MB
from sandboxing.endpoint import Endpoint, may_pass, seconds_asked
from scoring.plugin import explain

PAUSES = (0.5, 2, 8)  # before each retry, unless the provider asks for a longer one
CHECKING_PAUSES = (5, 30, 30)
LONGEST_PAUSE = 30
MOST_REPLY_BYTES = 32 * MB
MISCONFIGURED = (
    HTTPStatus.UNAUTHORIZED,
    HTTPStatus.PAYMENT_REQUIRED,
    HTTPStatus.FORBIDDEN,
    HTTPStatus.NOT_FOUND,
)
EVENTS = "text/event-stream"


class Refused(Exception):
    def __init__(self, status: int, code: str, message: str) -> None:
        self.status = status
        self.body = json.dumps({"error": {"message": message, "type": code, "code": code}}).encode()


class Broker:
    def __init__(self, budget: ModelBudget, entry: Entry) -> None:
        self.usage: Counter[str] = Counter()
        self.models = (entry.model_settings["model"],) if "model" in entry.model_settings else budget.models
        self._budget, self._entry, self._held = budget, entry, ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._held.close()

    def answer(self, route: str, body: bytes, deadline: float) -> Generator[bytes, None, None]:
        """The status and headers as JSON, and then the body in pieces. Raises ServiceFailure."""
        try:
            match route.partition("?")[0].rstrip("/"):
                case "GET /v1/models":
                    listed = [{"id": model, "object": "model"} for model in self.models]
                    yield from (_head(HTTPStatus.OK), json.dumps({"object": "list", "data": listed}).encode())
                case "POST /v1/chat/completions":
                    yield from self._chat(body, deadline)
                case _:
                    routes = "POST /v1/chat/completions and GET /v1/models"
                    raise Refused(HTTPStatus.NOT_FOUND, "not_found", f"The broker serves only {routes}.")
        except Refused as refusal:
            yield from (_head(refusal.status), refusal.body)

    def _chat(self, body: bytes, deadline: float) -> Iterator[bytes]:
        question = self._admitted(body)
        sent, bill = self._limited(question, estimated_tokens(len(body))), Bill(estimated_tokens(len(body)))
        self.usage["model_calls"] += 1
        with closing(self._send(sent, deadline)) as response:
            try:
                if EVENTS in response.headers.get("content-type", ""):
                    wants_usage = bool(question.stream_options and question.stream_options.include_usage)
                    yield _head(response.status_code, EVENTS)
                    yield from self._events(response, bill, deadline, sent["model"], wants_usage=wants_usage)
                else:
                    text = self._endpoint.without_key(response.text)
                    bill.add(_parsed(text))
                    yield from (_head(response.status_code), text.encode())
            finally:
                if response.is_success:
                    self.usage.update(tokens=bill.tokens, tool_calls=bill.tool_calls)

    def _admitted(self, body: bytes) -> Question:
        if len(body) > MOST_CALL_BYTES:
            raise Refused(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "too_large", "A request may have 2 MiB.")
        try:
            question = Question.model_validate_json(body)
        except ValidationError as error:
            raise Refused(
                HTTPStatus.BAD_REQUEST, "invalid_request_error", explain(error)[:LONGEST_FINDINGS]
            ) from None
        if question.model not in self.models and "model" not in self._entry.model_settings:
            message = f"The models that are allowed: {', '.join(self.models)}."
            raise Refused(HTTPStatus.FORBIDDEN, "model_not_allowed", message)
        if self.usage["model_calls"] >= self._budget.model_calls:
            raise _capped(f"{self._budget.model_calls:,} calls")
        if question.tools and self.usage["tool_calls"] >= self._budget.tool_calls:
            raise _capped(f"{self._budget.tool_calls:,} tool calls")
        return question

    def _limited(self, question: Question, question_tokens: int) -> dict[str, Any]:
        """What goes to the provider: a request whose reply fits into what is left."""
        if (left := self._budget.tokens - self.usage["tokens"] - question_tokens) <= 0:
            raise _capped(f"{self._budget.tokens:,} tokens")
        sent = {**json.loads(question.model_dump_json(exclude_unset=True)), **self._entry.model_settings}
        named = {name: sent.pop(name, None) for name in ("max_completion_tokens", "max_tokens")}
        fixed = [name for name in named if name in self._entry.model_settings]
        name = fixed[0] if fixed else "max_tokens" if named["max_tokens"] else "max_completion_tokens"
        sent[name] = min(named[name] or left, left, self._budget.reply_tokens)
        return sent | ({"stream_options": {"include_usage": True}} if question.stream else {})

    def _send(self, sent: dict[str, Any], deadline: float) -> httpx.Response:
        response, trouble = self._tried(sent, deadline, PAUSES)
        if response is None and not self._entry.provider_key:
            self._check_provider(sent["model"])
            response, trouble = self._tried(sent, deadline, ())  # it may have come back just now
        if response is None:
            raise Refused(HTTPStatus.BAD_GATEWAY, "provider_failed", f"The provider failed: {trouble}.")
        return response

    def _tried(
        self, sent: dict[str, Any], deadline: float, pauses: Sequence[float]
    ) -> tuple[httpx.Response | None, str]:
        """The provider's answer, whole unless it is a stream. Or else why there is none."""
        for pause in (*pauses, None):
            patience = max(1, min(self._endpoint.seconds, deadline - time.monotonic()))
            request = self._client.build_request("POST", "chat/completions", json=sent, timeout=patience)
            try:
                response = self._client.send(request, stream=True)
                if not (response.is_success and EVENTS in response.headers.get("content-type", "")):
                    response.read()
                if not (may_pass(response.status_code) or response.status_code in MISCONFIGURED):
                    return response, ""
                trouble = f"it answered {response.status_code}"
                if (
                    response.status_code == HTTPStatus.NOT_FOUND
                ):  # others' words might quote a part of the key
                    trouble += f" ({self._endpoint.without_key(response.text)[:300]})"
                asked = seconds_asked(response.headers.get("retry-after", ""))
                pause = (
                    pause and may_pass(response.status_code) and max(pause, min(asked or 0, LONGEST_PAUSE))
                )
            except httpx.HTTPError as error:
                trouble = type(error).__name__
            if not pause or time.monotonic() + pause > deadline:
                break
            time.sleep(pause)
        return None, trouble

    def _check_provider(self, model: str) -> None:
        """An agent can provoke a failure, so ask our own question, for longer than a rate limit lasts."""
        if self._entry.provider_key:  # and a team can revoke its own key
            return
        sent = {
            "model": model,
            "messages": [{"role": "user", "content": "Say OK."}],
            "max_completion_tokens": 16,
        }
        response, trouble = self._tried(sent, math.inf, CHECKING_PAUSES)
        if response is None:
            raise ServiceFailure(f"The provider fails even a plain question to {model}: {trouble}.")
        response.close()

    def _events(
        self, response: httpx.Response, bill: Bill, deadline: float, model: str, *, wants_usage: bool
    ) -> Iterator[bytes]:
        try:
            for line in _lines(response, deadline):
                if line.startswith("data:"):
                    bill.add(chunk := _parsed(line.removeprefix("data:")))
                    is_only_usage = (
                        isinstance(chunk, dict) and chunk.get("usage") and not chunk.get("choices")
                    )
                    if wants_usage or not is_only_usage:
                        yield f"{self._endpoint.without_key(line)}\n\n".encode()
        except httpx.HTTPError:
            self._check_provider(model)
            yield (
                b"data: %s\n\n" % Refused(HTTPStatus.BAD_GATEWAY, "provider_failed", "The stream broke.").body
            )

    @cached_property
    def _endpoint(self) -> Endpoint:
        if (endpoint := Endpoint.from_environment("PODIUM_PROVIDER")) is None:
            raise ServiceFailure("The rules promise a model broker, but PODIUM_PROVIDER_URL is not set.")
        return replace(endpoint, key=self._entry.provider_key or endpoint.key)

    @cached_property
    def _client(self) -> httpx.Client:
        headers = {"Authorization": f"Bearer {self._endpoint.key}"} if self._endpoint.key else {}
        return self._held.enter_context(httpx.Client(base_url=self._endpoint.url, headers=headers))


def _lines(response: httpx.Response, deadline: float) -> Iterator[str]:
    """Split at newlines alone: `iter_lines` also splits at characters that JSON text may hold."""
    rest = b""
    for piece in response.iter_bytes():
        *lines, rest = (rest + piece).split(b"\n")
        yield from (line.decode(errors="replace").rstrip("\r") for line in lines)
        if time.monotonic() > deadline or response.num_bytes_downloaded > MOST_REPLY_BYTES:
            return
    yield rest.decode(errors="replace")


def _parsed(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return None


def _head(status: int, content_type: str = "application/json") -> bytes:
    # The broker has done the retrying, and OpenAI's client heeds this header.
    return json.dumps([status, {"Content-Type": content_type, "X-Should-Retry": "false"}]).encode()


def _capped(cap: str) -> Refused:
    return Refused(
        HTTPStatus.TOO_MANY_REQUESTS, "insufficient_quota", f"This case's cap of {cap} is reached."
    )
