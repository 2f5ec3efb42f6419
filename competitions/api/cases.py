"""The routes of a competition that is played on cases."""

from http import HTTPStatus
from typing import Any

from django.http import Http404
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from challenges.requests import Grade
from competitions import disclosure
from competitions.api.base import ERRORS, CompetitionView
from competitions.api.serializers import ArtifactSerializer, OutputSerializer
from competitions.api.submissions import SubmissionView
from competitions.api.tools import json_object
from competitions.services import finals, provider_keys

OUTCOMES = f"{', '.join(Grade)}, infrastructure_error, cancelled, queued or running."


class CaseSerializer(serializers.Serializer[Any]):
    label = serializers.CharField(help_text="Such as D1 or V3.")  # type: ignore[assignment]
    split = serializers.CharField(help_text="development or validation")
    name = serializers.CharField(allow_null=True, help_text="Null for a hidden case.")


class CaseRunSerializer(OutputSerializer):
    case = CaseSerializer()
    outcome = serializers.CharField(help_text=OUTCOMES)
    voided = serializers.BooleanField(help_text="An organizer voided it, so it counts as not succeeded.")
    verdict = serializers.CharField(
        allow_blank=True, help_text="This and the rest are empty for a hidden case."
    )
    metrics = serializers.DictField(child=serializers.JSONField(), allow_null=True)
    artifacts = ArtifactSerializer(many=True)


class FinalEntrySerializer(serializers.Serializer[Any]):
    submission = serializers.IntegerField(
        allow_null=True, min_value=1, max_value=2**31 - 1, help_text="Send null to go back to your best."
    )
    picked = serializers.BooleanField(read_only=True, help_text="If not, it is your best.")
    locked = serializers.BooleanField(read_only=True, help_text="The final has started.")


class ProviderKeySerializer(serializers.Serializer[Any]):
    key = serializers.RegexField(
        r"^[!-~]{12,500}\Z",
        write_only=True,
        error_messages={"invalid": "A key has 12 to 500 plain characters."},
    )
    allowed = serializers.BooleanField(read_only=True)
    stored = serializers.BooleanField(read_only=True)


class CasesView(CompetitionView):
    def initial(self, request: Request, *arguments: Any, **options: Any) -> None:
        super().initial(request, *arguments, **options)
        if not self.competition.format.case_challenge:
            raise Http404


class CaseRunList(CasesView, SubmissionView):
    serializer_class = CaseRunSerializer

    @extend_schema(operation_id="submissions_cases", responses={200: CaseRunSerializer(many=True), **ERRORS})
    def get(self, request: Request, slug: str, id: int) -> Response:
        """The outcome of each of a submission's cases. A development case comes with its diff and logs."""
        submission = self.submission()
        page = self.paginate_queryset(disclosure.case_runs(self.viewer, [submission])) or []
        shown = disclosure.show_case_runs(self.viewer, submission, page)
        return self.get_paginated_response(self.get_serializer(shown, many=True).data)


class FinalEntry(CompetitionView):
    @extend_schema(operation_id="final_entry_retrieve", responses={200: FinalEntrySerializer, **ERRORS})
    def get(self, request: Request, slug: str) -> Response:
        """The submission that will stand for your team in the final."""
        choice = finals.choice(self.competition.current_phase(timezone.now()), self.team())
        return Response(FinalEntrySerializer(choice).data)

    @extend_schema(
        operation_id="final_entry_update",
        request={"application/json": FinalEntrySerializer},
        responses={200: FinalEntrySerializer, **ERRORS},
    )
    def put(self, request: Request, slug: str) -> Response:
        """Pick it. You can change your mind until the final starts."""
        team, sent = self.team(), FinalEntrySerializer(data=json_object(request))
        sent.is_valid(raise_exception=True)
        finals.pick(self.competition.current_phase(timezone.now()), team, sent.validated_data["submission"])
        return self.get(request, slug)


class OwnProviderKey(CasesView):
    @extend_schema(operation_id="provider_key_retrieve", responses={200: ProviderKeySerializer, **ERRORS})
    def get(self, request: Request, slug: str) -> Response:
        """Whether the broker uses a key of your team's own. It can never be read back."""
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
        """Have it forgotten."""
        provider_keys.forget(self.team())
        return Response(status=HTTPStatus.NO_CONTENT)
