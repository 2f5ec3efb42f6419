"""The board in the REST API."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from competitions.api.base import ERRORS, CompetitionView
from competitions.api.serializers import NumberField
from leaderboards.snapshot import PAGE_ROWS, chosen_phase, snapshot


class BoardQuerySerializer(serializers.Serializer[Any]):
    phase = serializers.SlugField(required=False, help_text="The current phase by default.")
    page = serializers.IntegerField(
        default=1, min_value=1, max_value=1_000_000, help_text=f"{PAGE_ROWS} rows of each table a page."
    )


class ColumnSerializer(serializers.Serializer[Any]):
    key = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]


class HeadlineSerializer(ColumnSerializer):
    value = serializers.JSONField(allow_null=True)


class TableSerializer(serializers.Serializer[Any]):
    title = serializers.CharField()
    columns = ColumnSerializer(many=True)
    count = serializers.IntegerField(help_text="The rows on all pages.")
    rows = serializers.ListField(
        child=serializers.DictField(),
        help_text="Each has rank, team, submission, provisional and the columns.",
    )


class LatestSerializer(serializers.Serializer[Any]):
    submission = serializers.IntegerField()
    team = serializers.CharField()
    score = NumberField()
    points = NumberField()


class BoardSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField(help_text="Goes up with every change, as on the socket.")
    competition = serializers.CharField()
    phase = serializers.CharField()
    page = serializers.IntegerField()
    stale = serializers.BooleanField(help_text="The scoring failed, so some results are not counted yet.")
    evaluating = serializers.IntegerField(help_text="The submissions that await a verdict.")
    headlines = HeadlineSerializer(many=True)
    tables = serializers.DictField(child=TableSerializer(), help_text="Every board has `standings`.")
    latest = LatestSerializer(many=True)


class Leaderboard(CompetitionView):
    @extend_schema(
        operation_id="leaderboard_retrieve",
        parameters=[BoardQuerySerializer],
        responses={200: BoardSerializer, **ERRORS},
    )
    def get(self, request: Request, slug: str) -> Response:
        """The standings. The socket /ws/competitions/{slug}/ sends the same, live."""
        query = BoardQuerySerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        phase = chosen_phase(self.competition, query.validated_data.get("phase"))
        return Response(BoardSerializer(snapshot(phase, query.validated_data["page"])).data)


urlpatterns = [path("competitions/<slug:slug>/leaderboard/", Leaderboard.as_view(), name="leaderboard")]
