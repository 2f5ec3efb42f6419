"""The base class and helpers for API views that belong to a competition."""

from functools import cached_property
from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiResponse
from pydantic_core import from_json
from rest_framework.exceptions import NotAuthenticated, PermissionDenied
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request

from competitions.api.errors import ErrorSerializer
from competitions.disclosure import Viewer
from competitions.models import Competition, Team
from competitions.refusal import Refusal
from competitions.submissions.intake import NOT_OPENED
from competitions.teams.sessions import viewer_of

MAX_BODY_BYTES = 1 << 20
SEND_TOKEN = "Send your team's token as 'Authorization: Bearer TOKEN'."
ERRORS = {"4XX": OpenApiResponse(ErrorSerializer, "The request was refused. The message says what to do.")}


class CompetitionView(GenericAPIView[Any]):
    queryset = Competition.objects.all()
    token_purpose = "submit"  # or "play" to take any token, or "manage" to take no limited one

    @cached_property
    def _requested(self) -> Competition:
        return get_object_or_404(Competition, slug=self.kwargs["slug"])

    @cached_property
    def competition(self) -> Competition:
        """Return the competition. If the viewer may not see it, raise Http404, or Refusal for its team."""
        if not self.viewer.may_visit(self._requested):
            raise Refusal("not_open", NOT_OPENED) if self.viewer.team else Http404
        return self._requested

    @cached_property
    def viewer(self) -> Viewer:
        """Identify the reader by the token, or else by the session cookie, so that links on pages work."""
        if isinstance(team := self.request.auth, Team):
            return Viewer.with_token_of(team, self._requested)
        return viewer_of(self.request._request, self._requested)

    def team(self) -> Team:
        """Return the team whose token came with the request. A cookie never acts for a team."""
        competition, team = self.competition, self.request.auth
        if not isinstance(team, Team):
            raise NotAuthenticated(SEND_TOKEN)
        if team.competition_id != competition.pk:
            raise PermissionDenied(f"This token is for {team.competition.slug!r}.", "wrong_competition")
        team.competition = competition  # so that it and its plugins are read once
        return team


def json_object(request: Request) -> dict[str, Any]:
    """Parse the body as a JSON object, whatever its content type. An empty body gives an empty object."""
    body = request.stream.read(MAX_BODY_BYTES + 1) if request.stream else b""
    if len(body) > MAX_BODY_BYTES:
        raise Refusal("too_large", "The request is over 1 MiB.")
    try:
        parsed = from_json(body.removeprefix(b"\xef\xbb\xbf").strip() or b"{}")
    except ValueError as error:
        raise Refusal("parse_error", f"Send one JSON object. This cannot be read as one: {error}.") from None
    if not isinstance(parsed, dict):
        raise Refusal("parse_error", 'Send one JSON object, such as {"name": "value"}.')
    return parsed
