"""Sends the broker's requests to the model provider, and decides whose fault a failure is.

An agent can provoke most errors, and providers disagree about status codes: some answer 400 or even 200 when
the account has no credit. So after an error the provider gets a plain test request. If that fails too, the
failure is the platform's.
"""

import itertools
import math
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from http import HTTPStatus
from typing import Any

import httpx

from challenges.contracts.faults import ServiceFailure
from challenges.contracts.requests import ModelBudget
from sandboxing.contract import MB
from sandboxing.endpoint import (
    OUTAGE_RETRY_SECONDS,
    REQUEST_ERRORS,
    Endpoint,
    error_status,
    is_retryable,
    parse_json,
    parse_retry_after,
)

PAUSES = (0.5, 2, 8)  # before each retry, unless the provider asks for a longer pause
TEST_PAUSES = (5, 30, 30)
MAX_PAUSE_SECONDS = 30
MAX_RATE_LIMIT_WAIT_SECONDS = 120  # for one call; rate limits are usually counted by the minute
CONNECT_SECONDS = 10
TEST_SECONDS = 120
MIN_REPLY_TOKENS = 1024  # some reasoning models answer a smaller limit with an error
MAX_REPLY_BYTES = 32 * MB
EVENTS = "text/event-stream"
Json = dict[str, Any]
Reply = str | Iterator[str]


class ProviderError(Exception):
    """A failed request. `text` is the provider's reply, without the key."""

    def __init__(self, status: int, text: str, summary: str = "", retry_after: float | None = None) -> None:
        super().__init__(summary or f"it answered {status}")
        # OpenAI answers 429 to a request that is larger than the whole rate limit. Waiting does not help.
        is_too_large = status == HTTPStatus.TOO_MANY_REQUESTS and "request too large" in text.lower()
        self.status = HTTPStatus.REQUEST_ENTITY_TOO_LARGE if is_too_large else status
        self.text, self.retry_after = text, retry_after


class Provider:
    """One run's connection to the provider. With a team's own key, every failure counts as the team's."""

    def __init__(self, endpoint: Endpoint, *, is_teams_key: bool) -> None:
        self.excused_seconds = 0.0  # lost to the platform's failures, so not charged to the agent
        self._endpoint, self._is_teams_key = endpoint, is_teams_key
        self._limit_fields: dict[str, str] = {}  # by model
        self._accepts_stream_options = True
        headers = {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
        self._client = httpx.Client(base_url=endpoint.url, headers=headers)
        self._stream = ExitStack()

    def close(self) -> None:
        self._stream.close()
        self._client.close()

    def chat(self, request: Json, max_tokens: int, deadline: float) -> Reply:
        """Return the reply's JSON, or an iterator over the JSON of a stream's events.

        Raises ProviderError if the failure is the agent's, and ServiceFailure if it is the platform's.
        """
        started, pauses, is_tested = time.monotonic(), iter(PAUSES), False
        allowed = 0 if self._is_teams_key else ModelBudget.MAX_EXCUSED_SECONDS - self.excused_seconds
        while True:
            waited = time.monotonic() - started
            extended = deadline + min(waited, allowed)
            try:
                reply = self._send_adapted(request, max_tokens, extended, self._endpoint.seconds)
            except ProviderError as error:
                # A balance can be enough for the short test request, and not for the agent's.
                if error.status == HTTPStatus.PAYMENT_REQUIRED and not self._is_teams_key:
                    raise _outage(request["model"], error) from None
                if error.status == HTTPStatus.TOO_MANY_REQUESTS and not self._is_teams_key:
                    pause = max(next(pauses, MAX_PAUSE_SECONDS), error.retry_after or 0)
                    left = min(allowed, MAX_RATE_LIMIT_WAIT_SECONDS) - (time.monotonic() - started)
                    if pause > left or "insufficient_quota" in error.text:  # the second means no credit
                        raise _outage(request["model"], error) from None
                    time.sleep(pause)
                elif is_tested or not _pause_for_retry(error, pauses, extended):
                    if is_tested or self._is_teams_key:
                        raise
                    self._test(request["model"])
                    is_tested = True  # one more try, since the provider may have recovered just now
            else:
                self.excused_seconds += min(waited, allowed)
                return reply if isinstance(reply, str) else self._tested_on_error(reply, request["model"])

    def _test(self, model: str) -> None:
        """Send a plain test request, and raise ServiceFailure unless the provider answers it."""
        request = {"model": model, "messages": [{"role": "user", "content": "Say OK."}]}
        pauses, timeout = iter(TEST_PAUSES), min(self._endpoint.seconds, TEST_SECONDS)
        while True:
            try:
                self._send_adapted(request, MIN_REPLY_TOKENS, math.inf, timeout)
                return
            except ProviderError as error:
                if not _pause_for_retry(error, pauses, math.inf):
                    raise _outage(model, error) from None

    def _tested_on_error(self, events: Iterator[str], model: str) -> Iterator[str]:
        """Yield the events, and test the provider after an error. A started stream cannot be retried."""
        try:
            yield from events
        except ProviderError:
            if not self._is_teams_key:
                self._test(model)
            raise

    def _send_adapted(self, request: Json, max_tokens: int, deadline: float, timeout: float) -> Reply:
        """Add the token limit and the request for usage, in the form that this provider accepts.

        `max_tokens` comes first, because Ollama silently ignores `max_completion_tokens` and Mistral refuses
        it. OpenAI's reasoning models refuse `max_tokens`, and their error names the other field.
        """
        while True:
            field = self._limit_fields.get(request["model"], "max_tokens")
            added: dict[str, Any] = {field: max_tokens}
            if request.get("stream") and self._accepts_stream_options:
                added["stream_options"] = {"include_usage": True}
            try:
                return self._send(request | added, deadline, timeout)
            except ProviderError as error:
                text = error.text.lower()
                if error.status not in REQUEST_ERRORS:
                    raise
                if "stream_options" in added and "stream_options" in text:
                    self._accepts_stream_options = False
                elif field == "max_tokens" and "use 'max_completion_tokens'" in text:
                    self._limit_fields[request["model"]] = "max_completion_tokens"
                elif "token" in text and max_tokens > MIN_REPLY_TOKENS:  # more than this model can write
                    max_tokens = max(MIN_REPLY_TOKENS, max_tokens // 2)
                else:
                    raise

    def _send(self, request: Json, deadline: float, timeout: float) -> Reply:
        """Make one request. A stream counts as answered once its first event has arrived."""
        self._stream.close()
        seconds = max(1, min(timeout, deadline - time.monotonic()))
        timeouts = httpx.Timeout(seconds, connect=min(seconds, CONNECT_SECONDS))
        built = self._client.build_request("POST", "chat/completions", json=request, timeout=timeouts)
        try:
            response = self._stream.enter_context(closing(self._client.send(built, stream=True)))
            if response.is_success and EVENTS in response.headers.get("content-type", ""):
                events = self._events(response, deadline)
                if (first := next(events, None)) is None:
                    raise ProviderError(HTTPStatus.BAD_GATEWAY, "", "its stream was empty")
                return itertools.chain([first], events)
            response.read()
        except httpx.HTTPError as error:
            raise ProviderError(HTTPStatus.BAD_GATEWAY, "", type(error).__name__) from None
        text = self._endpoint.without_key(response.text)
        retry_after = parse_retry_after(response.headers.get("retry-after", ""))
        if not response.is_success:
            raise ProviderError(response.status_code, text, retry_after=retry_after)
        reply = parse_json(text)
        if (status := error_status(reply)) or not (isinstance(reply, dict) and reply.get("choices")):
            summary = f"it answered {response.status_code} with no completion"
            raise ProviderError(status or HTTPStatus.BAD_GATEWAY, text, summary, retry_after)
        return text

    def _events(self, response: httpx.Response, deadline: float) -> Iterator[str]:
        try:
            for line in _lines(response, deadline):
                name, _, data = self._endpoint.without_key(line).partition(":")
                if name == "data":
                    if status := error_status(parse_json(data)):
                        raise ProviderError(status, data.strip(), "its stream had an error")
                    yield data.strip()
        except httpx.HTTPError as error:
            raise ProviderError(HTTPStatus.BAD_GATEWAY, "", type(error).__name__) from None


def _pause_for_retry(error: ProviderError, pauses: Iterator[float], deadline: float) -> bool:
    """Sleep and return True, if another attempt is worth making."""
    if not is_retryable(error.status) or (pause := next(pauses, None)) is None:
        return False
    pause = max(pause, min(error.retry_after or 0, MAX_PAUSE_SECONDS))
    if time.monotonic() + pause > deadline:
        return False
    time.sleep(pause)
    return True


def _outage(model: str, error: ProviderError) -> ServiceFailure:
    quoted = " ".join(error.text[:300].encode(errors="replace").decode().replace("\0", " ").split())
    message = f"The model provider fails for {model}: {error}. {quoted}".strip()
    return ServiceFailure(message, retry_after=max(OUTAGE_RETRY_SECONDS, error.retry_after or 0))


def _lines(response: httpx.Response, deadline: float) -> Iterator[str]:
    """Split only at newlines. `iter_lines` also splits at characters that can occur inside JSON strings."""
    rest = b""
    for piece in response.iter_bytes():
        *lines, rest = (rest + piece).split(b"\n")
        yield from (line.decode(errors="replace").rstrip("\r") for line in lines)
        if time.monotonic() > deadline or response.num_bytes_downloaded > MAX_REPLY_BYTES:
            return
    yield rest.decode(errors="replace")
