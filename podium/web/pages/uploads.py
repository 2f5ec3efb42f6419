"""The upload form and submission history on a team's own page."""

from datetime import timedelta
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from challenges.contracts.submission_kind import Entry
from competitions import disclosure
from competitions.api.serializers import UploadSerializer
from competitions.api.submissions import UploadThrottle
from competitions.disclosure import Viewer
from competitions.models import Phase, Team
from competitions.models.submission import DESCRIPTION
from competitions.refusal import Refusal
from competitions.submissions import intake, lineage, pending_uploads, upload_limits
from leaderboards.places import official_place
from podium.web.visit import Visit

HISTORY_ROWS = 20
FINAL_REFUSALS = ("not_open", "disqualified", "is_author", "frozen")  # no form is offered while one applies
REFUSAL_KEY = "podium-refusal-"


def of_team(viewer: Viewer, phase: Phase) -> dict[str, Any]:
    """Return the context of the parts that the team's socket keeps current."""
    team = viewer.team
    assert team
    now, own = timezone.now(), disclosure.submissions(viewer, phase.competition).filter(team=team)
    obstacle = intake.obstacle(team, phase, now)
    is_timed = obstacle and obstacle.code != "in_flight"
    seconds = obstacle.retry_after if obstacle and is_timed else None
    history = disclosure.show(viewer, list(own[:HISTORY_ROWS]))
    return {
        "obstacle": obstacle,
        "opens_at": seconds and (now + timedelta(seconds=seconds)).replace(microsecond=0),
        "is_over": obstacle and obstacle.code in FINAL_REFUSALS and not seconds,
        "left_today": intake.entries_left_today(team, phase, now),
        "history": history,
        "active": disclosure.active_entry(viewer, phase, team),
        "has_more": len(history) == HISTORY_ROWS,
        "standing": official_place(phase, team),
    }


def form_context(visit: Visit, team: Team) -> dict[str, Any]:
    return {
        "max_bytes": upload_limits.max_entry_bytes(visit.competition),
        "chosen_problem": visit.request.GET.get("problem", ""),
        "parent": lineage.chosen_parent(team),
        "not_taken": visit.request.session.pop(f"{REFUSAL_KEY}{team.pk}", None),
    }


def receive(visit: Visit, team: Team) -> HttpResponse:
    """Take the upload form. A refusal redirects too, or reloading the page would send the file again."""
    request = visit.request
    try:
        _submit(request, team)
    except Refusal as refusal:
        obstacle = intake.obstacle(team, visit.phase, timezone.now())
        request.session[f"{REFUSAL_KEY}{team.pk}"] = {
            "message": str(refusal),
            "obstacle": refusal.code if obstacle and obstacle.code == refusal.code else "",
            "based_on": request.POST.get("based_on", "")[:60],
            "problem": request.POST.get("problem", "")[:50],
            "about": {name: request.POST.get(name, "")[:300] for name in DESCRIPTION},
        }
    return redirect(request.path)


def _submit(request: HttpRequest, team: Team) -> None:
    """Submit an uploaded file, with the same checks as the API. Raises Refusal."""
    if not UploadThrottle().allows(team):
        raise Refusal("throttled", "Your team has sent too many files, so wait a minute.")
    typed = {name: request.POST.get(name, "") for name in ("based_on", *DESCRIPTION)}
    form = UploadSerializer(data={"file": request.FILES.get("file"), **typed})
    if not form.is_valid():
        causes = {name: f"{name.capitalize()}: " for name in DESCRIPTION} | {"based_on": ""}
        found = (f"{prefix}{form.errors[name][0]}" for name, prefix in causes.items() if name in form.errors)
        raise Refusal("invalid", next(found, "Choose a file first."))
    file, key = form.validated_data["file"], request.POST.get("key", "")
    key = key[:255] if key.isprintable() else ""
    entry, received_at = Entry(file.name, file.read()), pending_uploads.received_at(request)
    based_on, problem = form.validated_data["based_on"], request.POST.get("problem", "")
    intake.submit(team, entry, key, based_on, received_at, problem, form.description)
