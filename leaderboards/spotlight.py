"""Replays for pages, and the one that the projector plays."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.urls import reverse

from challenges.requests import REPLAY
from competitions import disclosure
from competitions.disclosure import VISITOR, ShownArtifact, ShownMatch, ShownSubmission
from competitions.models import Competition
from competitions.plugins import CHALLENGES

Replay = dict[str, Any]  # as replays.js takes it


def of_submission(shown: ShownSubmission, title: str = "") -> Replay | None:
    title = title or f"No. {shown.number}, by {shown.team}"
    found = (_among(run.artifacts, run.challenge, title, run.names) for run in reversed(shown.runs))
    return next(filter(None, found), None)


def of_match(shown: ShownMatch) -> Replay | None:
    return _among(
        shown.artifacts, shown.challenge, f"Match {shown.number}", [seat.team for seat in shown.seats]
    )


def for_the_room(competition: Competition, board: Mapping[str, Any]) -> Replay | None:
    """That of the latest match, or else of the record."""
    for each in board["matches"][:1]:
        played = disclosure.matches(VISITOR, competition).filter(match=each["match"])
        return next(map(of_match, disclosure.show_matches(VISITOR, competition, list(played))), None)
    for each in board["records"]["steps"][-1:] if board["records"] else ():
        entered = disclosure.submissions(VISITOR, competition).filter(number=each["submission"])
        for shown in disclosure.show(VISITOR, list(entered)):
            return of_submission(shown, f"The record, by {shown.team}")
    return None


def _among(
    artifacts: Iterable[ShownArtifact], challenge: str, title: str, names: Sequence[str]
) -> Replay | None:
    replays = [artifact for artifact in artifacts if artifact.name.startswith(REPLAY)]
    if not (replays and CHALLENGES.load(challenge).viewer):
        return None
    viewer = reverse("podium:viewer", args=[challenge])
    return {"title": title, "path": replays[-1].path, "viewers": [viewer], "names": names}
