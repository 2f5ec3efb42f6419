"""The settings of an OpenAI-compatible model provider, and helpers that interpret its failures."""

import json
import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import Any, Self

MAX_RETRY_AFTER_SECONDS = 300
OUTAGE_RETRY_SECONDS = 60  # how long a run waits in the queue after the provider has failed
REQUEST_ERRORS = (400, 413, 422)  # statuses that blame the request


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: str = field(default="", repr=False)
    seconds: float = 600  # a reasoning model can think for minutes before its first byte

    def without_key(self, reply: str) -> str:
        """Redact the key, since some servers echo it and replies are stored. A short key is no secret."""
        return reply.replace(self.key, "[the key]") if len(self.key) >= 12 else reply

    @classmethod
    def from_environment(cls, prefix: str) -> Self | None:
        url, model, key, seconds = (
            os.environ.get(f"{prefix}_{name}", "").strip() for name in ("URL", "MODEL", "KEY", "SECONDS")
        )
        if not re.fullmatch(r"([0-9]+(\.[0-9]+)?)?", seconds):
            raise ValueError(f"{prefix}_SECONDS must be a number, not {seconds!r}")
        return cls(url, model, key, float(seconds or cls.seconds)) if url else None


def is_retryable(status: int) -> bool:
    """Return whether a request that got this HTTP status is worth retrying."""
    return status >= 500 or status in (408, 409, 425, 429)


def parse_retry_after(retry_after: str) -> float | None:
    """Return the seconds to wait, from a Retry-After header that holds either seconds or a date."""
    try:
        if retry_after.isdigit():
            seconds: float = int(retry_after)
        else:
            seconds = parsedate_to_datetime(retry_after).timestamp() - time.time()
    except (ValueError, OverflowError):
        return None
    return min(seconds, MAX_RETRY_AFTER_SECONDS) if seconds > 0 else None


def parse_json(text: str) -> Any:
    """Parse JSON, or return None if the text is not JSON."""
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return None


def error_status(reply: Any) -> int | None:
    """Return the status of an error inside a 200 reply or a streamed event, or None if there is no error."""
    match reply:
        case {"error": error} | {"choices": [{"error": error}, *_]} if error:
            code = str(error.get("code") if isinstance(error, dict) else "")
            return int(code) if re.fullmatch("[45][0-9][0-9]", code) else 502
        case {"object": "error"} | {"choices": [{"finish_reason": "error"}, *_]}:
            return 502
    return None
