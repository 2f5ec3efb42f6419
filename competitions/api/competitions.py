"""API views for competitions, a team's own status, and a competition's downloads."""

from django.db.models import QuerySet
from django.http import FileResponse, Http404
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import NotAuthenticated
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from competitions import audit, disclosure
from competitions.api import errors
from competitions.api.base import ERRORS, SEND_TOKEN, CompetitionView
from competitions.api.downloads import DOWNLOAD, AnyAccept, attachment, download
from competitions.api.serializers import CompetitionSerializer, TeamSerializer, TokenSerializer
from competitions.models import Competition, Team
from competitions.submissions import intake, starter_kit
from competitions.teams import sessions, tokens


@extend_schema(responses={200: CompetitionSerializer(many=True), **ERRORS})
class CompetitionList(ListAPIView[Competition]):
    """The competitions that you may see."""

    queryset = Competition.objects.none()  # for the schema
    serializer_class = CompetitionSerializer

    def get_queryset(self) -> QuerySet[Competition]:
        team = self.request.auth if isinstance(self.request.auth, Team) else None
        visible = sessions.open_to(self.request._request, team)
        return visible.prefetch_related("problems__datasets", "phases", "policy_versions")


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
        phase = self.competition.current_phase(now)
        refusal = intake.obstacle(team, phase, now)
        cause = refusal and errors.body(refusal.code, str(refusal), refusal.retry_after)["error"]
        data: dict[str, object] = {"id": team.pk, "name": team.name, "extra_entries": team.extra_entries}
        data["competition"] = self.competition.slug
        data["active_submission"] = disclosure.active_entry(self.viewer, phase, team)
        return Response(TeamSerializer({**data, "can_submit": not cause, "obstacle": cause}).data)


class TeamOfToken(OwnTeam):
    @extend_schema(operation_id="team_of_token", responses={200: TeamSerializer, **ERRORS})
    def get(self, request: Request, slug: str = "") -> Response:
        """Get your team, as from a competition's `team/`, for a client that has only a token."""
        if not isinstance(request.auth, Team):
            raise NotAuthenticated(SEND_TOKEN)
        self.kwargs["slug"] = request.auth.competition.slug
        return super().get(request, slug)


class NewToken(CompetitionView):
    token_purpose = "manage"

    @extend_schema(operation_id="team_token_create", request=None, responses={200: TokenSerializer, **ERRORS})
    def post(self, request: Request, slug: str) -> Response:
        """Get a new token. Your team's other tokens and its invitation link stop working at once."""
        token = tokens.replace_own_tokens(team := self.team())
        audit.note(team.competition_id, f"The team {team}", f"Replaced the tokens of {team}.")
        return Response({"token": token})


class KitDownload(CompetitionView):
    content_negotiation_class = AnyAccept

    @extend_schema(operation_id="kit_retrieve", responses=DOWNLOAD)
    def get(self, request: Request, slug: str) -> FileResponse:
        """The starter kit, as a zip."""
        phase, server = self.competition.current_phase(timezone.now()), request.build_absolute_uri("/")
        return download(starter_kit.packed(phase, server.rstrip("/")), f"{slug}-kit.zip")


class ArchiveDownload(CompetitionView):
    content_negotiation_class = AnyAccept

    @extend_schema(operation_id="archive_retrieve", responses=DOWNLOAD)
    def get(self, request: Request, slug: str) -> FileResponse:
        """The public archive, once the organizer has made it. `podium verify` checks it."""
        if not self.competition.archive:
            raise Http404
        return attachment(self.competition.archive, f"{slug}-archive.zip")
