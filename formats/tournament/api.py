"""The API route for a tournament's stages."""

from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from competitions.api.base import ERRORS, CompetitionView
from formats.tournament import visibility
from formats.tournament.pages import chosen_stage


class SideSerializer(serializers.Serializer[Any]):
    team = serializers.CharField(allow_blank=True, help_text="Empty for a bye, or until the team is known.")
    team_id = serializers.IntegerField(allow_null=True)
    seed = serializers.IntegerField(allow_null=True)
    submission = serializers.IntegerField(allow_null=True)
    comes_from = serializers.CharField(source="source", allow_blank=True, help_text="If it is not known yet.")
    points = serializers.FloatField(allow_null=True, help_text="1 for each game won, and 0.5 for a draw.")
    winner = serializers.BooleanField(source="is_winner")
    disqualified = serializers.BooleanField(source="is_disqualified")


class GameSerializer(serializers.Serializer[Any]):
    match = serializers.IntegerField(help_text="Its id in `matches/`, which has its replay.")
    winner = serializers.CharField(allow_blank=True, help_text="Empty for a draw.")


class SeriesSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    section = serializers.CharField(allow_blank=True, help_text="Its group, or its side of the bracket.")
    round = serializers.CharField()
    status = serializers.CharField(help_text="waiting (for its teams), playing, held or decided")
    decided_by = serializers.CharField(allow_blank=True, help_text="games, score, seed, bye or walkover")
    sides = SideSerializer(many=True)
    games = GameSerializer(many=True)


class StageSerializer(serializers.Serializer[Any]):
    phase = serializers.CharField()
    number = serializers.IntegerField(source="version", help_text="That of the phase's board.")
    status = serializers.CharField(help_text="waiting (for its draw), playing or over")
    winner = serializers.CharField(source="winner.team", allow_null=True)
    matches = SeriesSerializer(many=True)


class Bracket(CompetitionView):
    @extend_schema(
        operation_id="bracket_retrieve",
        parameters=[OpenApiParameter("phase", description="By default the last stage that has started.")],
        responses={200: StageSerializer, **ERRORS},
    )
    def get(self, request: Request, slug: str) -> Response:
        """Return the matches of a tournament stage. `leaderboard/` has its standings."""
        phase = chosen_stage(self.competition, request.query_params.get("phase"))
        return Response(StageSerializer(visibility.show(phase)).data)
