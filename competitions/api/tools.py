"""The tools of /mcp, over plain REST."""

from http import HTTPStatus
from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from pydantic_core import from_json
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from challenges.tools.world import Json
from competitions.api import errors
from competitions.api.base import ERRORS, CompetitionView
from competitions.pending_uploads import received_at
from competitions.services.refusal import Refusal
from competitions.toolbox.dispatch import MOST_BODY_BYTES, TOO_LARGE, dispatch
from competitions.toolbox.tools import catalogue


class ToolSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    description = serializers.CharField()
    input_schema = serializers.DictField(help_text="Its arguments, as JSON Schema.")


class ToolList(CompetitionView):
    pagination_class = None

    @extend_schema(operation_id="tools_list", responses={200: ToolSerializer(many=True), **ERRORS})
    def get(self, request: Request, slug: str) -> Response:
        """The tools that a remote agent can call."""
        return Response(catalogue(self.competition))


class ToolCall(CompetitionView):
    @extend_schema(
        operation_id="tools_call",
        request={"application/json": OpenApiTypes.OBJECT},
        responses={200: OpenApiTypes.OBJECT, **ERRORS},
    )
    def post(self, request: Request, slug: str, name: str) -> Response:
        """Call a tool, with its arguments as a JSON object."""
        result = dispatch(self.team(), name, json_object(request), received_at(request._request))
        if "error" not in result:
            return Response(result)
        code, message = result["code"], result["error"]
        status = errors.STATUS_OF_REFUSAL.get(code, HTTPStatus.BAD_REQUEST)
        response = errors.response(status, code, message, result.get("retry_after"))
        response.data["error"] |= {key: value for key, value in result.items() if key != "error"}
        return response


def json_object(request: Request) -> Json:
    """The body, whatever its content type says. An empty one is an empty object."""
    body = request.stream.read(MOST_BODY_BYTES + 1) if request.stream else b""
    if len(body) > MOST_BODY_BYTES:
        raise Refusal("too_large", TOO_LARGE)
    try:
        parsed = from_json(body.removeprefix(b"\xef\xbb\xbf").strip() or b"{}")
    except ValueError as error:
        raise Refusal("parse_error", f"Send one JSON object. This cannot be read as one: {error}.") from None
    if not isinstance(parsed, dict):
        raise Refusal("parse_error", 'Send one JSON object, such as {"round_id": "practice-inbox"}.')
    return parsed
