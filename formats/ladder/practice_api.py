"""The API routes for practice matches."""

from typing import Any

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from competitions.api.base import ERRORS, CompetitionView, json_object
from competitions.api.downloads import DOWNLOAD, AnyAccept, artifact_download
from formats.ladder import practice, visibility
from formats.ladder.api import MatchSerializer
from formats.ladder.visibility import ShownMatch


class OpponentSerializer(serializers.Serializer[Any]):
    submission = serializers.IntegerField()
    kind = serializers.CharField(help_text="house, own or rival")
    name = serializers.CharField()


class PracticeSerializer(serializers.Serializer[Any]):
    willing = serializers.BooleanField(help_text="Whether rivals may practise against your team's entry.")
    per_hour = serializers.IntegerField(read_only=True, help_text="0 means that there is no practice now.")
    opponents = OpponentSerializer(many=True, read_only=True)


class PracticeRequestSerializer(serializers.Serializer[Any]):
    opponent = serializers.IntegerField(help_text="The `submission` of one of the opponents in `practice/`.")


class Practice(CompetitionView):
    @extend_schema(operation_id="practice_retrieve", responses={200: PracticeSerializer, **ERRORS})
    def get(self, request: Request, slug: str) -> Response:
        """List whom your team can practise against."""
        team, phase = self.team(), self.competition.current_phase(timezone.now())
        per_hour = phase.practice_limit * practice.is_offered(phase)
        opponents = practice.opponents(team, phase) if per_hour else []
        data = {"willing": practice.is_willing(team), "per_hour": per_hour, "opponents": opponents}
        return Response(PracticeSerializer(data).data)

    @extend_schema(
        operation_id="practice_update",
        request={"application/json": PracticeSerializer},
        responses={200: PracticeSerializer, **ERRORS},
    )
    def put(self, request: Request, slug: str) -> Response:
        """Let rivals practise against your team's entry, or stop them."""
        team, body = self.team(), PracticeSerializer(data=json_object(request))
        body.is_valid(raise_exception=True)
        practice.set_willing(team, body.validated_data["willing"])
        return self.get(request, slug)


class PracticeMatchView(CompetitionView):
    serializer_class = MatchSerializer

    def shown(self, key: int) -> ShownMatch:
        run = get_object_or_404(
            visibility.practice_matches(self.viewer, self.competition), practicematch__key=key
        )
        return visibility.show_matches(self.viewer, self.competition, [run])[0]


class PracticeMatchList(PracticeMatchView):
    @extend_schema(
        operation_id="practice_matches_list", responses={200: MatchSerializer(many=True), **ERRORS}
    )
    def get(self, request: Request, slug: str) -> Response:
        """List the practice matches that your team has played in, newest first."""
        visible = visibility.practice_matches(self.viewer, self.competition)
        shown = visibility.show_matches(self.viewer, self.competition, self.paginate_queryset(visible) or [])
        return self.get_paginated_response(self.get_serializer(shown, many=True).data)

    @extend_schema(
        operation_id="practice_matches_create",
        request={"application/json": PracticeRequestSerializer},
        responses={201: MatchSerializer, **ERRORS},
    )
    def post(self, request: Request, slug: str) -> Response:
        """Start an unrated match of your newest entry that has passed. Read `url` until it has a result."""
        team, body = self.team(), PracticeRequestSerializer(data=json_object(request))
        body.is_valid(raise_exception=True)
        match = practice.start(team, body.validated_data["opponent"])
        return Response(self.get_serializer(self.shown(match.key)).data, status.HTTP_201_CREATED)


class PracticeMatchDetail(PracticeMatchView):
    @extend_schema(operation_id="practice_matches_retrieve", responses={200: MatchSerializer, **ERRORS})
    def get(self, request: Request, slug: str, id: int) -> Response:
        """Return a practice match. Your own seats include their logs."""
        return Response(self.get_serializer(self.shown(id)).data)


class PracticeArtifactDownload(PracticeMatchView):
    content_negotiation_class = AnyAccept

    @extend_schema(operation_id="practice_matches_artifact", responses=DOWNLOAD)
    def get(self, request: Request, slug: str, id: int, artifact_id: int) -> FileResponse:
        """Download one of the practice match's artifacts, such as its replay."""
        return artifact_download(self.shown(id).artifacts, artifact_id, f"{slug}-practice")
