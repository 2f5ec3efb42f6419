"""What a viewer may see of matches."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.contrib.contenttypes.prefetch import GenericPrefetch
from django.db.models import Prefetch, Q, QuerySet, prefetch_related_objects
from django.urls import reverse

from competitions import disclosure
from competitions.disclosure import Output, ShownArtifact, Viewer, artifacts, status_of
from competitions.models import SEEN_BY_OWNER, Competition, Phase, Run, Seat, Submission, not_hidden
from formats.ladder.models import PracticeMatch, Round
from leaderboards.replays import Replay, find_replay
from leaderboards.team_colours import seat_colours
from scoring.values import Metrics, Status


@dataclass(frozen=True, kw_only=True)
class ShownSeat:
    index: int
    team: str
    team_id: int
    house: bool
    submission: int
    place: int | None
    metrics: Metrics
    strikes: int
    out: bool
    disqualified: bool
    verdict: str
    output: Output

    @property
    def label(self) -> str:
        """The team's name, for places that have no room for a house badge."""
        return f"{self.team} (house)" if self.house else self.team


@dataclass(frozen=True, kw_only=True)
class ShownMatch:
    competition: str
    number: int  # of a practice match, its key
    is_practice: bool
    phase: str
    round: int | None
    stage: str
    problem: str
    challenge: str
    status: str
    played_at: datetime | None
    voided: bool
    superseded: bool  # a ruling on another match means that it no longer counts
    outdated: bool  # it was played by another version of the challenge
    seats: Sequence[ShownSeat]
    artifacts: Sequence[ShownArtifact]

    @property
    def title(self) -> str:
        return "Practice match" if self.is_practice else self.stage or f"Match {self.number}"

    @property
    def path(self) -> str:
        return reverse(f"podium:{self.route}", args=[self.competition, self.number])

    @property
    def route(self) -> str:
        return "practice-match" if self.is_practice else "match"

    @property
    def by_place(self) -> list[ShownSeat]:
        return sorted(self.seats, key=lambda seat: seat.place or 0)

    @property
    def colours(self) -> list[str]:
        """The colour of each seat, for both the table and the replay."""
        return seat_colours([seat.team_id for seat in self.seats])

    @property
    def winners(self) -> list[str]:
        """The teams in first place. There are several after a draw."""
        return list(dict.fromkeys(seat.label for seat in self.seats if seat.place == 1))


def matches(
    viewer: Viewer, competition: Competition, team: int | None = None, round: int | None = None
) -> QuerySet[Run]:
    """Return the visible matches, newest first.

    A round's matches are public from the draw. A submission's own matches are visible with the submission.
    """
    phases = [phase.pk for phase in competition.phases.all()]  # with a join, the database would sort them all
    runs = Run.objects.filter(phase__in=phases, match__isnull=False).order_by("-match")
    if team:
        runs = runs.filter(pk__in=Seat.objects.filter(submission__team=team).values("run"))
    if round:
        runs = runs.filter(round__number=round)
    if viewer.is_organizer:
        return runs
    visible = Q(submission=None) | Q(submission__status=Submission.Status.SUCCEEDED)
    visible &= not_hidden("entered_at")
    if viewer.team:
        visible |= Q(pk__in=Seat.objects.filter(submission__team=viewer.team).values("run")) & SEEN_BY_OWNER
    return runs.filter(visible, is_hidden=False)


def practice_matches(viewer: Viewer, competition: Competition) -> QuerySet[Run]:
    """Return the visible practice matches, newest first: those in which the viewer's team plays.

    A rival does not see one while the board hides entries, because it could show a hidden entry's play.
    """
    runs = Run.objects.filter(phase__competition=competition, practicematch__isnull=False).order_by("-pk")
    if viewer.is_organizer:
        return runs
    if viewer.team is None:
        return runs.none()
    is_seated = Q(pk__in=Seat.objects.filter(submission__team=viewer.team).values("run"))
    return runs.filter(Q(practicematch__team=viewer.team) | is_seated & not_hidden("entered_at"))


def show_matches(viewer: Viewer, competition: Competition, listed: Sequence[Run]) -> list[ShownMatch]:
    """Return what the viewer may see of each match. The runs must come from `matches`."""
    prefetch_related_objects(
        listed,
        Prefetch("seats", Seat.objects.select_related("submission__team")),
        GenericPrefetch("cause", [Round.objects.only("number")]),
        *("seats__submission__team__rulings", "phase", "problem", "artifacts", "result__rulings"),
    )
    return [_show_match(viewer, competition, run) for run in listed]


def _show_match(viewer: Viewer, competition: Competition, run: Run) -> ShownMatch:
    is_practice = isinstance(run.cause, PracticeMatch)
    number = run.cause.key if isinstance(run.cause, PracticeMatch) else run.match or 0
    route = "podium-api:practice-artifact" if is_practice else "podium-api:match-artifact"
    seats, result = list(run.seats.all()), getattr(run, "result", None)
    metrics = (challenge := competition.plugins.in_phase(run.phase.slug).challenges[run.problem.slug]).metrics
    is_placed = all(metric.name in seat.metrics for seat in seats for metric in metrics)
    places = challenge.placing().places([seat.metrics for seat in seats]) if is_placed else None
    args = [competition.slug, number]
    return ShownMatch(
        competition=competition.slug,
        number=number,
        is_practice=is_practice,
        phase=run.phase.slug,
        round=run.cause.number if isinstance(run.cause, Round) else None,
        stage=run.stage_name,
        problem=run.problem.slug,
        challenge=run.problem.challenge,
        status=status_of(run),
        played_at=run.cause.asked_at
        if isinstance(run.cause, PracticeMatch)
        else result and result.recorded_at,
        voided=bool(result and result.is_void),
        superseded=run.is_superseded,
        outdated=run.challenge_version not in ("", challenge.version),
        seats=[_show_seat(viewer, seat, places[seat.index] if places else None) for seat in seats],
        artifacts=artifacts(viewer, run, lambda pk: reverse(route, args=[*args, pk])),
    )


def _show_seat(viewer: Viewer, seat: Seat, place: int | None) -> ShownSeat:
    team, output = seat.submission.team, Output.of(viewer, seat)
    return ShownSeat(
        index=seat.index,
        team=team.name,
        team_id=team.pk,
        house=team.is_house,
        submission=seat.submission.number,
        place=place,
        metrics=seat.metrics,
        strikes=seat.strikes,
        out=seat.is_out,
        disqualified=team.is_disqualified(seat.run.phase),
        verdict=output.verdict(seat),
        output=output,
    )


def latest_matches(phase: Phase) -> list[dict[str, Any]]:
    competition = phase.competition
    played = matches(disclosure.VISITOR, competition).filter(
        phase=phase, status=Status.SUCCEEDED, is_superseded=False
    )
    return [
        {
            "match": shown.number,
            "round": shown.round,
            "stage": shown.stage,
            "teams": [seat.label for seat in shown.by_place],
            "winners": shown.winners,
        }
        for shown in show_matches(disclosure.VISITOR, competition, list(played[: disclosure.LATEST]))
        if not shown.voided
    ]


def match_replay(shown: ShownMatch) -> Replay | None:
    teams = [seat.team for seat in shown.seats]
    replay = find_replay(shown.artifacts, shown.challenge, shown.title, teams)
    return replay and replay | {"colours": shown.colours}
