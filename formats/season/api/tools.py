"""The tools of /mcp, over plain REST."""

from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from competitions.api import errors
from competitions.api.base import ERRORS, CompetitionView, json_object
from competitions.submissions.pending_uploads import received_at
from formats.season.tools.catalogue import catalogue
from formats.season.tools.dispatch import dispatch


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
        status = errors.status_of(code)
        response = errors.response(status, code, message, result.get("retry_after"))
        response.data["error"] |= {key: value for key, value in result.items() if key != "error"}
        return response
