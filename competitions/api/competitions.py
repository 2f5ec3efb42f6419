"""Competitions, and a team's own standing in one."""

from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from competitions.api import errors
from competitions.api.base import ERRORS, CompetitionView
from competitions.api.serializers import CompetitionSerializer, TeamSerializer
from competitions.models import Competition
from competitions.services import submissions


@extend_schema(responses={200: CompetitionSerializer(many=True), **ERRORS})
class CompetitionList(ListAPIView[Competition]):
    """Every competition on this server."""

    queryset = Competition.objects.prefetch_related("problems", "phases")
    serializer_class = CompetitionSerializer


class CompetitionDetail(CompetitionView):
    @extend_schema(responses={200: CompetitionSerializer, **ERRORS})
    def get(self, request: Request, slug: str) -> Response:
        """A competition's rules, settings and phases."""
        return Response(CompetitionSerializer(self.competition).data)


class OwnTeam(CompetitionView):
    @extend_schema(responses={200: TeamSerializer, **ERRORS})
    def get(self, request: Request, slug: str) -> Response:
        """Your team, and whether it may submit now."""
        team, now = self.team(), timezone.now()
        refusal = submissions.obstacle(team, self.competition.current_phase(now), now)
        cause = refusal and errors.body(refusal.code, str(refusal), refusal.retry_after)["error"]
        return Response(TeamSerializer({"name": team.name, "can_submit": not cause, "obstacle": cause}).data)
