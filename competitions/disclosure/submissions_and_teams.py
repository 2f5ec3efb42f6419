"""Decides what a viewer may see of submissions and teams."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet, prefetch_related_objects
from django.urls import reverse

from challenges.contracts.requests import PASSING_GRADES, Audience
from competitions import extensions
from competitions.boards import board_store
from competitions.compiled_queries import compiled
from competitions.disclosure.progress import Progress, failure_verdict, progress
from competitions.disclosure.runs import Output, ShownArtifact, artifacts, status_of
from competitions.disclosure.viewer import Viewer
from competitions.judging import rulings
from competitions.judging.queue_order import place_in_queue
from competitions.models import Competition, Phase, Ruling, Run, Seat, Submission, Team
from competitions.models.extension_bases import on_withdrawn_input
from competitions.models.phase import SEEN_BY_OWNER
from competitions.models.withdrawals import is_void
from competitions.phases import finals
from competitions.schedules.contract import Purpose
from scoring.board import Cell
from scoring.plugin import SettingsError
from scoring.values import Metrics, Status

STATE_VERDICTS: dict[str, str] = {
    Run.State.BROKEN: "The platform or the challenge failed, not the entry. It costs the team nothing.",
    Run.State.CANCELLED: "It was cancelled. It costs the team nothing.",
    Run.State.HELD: "The model gave no verdict, so an organizer will decide. It costs the team nothing.",
}
LATEST = 6  # the length of a feed
NOT_FINAL = "The platform failed on some cases. The score is not final until an organizer has run them again."


@dataclass(frozen=True, kw_only=True)
class ShownRun:
    problem: str
    challenge: str
    purpose: str
    status: str
    grade: str
    seed_count: int
    public_seeds: Sequence[str]  # empty if they are hidden
    verdict: str
    metrics: Metrics
    runtime_digest: str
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
    subject: str  # of a claim
    problem: str  # empty if it is for every problem
    grade: str  # if one run scored it, and the challenge gave that run a grade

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
    about: Mapping[str, str]  # its method, note and link
    baseline: str  # the summary of an organizer's baseline; empty for other entries
    submitted_at: datetime
    finished_at: datetime | None
    status: str
    queue_position: int | None  # for its own team, while it waits for a worker
    verdict: str
    set_aside: str  # why a ruling keeps it from counting, if one does
    outdated: bool  # it was played by another version of the challenge
    hidden: bool  # from the public, until the board is revealed
    has_source: bool
    runs: Sequence[ShownRun]  # excluding the runs on cases
    progress: Progress | None


def submissions(viewer: Viewer, competition: Competition) -> QuerySet[Submission]:
    """Return the submissions that the viewer may know exist."""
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
    """Return the number of the team's entry for the next round, as far as the viewer may know."""
    own = submissions(viewer, phase.competition).filter(team=team)
    return (finals.active_entries(phase, own) or {}).get(team.pk)


def teams(viewer: Viewer, competition: Competition) -> QuerySet[Team]:
    """Return the teams that the viewer may know exist."""
    if viewer.is_organizer:
        return competition.teams.all()
    published = Q(Exists(Submission.objects.filter(Submission.PUBLISHED, team=OuterRef("pk"))))
    return competition.teams.filter(published | Q(pk=viewer.team.pk) if viewer.team else published)


def may_read_source(viewer: Viewer, submission: Submission) -> bool:
    if submission.subject:  # a claim's files become public one by one, when a maintainer shows them
        return viewer.is_maintainer or viewer.is_in(Audience.OWNER, submission)
    return not submission.is_sealed and viewer.is_in(Audience(submission.phase.source_audience), submission)


def show(viewer: Viewer, listed: Sequence[Submission]) -> list[ShownSubmission]:
    """Return what the viewer may see of each submission. `listed` must come from `submissions`."""
    runs = Prefetch(
        "runs", Run.objects.filter(Q(input_id=None) | Q(purpose=Purpose.TRIAL), _known_runs(viewer))
    )
    seats = Prefetch("runs__seats", Seat.objects.select_related("submission__team"))
    rulings_made = "runs__result__rulings", "team__rulings", "rulings__submission"
    prefetch_related_objects(listed, runs, seats, "runs__problem", "runs__artifacts", *rulings_made)
    cells, progresses, outdated = board_store().cells(listed), progress(listed), _outdated(listed)
    void, shown = _void_on_cases(listed), []
    for each in listed:
        one = _submission(viewer, each, cells.get(each.pk, {}), progresses.get(each.pk), each.pk in outdated)
        shown.append(replace(one, set_aside=rulings.VOIDED) if each.pk in void else one)
    return shown


def baseline_summaries(baselines: Sequence[Submission]) -> dict[int, str]:
    """Describe each of the organizer's own entries, by submission number."""
    summaries = (each.baseline_summaries(baselines) for each in extensions.installed())
    return {number: text for by_number in summaries for number, text in by_number.items()}


def mentions(chosen: QuerySet[Submission]) -> list[Mention]:
    """Return a much cheaper form of `show` for feeds, leaving out submissions that do not count."""
    return _mentions(list(_with_is_ruled(chosen)))


def latest_mentions(phase: Phase) -> list[Mention]:
    """Return the `mentions` of the phase's latest published submissions that have a verdict."""
    for each in (listed := _latest_published(phase.competition_id, phase.pk)):
        each.phase, each.competition = phase, phase.competition
    return _mentions(listed)


@compiled
def _latest_published(competition: int, phase: int) -> QuerySet[Any]:
    published = Submission.objects.filter(
        Submission.PUBLISHED, competition=competition, phase=phase, is_upload=True
    )
    finished = published.exclude(status__in=Submission.UNFINISHED).select_related("team")
    return _with_is_ruled(finished)[:LATEST]


def _with_is_ruled(chosen: QuerySet[Submission]) -> QuerySet[Any]:
    on_results = Ruling.objects.filter(result__run__submission=OuterRef("pk"))
    return chosen.annotate(is_ruled=Exists(on_results) | Exists(Ruling.objects.filter(team=OuterRef("team"))))


def _mentions(listed: Sequence[Any]) -> list[Mention]:
    ruled = [each for each in listed if each.is_ruled or each.phase.is_blind]
    if ruled:
        runs = Run.objects.filter(input_id=None, purpose=Purpose.SCORE).select_related("result")
        prefetch_related_objects(ruled, Prefetch("runs", runs), "runs__result__rulings", "team__rulings")
    prefetch_related_objects([each for each in listed if each.subject], "rulings__submission")
    set_aside, scored = set(filter(rulings.set_aside, ruled)), defaultdict(list)
    seats = Seat.objects.filter(run__submission__in=listed, run__input_id=None, run__purpose=Purpose.SCORE)
    for key, score, grade in (
        seats.filter(index=0).order_by().values_list("run__submission", "score", "run__grade")
    ):
        scored[key].append(_Scored(score, grade))
    cells, progresses = board_store().cells(listed), progress(listed)
    return [
        _mention(each, scored[each.pk], cells.get(each.pk, {}), progresses.get(each.pk))
        for each in listed
        if each not in set_aside and (not each.has_cases or "score" in cells.get(each.pk, {}))
    ]


def _known_runs(viewer: Viewer) -> Q:
    """Select the runs that the viewer may know of. A final's runs are hidden until `Phase.shows_final`."""
    is_unfrozen = Q(phase__is_revealed=True) | Q(phase__is_blind=False, phase__board_frozen_at=None)
    is_shown = Q(phase__final_at__isnull=False) & is_unfrozen
    return Q() if viewer.is_organizer else ~Q(purpose=Purpose.FINAL) | is_shown


class _Scored(NamedTuple):
    """What a scoring run gave the submission in its first seat."""

    score: float | None
    grade: str


def _mention(
    submission: Submission, scored: Sequence[_Scored], cells: Mapping[str, Cell], cases: Progress | None
) -> Mention:
    scores: list[Any] = [cells.get("score")] if cases else [each.score for each in scored]
    challenges = (
        submission.competition.plugins.in_phase(submission.phase.slug).challenges_for(submission.problem)
        if cases or submission.problem
        else {}
    )
    challenge = next(iter(challenges.values()), None)
    return Mention(
        number=submission.number,
        team=submission.team.name,
        team_id=submission.team_id,
        score=scores[0] if len(scores) == 1 else None,
        decimals=challenge.configured_metrics()[0].decimals if challenge else None,
        board=cells,
        claim_status=rulings.claim_status(submission) if submission.subject else None,
        subject=submission.subject,
        problem=submission.problem,
        grade=scored[0].grade if len(scored) == 1 else "",
    )


def _outdated(listed: Sequence[Submission]) -> set[int]:
    try:
        versions = {name: each.version for name, each in listed[0].competition.plugins.challenges.items()}
    except (IndexError, SettingsError):  # a verdict can be read while a plugin is broken
        return set()
    scored = Run.objects.filter(submission__in=listed, purpose=Purpose.SCORE, state=Run.State.DONE)
    played = scored.exclude(on_withdrawn_input()).order_by().distinct()
    rows = played.values_list("submission", "problem__slug", "challenge_version")
    return {submission for submission, problem, version in rows if version != versions[problem]}


def _submission(
    viewer: Viewer, submission: Submission, cells: Mapping[str, Cell], cases: Progress | None, outdated: bool
) -> ShownSubmission:
    runs = [_run(viewer, submission, run) for run in submission.runs.all()]
    failed = (run for run in runs if run.status != Status.SUCCEEDED or run.grade not in ("", *PASSING_GRADES))
    verdicts = (run.verdict for run in failed if run.verdict and run.purpose != Purpose.FINAL)
    is_own_unfinished = submission.status in Submission.UNFINISHED and viewer.team == submission.team
    summaries = baseline_summaries([submission]) if submission.team.is_baseline else {}
    scoring = (run for run in submission.runs.all() if run.purpose == Purpose.SCORE)
    scored = [_Scored(run.seats.all()[0].score, run.grade) for run in scoring]
    return ShownSubmission(
        **vars(_mention(submission, scored, cells, cases)),
        competition=submission.competition.slug,
        phase=submission.phase.slug,
        digest=submission.digest,
        size=submission.size,
        label=submission.label,
        about=submission.description,
        baseline=summaries.get(submission.number, ""),
        submitted_at=submission.submitted_at,
        finished_at=submission.finished_at,
        status=submission.status,
        queue_position=place_in_queue(submission) if is_own_unfinished else None,
        verdict=next(verdicts, "")
        or (NOT_FINAL if cases and cases.infrastructure_errors else failure_verdict(submission)),
        set_aside=rulings.set_aside(submission),
        outdated=outdated,
        hidden=submission.phase.hides(submission.submitted_at),
        has_source=may_read_source(viewer, submission),
        runs=runs,
        progress=cases,
    )


def _void_on_cases(listed: Sequence[Submission]) -> set[int]:
    """Return the submissions whose cases are all void. `show` does not prefetch the runs on cases."""
    on_cases = [each for each in listed if each.has_cases]
    ruled = set(
        Ruling.objects.filter(result__run__submission__in=on_cases).values_list(
            "result__run__submission", flat=True
        )
    )
    return {each.pk for each in on_cases if each.pk in ruled and is_void(each)}


def _run(viewer: Viewer, submission: Submission, run: Run) -> ShownRun:
    seat = run.seats.all()[0]
    output, url_args = Output.of(viewer, seat), [submission.competition.slug, submission.number]
    return ShownRun(
        problem=run.problem.slug,
        challenge=run.problem.challenge,
        purpose=run.purpose,
        status=status_of(run),
        grade=run.grade,
        seed_count=len(run.seeds),
        public_seeds=run.seeds if run.purpose == Purpose.TRIAL else (),
        verdict=STATE_VERDICTS.get(run.state, output.verdict(run) or output.verdict(seat)),
        metrics=seat.metrics,
        runtime_digest=run.runtime_digest,
        strikes=seat.strikes,
        output=output,
        names=[each.submission.team.name for each in run.seats.all()],
        artifacts=artifacts(viewer, run, lambda pk: reverse("podium-api:artifact", args=[*url_args, pk])),
    )


def submission_artifacts(viewer: Viewer, submission: Submission, key: int) -> list[ShownArtifact]:
    """Find the run that has the artifact with this key, and return its artifacts that the viewer may see."""
    runs = submission.runs.filter(_known_runs(viewer), artifacts__key=key)
    runs = runs.exclude(on_withdrawn_input(), ~Q(purpose=Purpose.TRIAL))
    return [artifact for run in runs for artifact in artifacts(viewer, run, lambda key: "")]
