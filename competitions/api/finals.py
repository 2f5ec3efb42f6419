"""The API view for a team's entry in the final."""

from typing import Any

from django.utils import timezone
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from competitions.api.base import ERRORS, CompetitionView, json_object
from competitions.phases import finals
from competitions.submissions import intake

PROBLEM = OpenApiParameter("problem", description="Needed if entries name one of several problems.")


class FinalEntrySerializer(serializers.Serializer[Any]):
    submission = serializers.IntegerField(
        required=False,
        allow_null=True,
        min_value=1,
        max_value=2**31 - 1,
        help_text="Send null to go back to your best.",
    )
    submissions = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**31 - 1),
        required=False,
        max_length=100,
        help_text="Send this in place of `submission` to pick several. Your best fill any places left.",
    )
    limit = serializers.IntegerField(read_only=True, help_text="How many entries a team has in the final.")
    picked = serializers.BooleanField(read_only=True, help_text="If false, your best entry is used.")
    locked = serializers.BooleanField(read_only=True, help_text="The final has started.")


class FinalEntry(CompetitionView):
    @extend_schema(
        operation_id="final_entry_retrieve",
        parameters=[PROBLEM],
        responses={200: FinalEntrySerializer, **ERRORS},
    )
    def get(self, request: Request, slug: str) -> Response:
        """The submissions that will stand for your team in the final."""
        choice = finals.choice(self.competition.current_phase(timezone.now()), self.team(), self._problem())
        return Response(FinalEntrySerializer(choice).data)

    @extend_schema(
        operation_id="final_entry_update",
        parameters=[PROBLEM],
        request={"application/json": FinalEntrySerializer},
        responses={200: FinalEntrySerializer, **ERRORS},
    )
    def put(self, request: Request, slug: str) -> Response:
        """Pick your team's submissions for the final. You can change them until the final starts."""
        team, body = self.team(), FinalEntrySerializer(data=json_object(request))
        body.is_valid(raise_exception=True)
        phase = self.competition.current_phase(timezone.now())
        sent = body.validated_data
        if not sent:
            raise serializers.ValidationError({"submission": "This field is required."})
        numbers = sent.get("submissions", list(filter(None, [sent.get("submission")])))
        finals.pick(phase, team, numbers, self._problem())
        return self.get(request, slug)

    def _problem(self) -> str:
        return intake.problem_of(self.competition, "", self.request.query_params.get("problem", ""))
