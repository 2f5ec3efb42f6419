"""Who may see what, and from when. Pages, the API, sockets and downloads all ask here.

Seeds are in none of these values, so no route can show one by accident.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q, QuerySet, prefetch_related_objects
from django.urls import reverse

from challenges.requests import Audience
from competitions.boards import keeper
from competitions.models import Artifact, Competition, Result, Run, Seat, Submission, Team
from competitions.schedules.contract import Purpose
from scoring.board import Cell
from scoring.ledger import Action
from scoring.values import Metrics, Status

PARKED: dict[str, str] = {
    Run.State.BROKEN: "The platform or the challenge failed, not the entry. It costs the team nothing.",
    Run.State.HELD: "The model gave no verdict, so an organizer will decide. It costs the team nothing.",
}


@dataclass(frozen=True)
class Viewer:
    team: Team | None = None
    is_organizer: bool = False

    def is_in(self, audience: Audience, submission: Submission) -> bool:
        """Whether the viewer may see something of the submission. It is public only once it is scored."""
        if audience is Audience.NOBODY:
            return False
        if self.is_organizer:
            return True
        if audience is Audience.PUBLIC and submission.status == Submission.Status.SUCCEEDED:
            return True
        return (
            audience is not Audience.ORGANIZER
            and self.team is not None
            and self.team.pk == submission.team_id
        )


VISITOR = Viewer()


@dataclass(frozen=True, kw_only=True)
class ShownArtifact:
    id: int
    name: str
    size: int
    digest: str
    path: str  # where to download it


@dataclass(frozen=True, kw_only=True)
class ShownRun:
    problem: str
    challenge: str
    purpose: str
    status: str
    verdict: str
    metrics: Metrics
    log: str | None
    cpu_seconds: float | None
    peak_memory_mb: float | None
    artifacts: Sequence[ShownArtifact]


@dataclass(frozen=True, kw_only=True)
class ShownSubmission:
    competition: str
    number: int
    team: str
    phase: str
    digest: str
    size: int
    submitted_at: datetime
    finished_at: datetime | None
    status: str
    verdict: str
    score: float | None
    board: Mapping[str, Cell]
    set_aside: str
    has_source: bool
    runs: Sequence[ShownRun]

    @property
    def points(self) -> Cell:
        return self.board.get("points")


def submissions(viewer: Viewer, competition: Competition) -> QuerySet[Submission]:
    """The submissions whose existence the viewer may know of."""
    everything = competition.submissions.select_related("team", "phase")
    if viewer.is_organizer:
        return everything
    published = Q(status=Submission.Status.SUCCEEDED)
    return everything.filter(published | Q(team=viewer.team) if viewer.team else published)


def may_read_source(viewer: Viewer, submission: Submission) -> bool:
    return viewer.is_in(Audience(submission.phase.source_audience), submission)


def show(viewer: Viewer, listed: Sequence[Submission]) -> list[ShownSubmission]:
    """What the viewer may see of each of these, which come from `submissions`."""
    prefetch_related_objects(
        listed, "seats__run__problem", "seats__run__artifacts", "seats__run__result__rulings", "team__rulings"
    )
    cells = keeper().cells(listed)
    return [_submission(viewer, submission, cells.get(submission.pk, {})) for submission in listed]


def _submission(viewer: Viewer, submission: Submission, cells: Mapping[str, Cell]) -> ShownSubmission:
    runs = [_run(viewer, submission, seat) for seat in submission.seats.all()]
    scores = [seat.score for seat in submission.seats.all() if seat.run.purpose == Purpose.SCORE]
    return ShownSubmission(
        competition=submission.competition.slug,
        number=submission.number,
        team=submission.team.name,
        phase=submission.phase.slug,
        digest=submission.digest,
        size=submission.size,
        submitted_at=submission.submitted_at,
        finished_at=submission.finished_at,
        status=submission.status,
        verdict=next((run.verdict for run in runs if run.verdict), ""),
        score=scores[0] if len(scores) == 1 else None,
        board=cells,
        set_aside=_set_aside(submission),
        has_source=may_read_source(viewer, submission),
        runs=runs,
    )


def _artifact(submission: Submission, artifact: Artifact) -> ShownArtifact:
    path = reverse("podium-api:artifact", args=[submission.competition.slug, submission.number, artifact.pk])
    return ShownArtifact(
        id=artifact.pk, name=artifact.name, size=artifact.size, digest=artifact.digest, path=path
    )


def _set_aside(submission: Submission) -> str:
    def in_force(subject: Team | Result) -> str | None:
        return next((ruling.action for ruling in reversed(list(subject.rulings.all()))), None)

    if in_force(submission.team) == Action.DISQUALIFY:
        return "Its team is disqualified, so it does not count."
    results = (seat.run.result for seat in submission.seats.all() if hasattr(seat.run, "result"))
    return (
        "An organizer voided its result, so it does not count."
        if Action.VOID in map(in_force, results)
        else ""
    )


def _run(viewer: Viewer, submission: Submission, seat: Seat) -> ShownRun:
    run = seat.run
    # An entry can print, or raise, whatever it saw of a hidden seed.
    on_hidden_seeds = run.purpose == Purpose.SCORE
    reads_output = viewer.is_in(Audience.ORGANIZER if on_hidden_seeds else Audience.OWNER, submission)
    # Failing on purpose must not buy a private look at a hidden seed's replay.
    is_released = not on_hidden_seeds or run.status == Status.SUCCEEDED or viewer.is_organizer
    verdict = f"{run.verdict} {run.detail if reads_output else ''}".strip()
    return ShownRun(
        problem=run.problem.slug,
        challenge=run.problem.challenge,
        purpose=run.purpose,
        status=Submission.Status.ERROR if run.state == Run.State.BROKEN else run.status or run.state,
        verdict=PARKED.get(run.state, verdict),
        metrics=seat.metrics,
        log=seat.log if reads_output else None,
        cpu_seconds=seat.cpu_seconds if reads_output else None,
        peak_memory_mb=seat.peak_memory_mb if reads_output else None,
        artifacts=[
            _artifact(submission, artifact)
            for artifact in run.artifacts.all()
            if is_released and viewer.is_in(Audience(artifact.audience), submission)
        ],
    )
