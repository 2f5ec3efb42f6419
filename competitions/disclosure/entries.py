"""What may be seen of submissions, and of the teams that made them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Prefetch, Q, QuerySet, prefetch_related_objects
from django.urls import reverse

from challenges.requests import Audience
from competitions.boards import keeper
from competitions.disclosure.cases import Progress, failure_verdict, progress
from competitions.disclosure.runs import Output, ShownArtifact, artifacts, status_of
from competitions.disclosure.viewer import Viewer
from competitions.models import Competition, Phase, Run, Seat, Submission, Team
from competitions.models.competition import SEEN_BY_OWNER
from competitions.schedules.contract import Purpose
from competitions.services import rounds, verification
from competitions.services.runs import place_in_queue
from scoring.board import Cell
from scoring.plugin import SettingsError
from scoring.values import Metrics, Status

PARKED: dict[str, str] = {
    Run.State.BROKEN: "The platform or the challenge failed, not the entry. It costs the team nothing.",
    Run.State.CANCELLED: "It was cancelled. It costs the team nothing.",
    Run.State.HELD: "The model gave no verdict, so an organizer will decide. It costs the team nothing.",
}
NOT_FINAL = "The platform failed on some cases. The score is not final until an organizer has run them again."


@dataclass(frozen=True, kw_only=True)
class ShownRun:
    problem: str
    challenge: str
    purpose: str
    status: str
    verdict: str
    metrics: Metrics
    strikes: int
    output: Output
    names: Sequence[str]  # of the teams in its seats
    artifacts: Sequence[ShownArtifact]


@dataclass(frozen=True, kw_only=True)
class Mention:
    number: int
    team: str
    team_id: int
    score: float | None
    decimals: int | None  # of the score, on a page
    board: Mapping[str, Cell]
    claim_status: str | None

    @property
    def rounded_score(self) -> float | None:
        return self.score if self.score is None or self.decimals is None else round(self.score, self.decimals)

    @property
    def points(self) -> Cell:
        return self.board.get("points")


@dataclass(frozen=True, kw_only=True)
class ShownSubmission(Mention):
    competition: str
    phase: str
    digest: str
    size: int
    label: str
    baseline: str  # what is frozen of it, if it is the organizer's
    submitted_at: datetime
    finished_at: datetime | None
    status: str
    queue_position: int | None  # for its own team, while it waits for a worker
    verdict: str
    set_aside: str
    outdated: bool  # it was played by another version of the challenge
    hidden: bool  # from the public, until the board is revealed
    has_source: bool
    runs: Sequence[ShownRun]  # without those of its cases
    progress: Progress | None


def submissions(viewer: Viewer, competition: Competition) -> QuerySet[Submission]:
    """The submissions whose existence the viewer may know of."""
    everything = competition.submissions.filter(is_upload=True).select_related("team", "phase")
    if viewer.is_organizer:
        return everything
    visible = Submission.PUBLISHED
    if viewer.team:
        visible |= Q(team=viewer.team) & SEEN_BY_OWNER
    if viewer.is_maintainer:
        visible |= ~Q(subject="")
    return everything.filter(visible)


def active_entry(viewer: Viewer, phase: Phase, team: Team) -> int | None:
    """The team's entry for the next round, as far as the viewer may know."""
    return rounds.active_entry(phase, team, submissions(viewer, phase.competition))


def teams(viewer: Viewer, competition: Competition) -> QuerySet[Team]:
    """The teams whose existence the viewer may know of."""
    if viewer.is_organizer:
        return competition.teams.all()
    published = Q(pk__in=competition.submissions.filter(Submission.PUBLISHED).values("team"))
    return competition.teams.filter(published | Q(pk=viewer.team.pk) if viewer.team else published)


def may_read_source(viewer: Viewer, submission: Submission) -> bool:
    if submission.subject:  # a claim's files become public one by one, when a maintainer shows them
        return viewer.is_maintainer or viewer.is_in(Audience.OWNER, submission)
    return not submission.is_sealed and viewer.is_in(Audience(submission.phase.source_audience), submission)


def show(viewer: Viewer, listed: Sequence[Submission]) -> list[ShownSubmission]:
    """What the viewer may see of each of these, which come from `submissions`."""
    prefetch_related_objects(
        listed,
        Prefetch("runs", Run.objects.filter(Q(case=None) | Q(purpose=Purpose.TRIAL))),
        Prefetch("runs__seats", Seat.objects.select_related("submission__team")),
        *(
            "runs__problem",
            "runs__artifacts",
            "runs__result__rulings",
            "team__rulings",
            "baseline",
            "rulings__submission",
        ),
    )
    cells, through = keeper().cells(listed), progress(listed)
    old = _outdated(listed)
    return [_submission(viewer, each, cells.get(each.pk, {}), through.get(each.pk), old) for each in listed]


def mentions(listed: Sequence[Submission]) -> list[Mention]:
    """Like `show`, at a fraction of its cost, but for a feed. Those that do not count are left out."""
    scored = Run.objects.filter(case=None, purpose=Purpose.SCORE).select_related("result")
    scored = scored.only("submission", "purpose", "result__id", "result__run")
    prefetch_related_objects(
        listed, Prefetch("runs", scored), "runs__seats", "runs__result__rulings", "team__rulings"
    )
    prefetch_related_objects([each for each in listed if each.subject], "rulings__submission")
    cells, through = keeper().cells(listed), progress(listed)
    return [
        _mention(each, cells.get(each.pk, {}), through.get(each.pk))
        for each in listed
        if not verification.set_aside(each) and (not each.has_cases or "score" in cells.get(each.pk, {}))
    ]


def _mention(submission: Submission, cells: Mapping[str, Cell], through: Progress | None) -> Mention:
    scores = [run.seats.all()[0].score for run in submission.runs.all() if run.purpose == Purpose.SCORE]
    scores = [cells.get("score")] if through else scores
    played = submission.competition.format.case_challenge if through else None
    return Mention(
        number=submission.number,
        team=submission.team.name,
        team_id=submission.team_id,
        score=scores[0] if len(scores) == 1 else None,
        decimals=played.metrics[0].decimals if played else None,
        board=cells,
        claim_status=verification.status_of(submission) if submission.subject else None,
    )


def _outdated(listed: Sequence[Submission]) -> set[int]:
    try:
        versions = {name: each.version for name, each in listed[0].competition.format.challenges.items()}
    except (IndexError, SettingsError):  # a verdict can be read while a plugin is broken
        return set()
    scored = Run.objects.filter(submission__in=listed, purpose=Purpose.SCORE, state=Run.State.DONE)
    played = scored.exclude(case__is_withdrawn=True).order_by().distinct()
    rows = played.values_list("submission", "problem__slug", "challenge_version")
    return {submission for submission, problem, version in rows if version != versions[problem]}


def _submission(
    viewer: Viewer,
    submission: Submission,
    cells: Mapping[str, Cell],
    through: Progress | None,
    outdated: set[int],
) -> ShownSubmission:
    runs = [_run(viewer, submission, run) for run in submission.runs.all()]
    verdicts = (run.verdict for run in runs if run.verdict and run.status != Status.SUCCEEDED)
    is_awaited = submission.status in Submission.UNFINISHED and viewer.team == submission.team
    return ShownSubmission(
        **vars(_mention(submission, cells, through)),
        competition=submission.competition.slug,
        phase=submission.phase.slug,
        digest=submission.digest,
        size=submission.size,
        label=submission.label,
        baseline=submission.baseline.summary() if hasattr(submission, "baseline") else "",
        submitted_at=submission.submitted_at,
        finished_at=submission.finished_at,
        status=submission.status,
        queue_position=place_in_queue(submission) if is_awaited else None,
        verdict=next(verdicts, "")
        or (NOT_FINAL if through and through.infrastructure_errors else failure_verdict(submission)),
        set_aside=verification.set_aside(submission),
        outdated=submission.pk in outdated,
        hidden=submission.phase.hides(submission.submitted_at),
        has_source=may_read_source(viewer, submission),
        runs=runs,
        progress=through,
    )


def _run(viewer: Viewer, submission: Submission, run: Run) -> ShownRun:
    seat = run.seats.all()[0]
    output, place = Output.of(viewer, seat), [submission.competition.slug, submission.number]
    return ShownRun(
        problem=run.problem.slug,
        challenge=run.problem.challenge,
        purpose=run.purpose,
        status=status_of(run),
        verdict=PARKED.get(run.state, output.verdict(run) or output.verdict(seat)),
        metrics=seat.metrics,
        strikes=seat.strikes,
        output=output,
        names=[each.submission.team.name for each in run.seats.all()],
        artifacts=artifacts(viewer, run, lambda pk: reverse("podium-api:artifact", args=[*place, pk])),
    )
