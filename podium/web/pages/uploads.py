"""The upload form and submission history on a team's own page."""

from datetime import timedelta
from typing import Any

from django.http import HttpRequest
from django.utils import timezone

from challenges.contracts.submission_kind import Entry
from competitions import disclosure
from competitions.api.serializers import UploadSerializer
from competitions.api.submissions import UploadThrottle
from competitions.models import Submission, Team
from competitions.refusal import Refusal
from competitions.submissions import intake, pending_uploads, upload_limits
from leaderboards.places import official_place
from podium.web.visit import Visit

HISTORY_ROWS = 20


def of_team(visit: Visit, team: Team) -> dict[str, Any]:
    now, own = timezone.now(), disclosure.submissions(visit.viewer, visit.competition).filter(team=team)
    obstacle = intake.obstacle(team, visit.phase, now)
    is_timed = obstacle and obstacle.code != "in_flight"
    seconds = obstacle.retry_after if obstacle and is_timed else None
    history = disclosure.show(visit.viewer, list(own[:HISTORY_ROWS]))
    return {
        "obstacle": obstacle,
        "opens_at": seconds and (now + timedelta(seconds=seconds)).replace(microsecond=0),
        "history": history,
        "is_waiting": any(each.status in Submission.UNFINISHED for each in history),
        "has_more": len(history) == HISTORY_ROWS,
        "standing": official_place(visit.phase, team),
        "max_bytes": upload_limits.max_entry_bytes(visit.competition),
    }


def accept(request: HttpRequest, team: Team) -> None:
    """Submit an uploaded file, with the same checks as the API. Raises Refusal."""
    if not UploadThrottle().allows(team):
        raise Refusal("throttled", "Your team has sent too many files, so wait a minute.")
    fields = {"file": request.FILES.get("file"), "based_on": request.POST.get("based_on", "")}
    form = UploadSerializer(data=fields)
    if not form.is_valid():
        raise Refusal("invalid", str(form.errors.get("based_on", ["Choose a file first."])[0]))
    file, key = form.validated_data["file"], request.POST.get("key", "")
    key = key[:255] if key.isprintable() else ""
    entry, received_at = Entry(file.name, file.read()), pending_uploads.received_at(request)
    intake.submit(team, entry, key, form.validated_data["based_on"], received_at)
