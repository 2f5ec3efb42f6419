"""The API view for a team's public profile."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from competitions import disclosure
from competitions.api.base import ERRORS, CompetitionView
from competitions.phases.lookup import chosen_phase
from leaderboards.api.board import ColumnSerializer
from leaderboards.profile import profile


class VersionSerializer(serializers.Serializer[Any]):
    version = serializers.IntegerField(allow_null=True, help_text="Counts the team's entries that passed.")
    submission = serializers.IntegerField()


class PointSerializer(VersionSerializer):
    value = serializers.FloatField()
    match = serializers.IntegerField(allow_null=True)
    at = serializers.DateTimeField(allow_null=True)


class HistorySerializer(ColumnSerializer):
    points = PointSerializer(many=True)


class StandingSerializer(serializers.Serializer[Any]):
    rank = serializers.IntegerField(allow_null=True, help_text="A house bot, baseline or guest has none.")
    table = serializers.CharField(help_text="The board's official table: standings, or final once published.")
    awaits_final = serializers.BooleanField(help_text="A final is still to come, so the rank is provisional.")
    columns = ColumnSerializer(many=True)
    cells = serializers.DictField()


class RivalSerializer(serializers.Serializer[Any]):
    team = serializers.CharField()
    team_id = serializers.IntegerField()
    house = serializers.BooleanField()
    ahead = serializers.IntegerField(help_text="The matches in which the team finished ahead of this rival.")
    drawn = serializers.IntegerField()
    behind = serializers.IntegerField()


class ProfileSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    house = serializers.BooleanField()
    phase = serializers.CharField()
    active_submission = serializers.IntegerField(allow_null=True, help_text="It plays the next round.")
    versions = VersionSerializer(many=True)
    standing = StandingSerializer(allow_null=True)
    history = HistorySerializer(allow_null=True, help_text="Null if the scoring keeps no history.")
    head_to_head = RivalSerializer(many=True)


class TeamProfile(CompetitionView):
    @extend_schema(
        operation_id="teams_retrieve",
        parameters=[OpenApiParameter("phase", description="The current phase by default.")],
        responses={200: ProfileSerializer, **ERRORS},
    )
    def get(self, request: Request, slug: str, id: int) -> Response:
        """A team's standing, history and head-to-head results. Rows of the board give `team_id`."""
        team = get_object_or_404(disclosure.teams(self.viewer, self.competition), pk=id)
        phase = chosen_phase(self.competition, request.query_params.get("phase"))
        return Response(ProfileSerializer(profile(self.viewer, phase, team)).data)
