"""Every error has one shape: `{"error": {"code": ..., "message": ...}}`."""

import logging
import math
from http import HTTPStatus
from typing import Any

from django.core.exceptions import RequestDataTooBig, SuspiciousOperation
from django.db import OperationalError
from django.http import Http404, HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions, serializers
from rest_framework.response import Response

from competitions import extensions
from competitions.plugins.plugin_set import Stopped
from competitions.refusal import Refusal

REFUSALS = {
    HTTPStatus.BAD_REQUEST: ("entry_refused", "invalid", "parse_error"),
    HTTPStatus.FORBIDDEN: (
        "not_open",
        "frozen",
        "paused",
        "disqualified",
        "is_author",
        "not_entrant",
        "not_admitted",
        "total_limit",
        "terms_not_accepted",
    ),
    HTTPStatus.NOT_FOUND: ("no_final_entry",),
    HTTPStatus.CONFLICT: ("idempotency_key_reused", "final_started", "no_change", "not_cancellable"),
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE: ("too_large",),
    HTTPStatus.TOO_MANY_REQUESTS: ("in_flight", "cooldown", "failure_limit", "daily_limit", "throttled"),
    HTTPStatus.INTERNAL_SERVER_ERROR: ("server_error",),
    HTTPStatus.SERVICE_UNAVAILABLE: ("storage_failed", "stopped"),
}
STATUS_OF_REFUSAL = {code: status for status, codes in REFUSALS.items() for code in codes}
NOT_FOUND = (
    "There is nothing here that you may see. Check the address and your token; /api/docs/ lists the routes."
)
NOT_STORED = (
    "The server cannot use its database or its disk just now. Try again, with the same Idempotency-Key "
    "if this was an upload."
)
RETRY_SECONDS = 5

logger = logging.getLogger(__name__)


class CauseSerializer(serializers.Serializer[Any]):
    code = serializers.CharField(help_text="Stable, for programs.")
    message = serializers.CharField(help_text="What went wrong, and what to do.")
    retry_after = serializers.IntegerField(required=False, help_text="Seconds, as in the Retry-After header.")


class ErrorSerializer(serializers.Serializer[Any]):
    error = CauseSerializer()


def status_of(code: str) -> int:
    """Return the HTTP status for the code of a `Refusal`."""
    added = (each.refusal_statuses.get(code) for each in extensions.installed())
    return STATUS_OF_REFUSAL.get(code) or next(filter(None, added), HTTPStatus.BAD_REQUEST)


def body(code: str, message: str, retry_after: int | None = None) -> dict[str, Any]:
    retry = {"retry_after": retry_after} if retry_after else {}
    return {"error": {"code": code, "message": message, **retry}}


def respond(error: Exception, context: object) -> Response | None:
    """Turn an exception into an error response, for DRF. An unknown exception ends in `server_error`."""
    match error:
        case Refusal():
            return response(status_of(error.code), error.code, str(error), error.retry_after)
        case OperationalError() | OSError():
            logger.error("A request failed because of the database or the disk: %s", error)
            return response(STATUS_OF_REFUSAL["storage_failed"], "storage_failed", NOT_STORED, RETRY_SECONDS)
        case Stopped():
            return response(STATUS_OF_REFUSAL["stopped"], "stopped", error.notice)
        case Http404():
            return response(HTTPStatus.NOT_FOUND, "not_found", NOT_FOUND)
        case RequestDataTooBig():
            message = "A form field is too large. Send the entry as a file, as in curl -F file=@entry.py."
            return response(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "too_large", message)
        case SuspiciousOperation():
            return response(HTTPStatus.BAD_REQUEST, "invalid", str(error))
        case exceptions.ValidationError(detail=dict(fields)):
            findings = (f"{name}: {' '.join(map(str, messages))}" for name, messages in fields.items())
            return response(error.status_code, "invalid", " ".join(findings))
        case exceptions.UnsupportedMediaType():
            message = "Send the entry as multipart/form-data, as in curl -F file=@entry.py."
            return response(error.status_code, error.default_code, message)
        case exceptions.APIException():
            wait = math.ceil(getattr(error, "wait", None) or 0)
            code = getattr(error.detail, "code", error.default_code)
            return response(error.status_code, code, str(error.detail), wait)
    return None


def response(status: int, code: str, message: str, retry_after: int | None = None) -> Response:
    headers = {"Retry-After": str(retry_after)} if retry_after else {}
    if status == HTTPStatus.UNAUTHORIZED:
        headers["WWW-Authenticate"] = "Bearer"
    return Response(body(code, message, retry_after), status, headers=headers)


@csrf_exempt
def no_such_route(request: HttpRequest) -> JsonResponse:
    message = "There is no such route. Does it lack its last slash?"
    if request.path.endswith("/"):
        message = NOT_FOUND
    return JsonResponse(body("not_found", message), status=HTTPStatus.NOT_FOUND)


def server_error() -> JsonResponse:
    message = "The server failed. Try again, with the same Idempotency-Key if this was an upload."
    return JsonResponse(body("server_error", message), status=HTTPStatus.INTERNAL_SERVER_ERROR)
