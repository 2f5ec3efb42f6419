"""The API view for announcements, questions and answers."""

from http import HTTPStatus
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from competitions import disclosure
from competitions.api.base import ERRORS, CompetitionView, json_object
from competitions.teams import messages


class MessageSerializer(serializers.Serializer[Any]):
    question = serializers.CharField(help_text="Empty in an announcement.")
    text = serializers.CharField(read_only=True, help_text="The organizer's text. Empty until answered.")
    public = serializers.BooleanField(source="is_public", read_only=True)
    sent_at = serializers.DateTimeField(read_only=True)


class MessageList(CompetitionView):
    serializer_class = MessageSerializer

    @extend_schema(operation_id="messages_list", responses={200: MessageSerializer(many=True), **ERRORS})
    def get(self, request: Request, slug: str) -> Response:
        """List messages, newest first. The socket /ws/competitions/{slug}/messages/ sends the same, live."""
        page = self.paginate_queryset(disclosure.messages(self.viewer, self.competition))
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    @extend_schema(
        operation_id="messages_create",
        request={"application/json": MessageSerializer},
        responses={201: MessageSerializer, **ERRORS},
    )
    def post(self, request: Request, slug: str) -> Response:
        """Ask the organizer. The answer may be published with the question, but without your name."""
        team, body = self.team(), MessageSerializer(data=json_object(request))
        body.is_valid(raise_exception=True)
        asked = messages.ask(team, body.validated_data["question"])
        return Response(MessageSerializer(asked).data, HTTPStatus.CREATED)
