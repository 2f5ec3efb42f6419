"""The API routes for the calendar, attempts, the declared model and tool calls."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from pydantic import ValidationError
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from competitions.api import errors
from competitions.api.base import ERRORS, CompetitionView, json_object
from competitions.api.downloads import AnyAccept
from competitions.api.serializers import NumberField, absolute_url
from competitions.models import Team
from competitions.refusal import Refusal
from competitions.submissions.pending_uploads import received_at
from formats.season import visibility
from formats.season.contracts.challenge import tools_of
from formats.season.contracts.kind import Declaration
from formats.season.services import declarations
from formats.season.tools.catalogue import catalogue
from formats.season.tools.dispatch import dispatch
from formats.season.visibility import ShownAttempt, ShownSubRound
from scoring.plugin import explain


class SubRoundSerializer(serializers.Serializer[ShownSubRound]):
    round_id = serializers.CharField()
    phase = serializers.CharField()
    window = serializers.IntegerField()
    wave = serializers.IntegerField()
    problem = serializers.CharField()
    challenge = serializers.CharField()
    opens_at = serializers.DateTimeField()
    gate_closes_at = serializers.DateTimeField()
    deadline_at = serializers.DateTimeField()
    results_at = serializers.DateTimeField()
    cancelled = serializers.BooleanField()
    commitment = serializers.CharField(help_text="The SHA-256 of the seed.")
    seed = serializers.CharField(allow_null=True, help_text="Null until the window has closed.")


class AttemptQuerySerializer(serializers.Serializer[Any]):
    team = serializers.IntegerField(required=False, min_value=1, max_value=2**62, help_text="A team's id.")


class AttemptSerializer(serializers.Serializer[ShownAttempt]):
    id = serializers.IntegerField()
    team = serializers.CharField()
    team_id = serializers.IntegerField()
    model = serializers.CharField(allow_blank=True)
    phase = serializers.CharField()
    round_id = serializers.CharField()
    problem = serializers.CharField()
    practice = serializers.BooleanField()
    status = serializers.CharField(help_text="open, waiting (for its wave to close), scored or error")
    joined_at = serializers.DateTimeField()
    results_at = serializers.DateTimeField()
    details_at = serializers.DateTimeField(allow_null=True, help_text="When its whole replay becomes public.")
    calls_used = serializers.IntegerField()
    score = NumberField()
    metrics = serializers.DictField()
    set_aside = serializers.CharField(allow_blank=True, help_text="Why a ruling keeps it from counting.")
    url = serializers.SerializerMethodField()
    page_url = serializers.SerializerMethodField()
    replay = serializers.DictField(allow_null=True, help_text="As much as you may see. Null in lists.")

    def get_url(self, attempt: ShownAttempt) -> str:
        return absolute_url(self, reverse("podium-api:attempt", args=[attempt.competition, attempt.id]))

    def get_page_url(self, attempt: ShownAttempt) -> str:
        return absolute_url(self, reverse("podium:attempt", args=[attempt.competition, attempt.id]))


class DeclarationSerializer(serializers.Serializer[Any]):
    model = serializers.CharField(allow_blank=True, required=False)
    version = serializers.CharField(allow_blank=True, required=False)
    multi_model = serializers.BooleanField(required=False, help_text="A router, an auto mode or an ensemble.")
    division = serializers.CharField(read_only=True, allow_null=True)
    locked = serializers.BooleanField(read_only=True)


class Schedule(CompetitionView):
    pagination_class = None

    def shown(self) -> list[ShownSubRound]:
        now = timezone.now()
        return [visibility.show_sub_round(each, now) for each in visibility.sub_rounds(self.competition)]

    @extend_schema(operation_id="schedule_list", responses={200: SubRoundSerializer(many=True), **ERRORS})
    def get(self, request: Request, slug: str) -> HttpResponse:
        """List every sub-round, with the commitment to its seed."""
        return Response(SubRoundSerializer(self.shown(), many=True).data)  # type: ignore[arg-type]


class ScheduleFile(Schedule):
    content_negotiation_class = AnyAccept

    @extend_schema(operation_id="schedule_ics", responses={(200, "text/calendar"): str, **ERRORS})
    def get(self, request: Request, slug: str) -> HttpResponse:
        """Download the schedule as an iCalendar file."""
        address = request.build_absolute_uri(reverse("podium:schedule", args=[slug]))
        content = _calendar_file(self.competition.title, address, self.shown(), timezone.now())
        return HttpResponse(content, content_type="text/calendar; charset=utf-8")


class AttemptList(CompetitionView):
    serializer_class = AttemptSerializer

    @extend_schema(
        operation_id="attempts_list",
        parameters=[AttemptQuerySerializer],
        responses={200: AttemptSerializer(many=True), **ERRORS},
    )
    def get(self, request: Request, slug: str) -> Response:
        """List the scored attempts and all of your bot's attempts, newest first."""
        query = AttemptQuerySerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        visible = visibility.attempts(self.viewer, self.competition).filter(**query.validated_data)
        shown = visibility.show_attempts(self.viewer, self.paginate_queryset(visible) or [])
        return self.get_paginated_response(self.get_serializer(shown, many=True).data)


class AttemptDetail(CompetitionView):
    @extend_schema(operation_id="attempts_retrieve", responses={200: AttemptSerializer, **ERRORS})
    def get(self, request: Request, slug: str, id: int) -> Response:
        """Return an attempt with its replay."""
        attempt = get_object_or_404(visibility.attempts(self.viewer, self.competition), pk=id)
        [shown] = visibility.show_attempts(self.viewer, [attempt], with_replays=True)
        return Response(AttemptSerializer(shown, context={"request": request}).data)


class Model(CompetitionView):
    def team(self) -> Team:
        if not tools_of(self.competition.plugins.challenges):
            raise Http404
        return super().team()

    @extend_schema(operation_id="model_retrieve", responses={200: DeclarationSerializer, **ERRORS})
    def get(self, request: Request, slug: str) -> Response:
        """Return the model that you have declared for your bot."""
        declared = declarations.declared(team := self.team())
        division = declared.division and declared.division.key
        is_locked = bool(declarations.change_refusal(team))
        return Response({**declared.model_dump(), "division": division, "locked": is_locked})

    @extend_schema(
        operation_id="model_update",
        request={"application/json": DeclarationSerializer},
        responses={200: DeclarationSerializer, **ERRORS},
    )
    def put(self, request: Request, slug: str) -> Response:
        """Declare your bot's model. It cannot be changed while a window is open."""
        team = self.team()
        try:
            declarations.declare(team, Declaration.model_validate(json_object(request)))
        except ValidationError as error:
            raise Refusal("invalid", explain(error)[:600]) from None
        return self.get(request, slug)


class LatestAttemptSerializer(serializers.Serializer[Any]):
    attempt = serializers.IntegerField()
    team = serializers.CharField()
    team_id = serializers.IntegerField()
    problem = serializers.CharField()
    score = NumberField()


class ToolSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    description = serializers.CharField()
    input_schema = serializers.DictField(help_text="Its arguments, as JSON Schema.")


class ToolList(CompetitionView):
    token_purpose = "play"
    pagination_class = None

    @extend_schema(operation_id="tools_list", responses={200: ToolSerializer(many=True), **ERRORS})
    def get(self, request: Request, slug: str) -> Response:
        """List the tools that a remote agent can call. They are the same as at /mcp."""
        return Response(catalogue(self.competition))


class ToolCall(CompetitionView):
    token_purpose = "play"

    @extend_schema(
        operation_id="tools_call",
        request={"application/json": OpenApiTypes.OBJECT},
        responses={200: OpenApiTypes.OBJECT, **ERRORS},
    )
    def post(self, request: Request, slug: str, name: str) -> Response:
        """Call a tool, with its arguments as a JSON object."""
        result = dispatch(self.team(), name, json_object(request), received_at(request._request))
        if "error" not in result:
            return Response(result)
        code, message = result["code"], result["error"]
        status = errors.status_of(code)
        response = errors.response(status, code, message, result.get("retry_after"))
        response.data["error"] |= {key: value for key, value in result.items() if key != "error"}
        return response


def _calendar_file(title: str, address: str, sub_rounds: Iterable[ShownSubRound], now: datetime) -> bytes:
    """Return the sub-rounds as an iCalendar file. `address`, the schedule's page, makes the UIDs unique."""
    from icalendar import Calendar, Event, vText  # slow to import, and seldom needed

    calendar = Calendar()
    for name, text in {"prodid": "-//Podium//Schedule//EN", "version": "2.0", "x-wr-calname": title}.items():
        calendar.add(name, vText(text))
    for each in sub_rounds:
        minutes = (each.gate_closes_at - each.opens_at).total_seconds() / 60
        event = Event()
        properties = {
            "uid": f"{address}#{each.round_id}",
            "dtstamp": now,
            "dtstart": each.opens_at,
            "dtend": each.deadline_at,
            "summary": f"{title}: {each.problem} (window {each.window}, wave {each.wave})",
            "description": f"Join {each.round_id} in its first {minutes:g} minutes.",
            "status": "CANCELLED" if each.cancelled else "CONFIRMED",
            "url": address,
        }
        for name, value in properties.items():
            event.add(name, value)
        calendar.add_component(event)
    return bytes(calendar.to_ical())
