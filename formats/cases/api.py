"""The routes of a competition that is played on cases."""

from http import HTTPStatus
from typing import Any

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from challenges.contracts.requests import Grade
from competitions.api.base import ERRORS, CompetitionView, json_object
from competitions.api.serializers import ArtifactSerializer, OutputSerializer
from competitions.api.submissions import SubmissionView
from competitions.phases.lookup import chosen_phase
from formats.cases import visibility
from formats.cases.contracts.challenge import CaseChallenge
from formats.cases.services import provider_keys
from formats.cases.visibility import PAGE_COLUMNS, grid
from leaderboards.snapshot import PAGE_ROWS

OUTCOMES = (
    f"{', '.join(Grade)}, a grade of the challenge's own, infrastructure_error, cancelled, queued or running."
)


class CaseSerializer(serializers.Serializer[Any]):
    label = serializers.CharField(help_text="Such as D1 or V3.")  # type: ignore[assignment]
    split = serializers.CharField(help_text="development or validation")
    name = serializers.CharField(allow_null=True, help_text="Null for a hidden case.")


class CaseRunSerializer(OutputSerializer):
    case = CaseSerializer()
    outcome = serializers.CharField(help_text=OUTCOMES)
    voided = serializers.BooleanField(help_text="An organizer voided it, so it counts as not succeeded.")
    verdict = serializers.CharField(allow_blank=True, help_text="Empty for a hidden case, as are the rest.")
    metrics = serializers.DictField(child=serializers.JSONField(), allow_null=True)
    artifacts = ArtifactSerializer(many=True)


class ProviderKeySerializer(serializers.Serializer[Any]):
    key = serializers.RegexField(
        r"^[!-~]{12,500}\Z",
        write_only=True,
        error_messages={"invalid": "A key has 12 to 500 plain characters."},
    )
    allowed = serializers.BooleanField(read_only=True)
    stored = serializers.BooleanField(read_only=True)


class CasesView(CompetitionView):
    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if not self.competition.plugins.challenge_of(CaseChallenge):
            raise Http404


class CaseRunList(CasesView, SubmissionView):
    serializer_class = CaseRunSerializer

    @extend_schema(operation_id="submissions_cases", responses={200: CaseRunSerializer(many=True), **ERRORS})
    def get(self, request: Request, slug: str, id: int) -> Response:
        """List the outcome of each of a submission's cases. A development case includes its diff and logs."""
        submission = self.submission()
        page = self.paginate_queryset(visibility.case_runs(self.viewer, [submission])) or []
        shown = visibility.show_case_runs(self.viewer, submission, page)
        return self.get_paginated_response(self.get_serializer(shown, many=True).data)


class OwnProviderKey(CasesView):
    @extend_schema(operation_id="provider_key_retrieve", responses={200: ProviderKeySerializer, **ERRORS})
    def get(self, request: Request, slug: str) -> Response:
        """Say whether the broker uses your team's own key. The key can never be read back."""
        stored = provider_keys.is_stored(self.team())
        return Response({"allowed": provider_keys.are_allowed(self.competition), "stored": stored})

    @extend_schema(
        operation_id="provider_key_update",
        request={"application/json": ProviderKeySerializer},
        responses={200: ProviderKeySerializer, **ERRORS},
    )
    def put(self, request: Request, slug: str) -> Response:
        """Give the broker your own key for the competition's provider."""
        team, sent = self.team(), ProviderKeySerializer(data=json_object(request))
        sent.is_valid(raise_exception=True)
        provider_keys.store(team, sent.validated_data["key"])
        return self.get(request, slug)

    @extend_schema(operation_id="provider_key_destroy", responses={204: None, **ERRORS})
    def delete(self, request: Request, slug: str) -> Response:
        """Delete your team's key."""
        provider_keys.forget(self.team())
        return Response(status=HTTPStatus.NO_CONTENT)


def _page_field(contents: str) -> serializers.IntegerField:
    return serializers.IntegerField(default=1, min_value=1, max_value=10**6, help_text=f"{contents} a page.")


class GridQuerySerializer(serializers.Serializer[Any]):
    phase = serializers.SlugField(required=False, help_text="The current phase by default.")
    page = _page_field(f"{PAGE_ROWS} teams")
    cases_page = _page_field(f"{PAGE_COLUMNS} cases")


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
        """List the cases, and each case's outcome for every entry on the board."""
        query = GridQuerySerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        phase = chosen_phase(self.competition, query.validated_data.pop("phase", None))
        return Response(GridSerializer(grid(self.viewer, phase, **query.validated_data)).data)
