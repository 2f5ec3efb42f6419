"""The ladder's costs in a real database. Import it once Django is running on a throwaway data folder."""

import random
import statistics
import time
from collections.abc import Iterator

from django.db import transaction
from django.utils import timezone

from benchmarks.figure import Figure
from challenges.runtime.driver import Report
from competitions.judging import runs
from competitions.models import Ledger, Phase, Run, Submission, Team
from competitions.setup.competition_file import Definition
from competitions.setup.definitions import create_competition
from formats.ladder.controls import run_round
from leaderboards import rebuilding, refreshing
from scoring.values import Outcome

BOTS = 252  # so that a lobby of each round has house bots
NOISE = 1.25  # two timings of the same work differ by up to this much


def figures() -> Iterator[Figure]:
    recorded, dice = _ladder("record", BOTS), random.Random(1)
    small, large = (_seconds_to_record(recorded, matches, dice) for matches in (500, 5000))
    yield Figure("recording a match, out of order, after 500", 1000 * small, "ms")
    yield Figure("  after 5,000", 1000 * large, "ms", at_most=1000 * small * NOISE)

    phase, times = _ladder("draw", 10_000), []
    for _ in range(3):
        started = time.perf_counter()
        run_round(phase)
        times.append(time.perf_counter() - started)
        phase.runs.update(state=Run.State.DONE)
    yield Figure("starting a round for 10,000 bots: read, draw and queue", min(times), "s", at_most=1)

    rebuilding.tune_connection()  # last, because the other figures need the usual connection
    seconds = statistics.median(_seconds_to_recompute(recorded) for _ in range(5))
    yield Figure("recomputing the 5,000 matches, as after a ruling", seconds, "s", at_most=1)


def _seconds_to_recompute(phase: Phase) -> float:
    """Without the start of the process in which a server does it."""
    started = time.perf_counter()
    transaction.atomic(refreshing.recount)(phase)
    rebuilding.rebuild_due()
    return time.perf_counter() - started


def _ladder(slug: str, bots: int) -> Phase:
    competition = create_competition(Definition.load("ladder").model_copy(update={"slug": slug}))
    phase = competition.phases.get()
    teams = Team.objects.bulk_create(
        Team(competition=competition, name=str(number)) for number in range(bots)
    )
    common = {"competition": competition, "phase": phase, "size": 0, "submitted_at": timezone.now()}
    Submission.objects.bulk_create(
        Submission(**common, team=team, number=number, status=Submission.Status.SUCCEEDED)
        for number, team in enumerate(teams, 1)
    )
    Ledger.objects.filter(competition=competition).update(submissions=bots)
    return phase


def _seconds_to_record(phase: Phase, matches: int, dice: random.Random) -> float:
    """The median over the matches of three rounds, once the record has that many."""
    while phase.results.count() < matches:
        with transaction.atomic():
            _play_round(phase, dice)
    return statistics.median(seconds for _ in range(3) for seconds in _play_round(phase, dice))


def _play_round(phase: Phase, dice: random.Random) -> list[float]:
    run_round(phase)
    claimed, times = list(iter(runs.claim, None)), []
    for run in dice.sample(claimed, len(claimed)):
        seats = ({"coverage": dice.uniform(0, 30), "mean_coverage": 1, "deaths": 0} for _ in range(5))
        report, started = Report(outcome=Outcome(*seats)), time.perf_counter()
        runs.finish(run, report)
        times.append(time.perf_counter() - started)
    return times
