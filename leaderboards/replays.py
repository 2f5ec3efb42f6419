"""Finds the replays that pages and the projector play."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.urls import reverse

from challenges.contracts.requests import REPLAY
from competitions import disclosure, extensions
from competitions.disclosure import VISITOR, ShownArtifact, ShownRun, ShownSubmission
from competitions.models import Competition
from competitions.plugins.registry import CHALLENGES
from competitions.schedules.contract import Purpose
from competitions.wording import listed

Replay = dict[str, Any]  # in the shape that replays.js expects


def of_submission(competition: Competition, shown: ShownSubmission, title: str = "") -> Replay | None:
    title = title or f"No. {shown.number}, by {shown.team}"
    for run in reversed(shown.runs):
        if replay := find_replay(run.artifacts, run.challenge, title, run.names):
            return replay | {"note": _note(competition, shown, run)}
    return None


def _note(competition: Competition, shown: ShownSubmission, played: ShownRun) -> str:
    """Say which seed a replay plays, and how the entry's score is made up."""
    scored = [run for run in shown.runs if run.purpose == Purpose.SCORE and run.problem == played.problem]
    sentences = []
    if played.public_seeds:
        sentences.append(
            f"This is the trial on the public seed {listed(played.public_seeds)}, which does not count."
        )
    if len(scored) == 1:
        sentences.append(
            competition.plugins.in_phase(shown.phase)
            .challenges[played.problem]
            .explain_score(scored[0].seed_count)
        )
    elif scored:
        sentences.append(f"The entry was scored in {len(scored)} runs on hidden seeds.")
    return " ".join(sentences)


def projector_replay(competition: Competition, board: Mapping[str, Any]) -> Replay | None:
    """Return the replay that the projector plays: an extension's, or else the record's."""
    for extension in extensions.of(competition):
        if replay := extension.featured_replay(competition, board):
            return replay
    for each in board["records"]["steps"][-1:] if board["records"] else ():
        entered = disclosure.submissions(VISITOR, competition).filter(number=each["submission"])
        for shown in disclosure.show(VISITOR, list(entered)):
            name = "The best so far" if each["points"] == 0 else "The record"
            return of_submission(competition, shown, f"{name}, by {shown.team}")
    return None


def find_replay(
    artifacts: Iterable[ShownArtifact], challenge: str, title: str, names: Sequence[str]
) -> Replay | None:
    replays = [artifact for artifact in artifacts if artifact.name.startswith(REPLAY)]
    if not (replays and CHALLENGES.load(challenge).viewer):
        return None
    viewer = reverse("podium:viewer", args=[challenge])
    return {"title": title, "path": replays[-1].path, "viewers": [viewer], "names": names}
