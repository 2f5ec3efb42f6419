"""The page on which a team lets an MCP client play for it."""

from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

from django.core import signing
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods

from competitions import audit
from competitions.models import Ledger, Team
from competitions.refusal import Refusal
from competitions.teams import sessions, tokens
from formats.season.contracts.challenge import tools_of
from formats.season.oauth import grants
from podium.web.pages.sign_in import count_wrong_token

REQUEST_SECONDS = 1800
STORED = ("code_challenge", "redirect_uri", "redirect_uri_provided_explicitly")


@require_http_methods(["GET", "HEAD", "POST"])
def consent(request: HttpRequest) -> HttpResponse:
    try:
        key, asked = signing.loads(
            request.GET.get("request", ""), salt=grants.REQUEST_SALT, max_age=REQUEST_SECONDS
        )
    except signing.BadSignature:
        key = ""
    if (client := grants.client_with(key)) is None:
        raise PermissionDenied("This request is too old, or incomplete. Connect again from your app.")
    if "deny" in request.POST:
        return _back_to_client(asked, error="access_denied")
    teams, refusal = _own_teams(request), ""
    if request.method == "POST":
        team = _chosen_team(request)
        try:
            if not (team and _has_tools(team)):
                if throttled := count_wrong_token(request):
                    return throttled
                raise Refusal("invalid", "That is not the token of a bot that plays here.")
            with transaction.atomic():
                Ledger.lock(team.competition_id)
                if _chosen_team(request) != team:
                    raise PermissionDenied  # its token was replaced a moment ago
                code = grants.grant(
                    team, client, {name: asked[name] for name in STORED} | {"scopes": asked["scopes"] or []}
                )
            audit.note(team.competition_id, f"The team {team}", f"Let the app {client} play for {team}.")
            return _back_to_client(asked, code=code)
        except Refusal as refused:
            refusal = str(refused)
    target = urlsplit(asked["redirect_uri"])
    place = (
        target.hostname
        if target.scheme in ("http", "https")
        else f"the app that opens {target.scheme}: links"
    )
    context = {"client": client, "teams": teams, "refusal": refusal, "place": place}
    return render(
        request, "season/consent.html", context, status=HTTPStatus.FORBIDDEN if refusal else HTTPStatus.OK
    )


def _chosen_team(request: HttpRequest) -> Team | None:
    own = next((each for each in _own_teams(request) if str(each.pk) == request.POST.get("team")), None)
    return own or tokens.team_with(tokens.token_digest(request.POST.get("token", "")), "manage")


def _own_teams(request: HttpRequest) -> list[Team]:
    joined = Team.objects.filter(
        members__user=request.user.pk or 0, is_pending=False, competition__is_draft=False
    )
    return [each for each in dict.fromkeys([*sessions.token_teams(request), *joined]) if _has_tools(each)]


def _has_tools(team: Team) -> bool:
    return not team.competition.stoppage and bool(tools_of(team.competition.plugins.challenges))


def _back_to_client(asked: dict[str, Any], **answer: str) -> HttpResponse:
    from mcp.server.auth.provider import construct_redirect_uri  # slow to import

    # Django's own redirect refuses an app's scheme.
    address = construct_redirect_uri(asked["redirect_uri"], state=asked["state"], **answer)
    return HttpResponse(status=HTTPStatus.SEE_OTHER, headers={"Location": address})
