"""Checks an entry's reply against what the challenge expects."""

from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json

from challenges.contracts.faults import EntryFault
from challenges.contracts.requests import Ask
from challenges.files.documents import MAX_FINDINGS_LENGTH
from scoring.plugin import explain


@cache
def _validator(expect: Any) -> TypeAdapter[Any]:
    return TypeAdapter(expect)


def parse_reply(raw: bytes | str, ask: Ask) -> Any:
    if ask.expect is bytes and isinstance(raw, bytes):
        return raw
    verdict = f"The reply to {ask.function}() is not what the challenge expects."
    if isinstance(raw, bytes) or ask.expect is bytes:
        raise EntryFault(verdict, "It should be bytes." if ask.expect is bytes else "It should not be bytes.")
    try:
        from_json(raw, allow_inf_nan=False)
        return _validator(ask.expect).validate_json(raw, strict=True)
    except ValidationError as error:
        raise EntryFault(verdict, explain(error)[:MAX_FINDINGS_LENGTH]) from None
    except ValueError as error:
        raise EntryFault(
            verdict, f"It is not plain data (JSON) with finite numbers: {error}. It begins {raw[:60]!r}."
        ) from None
