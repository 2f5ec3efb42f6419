"""The grid of outcomes in the REST API."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from competitions.api.base import ERRORS
from competitions.api.cases import OUTCOMES, CaseSerializer, CasesView
from competitions.lookup import chosen_phase
from leaderboards.grid import PAGE_COLUMNS, grid
from leaderboards.snapshot import PAGE_ROWS


class GridQuerySerializer(serializers.Serializer[Any]):
    phase = serializers.SlugField(required=False, help_text="The current phase by default.")
    page = serializers.IntegerField(
        default=1, min_value=1, max_value=10**6, help_text=f"Of {PAGE_ROWS} teams."
    )
    cases_page = serializers.IntegerField(
        default=1, min_value=1, max_value=10**6, help_text=f"Of {PAGE_COLUMNS} cases."
    )


class GridRowSerializer(serializers.Serializer[Any]):
    team = serializers.CharField()
    team_id = serializers.IntegerField()
    baseline = serializers.BooleanField()
    submission = serializers.IntegerField()
    outcomes = serializers.ListField(
        child=serializers.CharField(allow_null=True), help_text=f"In the order of `cases`: {OUTCOMES}"
    )


class GridSerializer(serializers.Serializer[Any]):
    phase = serializers.CharField()
    team_count = serializers.IntegerField()
    case_count = serializers.IntegerField()
    cases = CaseSerializer(many=True)
    rows = GridRowSerializer(many=True, help_text="In the order of the standings.")


class Grid(CasesView):
    @extend_schema(
        operation_id="cases_grid", parameters=[GridQuerySerializer], responses={200: GridSerializer, **ERRORS}
    )
    def get(self, request: Request, slug: str) -> Response:
        """The cases, and the outcome of each for every team's entry on the board."""
        query = GridQuerySerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        phase = chosen_phase(self.competition, query.validated_data.pop("phase", None))
        return Response(GridSerializer(grid(self.viewer, phase, **query.validated_data)).data)
