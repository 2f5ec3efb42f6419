"""Finds the replays that pages and the projector play."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.urls import reverse

from challenges.contracts.requests import REPLAY
from competitions import disclosure, extensions
from competitions.disclosure import VISITOR, ShownArtifact, ShownSubmission
from competitions.models import Competition
from competitions.plugins.registry import CHALLENGES

Replay = dict[str, Any]  # in the shape that replays.js expects


def of_submission(shown: ShownSubmission, title: str = "") -> Replay | None:
    title = title or f"No. {shown.number}, by {shown.team}"
    found = (find_replay(run.artifacts, run.challenge, title, run.names) for run in reversed(shown.runs))
    return next(filter(None, found), None)


def projector_replay(competition: Competition, board: Mapping[str, Any]) -> Replay | None:
    """Return the replay that the projector plays: an extension's, or else the record's."""
    for extension in extensions.of(competition):
        if replay := extension.featured_replay(competition, board):
            return replay
    for each in board["records"]["steps"][-1:] if board["records"] else ():
        entered = disclosure.submissions(VISITOR, competition).filter(number=each["submission"])
        for shown in disclosure.show(VISITOR, list(entered)):
            return of_submission(shown, f"The record, by {shown.team}")
    return None


def find_replay(
    artifacts: Iterable[ShownArtifact], challenge: str, title: str, names: Sequence[str]
) -> Replay | None:
    replays = [artifact for artifact in artifacts if artifact.name.startswith(REPLAY)]
    if not (replays and CHALLENGES.load(challenge).viewer):
        return None
    viewer = reverse("podium:viewer", args=[challenge])
    return {"title": title, "path": replays[-1].path, "viewers": [viewer], "names": names}
