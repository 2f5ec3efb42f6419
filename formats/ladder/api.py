"""The API routes for matches and their replays."""

from typing import Any

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from competitions.api.base import ERRORS, CompetitionView
from competitions.api.downloads import DOWNLOAD, AnyAccept, artifact_download
from competitions.api.serializers import ArtifactSerializer, PlayedSerializer, absolute_url
from competitions.models import Submission
from formats.ladder import visibility
from formats.ladder.visibility import ShownMatch


class MatchQuerySerializer(serializers.Serializer[Any]):
    team = serializers.IntegerField(required=False, min_value=1, max_value=2**62, help_text="A team's id.")
    round = serializers.IntegerField(required=False, min_value=1, max_value=2**31 - 1)


class SeatSerializer(PlayedSerializer):
    team = serializers.CharField()
    team_id = serializers.IntegerField()
    house = serializers.BooleanField()
    submission = serializers.IntegerField()
    place = serializers.IntegerField(allow_null=True)
    out = serializers.BooleanField(help_text="It was taken out, and played default moves from then on.")
    disqualified = serializers.BooleanField(help_text="The others are rated as if this seat were not there.")


class MatchSerializer(serializers.Serializer[ShownMatch]):
    id = serializers.IntegerField(source="number", help_text="Matches count in this order.")
    phase = serializers.CharField()
    round = serializers.IntegerField(allow_null=True)
    stage = serializers.CharField(allow_blank=True, help_text="Its part of a tournament.")
    problem = serializers.CharField()
    status = serializers.ChoiceField(Submission.Status.choices)
    played_at = serializers.DateTimeField(allow_null=True)
    voided = serializers.BooleanField()
    superseded = serializers.BooleanField(help_text="Its tournament stage no longer counts it.")
    outdated = serializers.BooleanField(help_text="Another version of the challenge played it.")
    url = serializers.SerializerMethodField()
    page_url = serializers.SerializerMethodField()
    seats = SeatSerializer(many=True)
    artifacts = ArtifactSerializer(many=True)

    def get_url(self, match: ShownMatch) -> str:
        return absolute_url(
            self, reverse(f"podium-api:{match.route}", args=[match.competition, match.number])
        )

    def get_page_url(self, match: ShownMatch) -> str:
        return absolute_url(self, match.path)


class MatchList(CompetitionView):
    serializer_class = MatchSerializer

    @extend_schema(
        operation_id="matches_list",
        parameters=[MatchQuerySerializer],
        responses={200: MatchSerializer(many=True), **ERRORS},
    )
    def get(self, request: Request, slug: str) -> Response:
        """List the matches, newest first."""
        query = MatchQuerySerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        visible = visibility.matches(self.viewer, self.competition, **query.validated_data)
        shown = visibility.show_matches(self.viewer, self.competition, self.paginate_queryset(visible) or [])
        return self.get_paginated_response(self.get_serializer(shown, many=True).data)


class MatchView(CompetitionView):
    def shown(self) -> ShownMatch:
        run = get_object_or_404(visibility.matches(self.viewer, self.competition), match=self.kwargs["id"])
        return visibility.show_matches(self.viewer, self.competition, [run])[0]


class MatchDetail(MatchView):
    @extend_schema(operation_id="matches_retrieve", responses={200: MatchSerializer, **ERRORS})
    def get(self, request: Request, slug: str, id: int) -> Response:
        """Return a match's seats and places. Your own seat includes its log."""
        return Response(MatchSerializer(self.shown(), context={"request": request}).data)


class MatchArtifactDownload(MatchView):
    content_negotiation_class = AnyAccept

    @extend_schema(operation_id="matches_artifact", responses=DOWNLOAD)
    def get(self, request: Request, slug: str, id: int, artifact_id: int) -> FileResponse:
        """Download one of the match's artifacts, such as its replay."""
        return artifact_download(self.shown().artifacts, artifact_id, f"{slug}-match-{id}")


class LatestMatchSerializer(serializers.Serializer[Any]):
    match = serializers.IntegerField()
    round = serializers.IntegerField(allow_null=True)
    stage = serializers.CharField(allow_blank=True, help_text="Its part of a tournament.")
    teams = serializers.ListField(child=serializers.CharField(), help_text="Best first.")
    winners = serializers.ListField(child=serializers.CharField(), help_text="Several, if they drew.")


class RoundsSerializer(serializers.Serializer[Any]):
    state = serializers.CharField(help_text="scheduled, converging, paused, waiting (for an entry) or over")
    number = serializers.IntegerField(help_text="The last round that started.")
    unplayed = serializers.IntegerField(help_text="Its matches that are queued or running.")
    rounds_left = serializers.IntegerField(allow_null=True, help_text="Once the last rounds have begun.")
    next_at = serializers.DateTimeField(allow_null=True)
