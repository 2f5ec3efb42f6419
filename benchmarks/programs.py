"""What the platform adds to a program's cases, how exact its CPU times are, and a large optimize board."""

import copy
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING

from benchmarks.figure import Figure, interleaved
from challenges.contracts.submission_kind import Entry
from challenges.languages import builds
from challenges.languages.source import Source
from podium import data
from sandboxing import backends
from sandboxing.contract import MB, Limits
from sandboxing.files import write_tree

if TYPE_CHECKING:
    from competitions.models import Competition

DOUBLE = Entry("a.c", b'#include <stdio.h>\nint main() { int n; scanf("%d", &n); printf("%d\\n", 2 * n); }')
SPIN = b"""#include <stdlib.h>
int main(int count, char **given) {
    unsigned long x = 1;
    for (long n = atol(given[1]); n--;) x = x * 6364136223846793005 + (x >> 7);
    return x == 42;
}"""
FEW, MANY = 200, 2000
TEAMS, CASES, ENTRIES_EACH = 1000, 100, 3
DATASET_MB = 2048


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory(prefix="podium-") as name:
        os.environ["PODIUM_SANDBOX"], folder = "bubblewrap", Path(name)
        data.prepare(folder / "data")
        yield from _cases(folder)
        yield from _cpu_time()
        yield from _dataset(folder)
        yield from _new_best(folder)


def _cases(folder: Path) -> Iterator[Figure]:
    few, many = (_contest(folder, f"of-{count}", count) for count in (FEW, MANY))
    binary = (
        builds.build(Source.of({DOUBLE.filename: DOUBLE.content}), backends.choose("bubblewrap")).folder
        / "a.out"
    )

    def bare() -> None:
        for _ in range(FEW):
            subprocess.run([binary], input=b"1", capture_output=True, check=True)

    times = interleaved(3, bare, _worker(few, 3), _worker(many, 3))
    outside, each_of_few, each_of_many = (
        median(own) / count for own, count in zip(times, (FEW, FEW, MANY), strict=True)
    )
    yield Figure("a tiny case, run directly", 1000 * outside, "ms")
    yield Figure(
        f"what the platform adds to each of {FEW}, from claim to board",
        1000 * (each_of_few - outside),
        "ms",
        40,
    )
    yield Figure(
        f"a case among {MANY:,} over a case among {FEW} (10% is for noise)",
        each_of_many / each_of_few,
        "x",
        1.1,
    )


def _cpu_time() -> Iterator[Figure]:
    sandbox = backends.choose("bubblewrap")
    made = builds.build(Source.of({"spin.c": SPIN}), sandbox)

    def outside(steps: int) -> float:
        usage = os.wait4(os.posix_spawn(made.folder / "a.out", ["a.out", str(steps)], {}), 0)[2]
        return usage.ru_utime + usage.ru_stime

    steps = int(3e8 / outside(300_000_000))
    program = made.program(sandbox, Limits(), [str(steps)], stdin=b"")
    for host, rivals in (("an idle host", 0), ("a busy host", 2 * (os.cpu_count() or 1))):
        with ExitStack() as stack:
            for _ in range(rivals):
                stack.callback(
                    stack.enter_context(subprocess.Popen([made.folder / "a.out", str(10**13)])).kill
                )
            ratios = [sandbox.run(program)[0].cpu_seconds / outside(steps) for _ in range(5)]
        yield Figure(
            f"the error in a 1 s program's CPU time, on {host}", 100 * abs(median(ratios) - 1), "%", 3
        )


def _dataset(folder: Path) -> Iterator[Figure]:
    from competitions.setup import resources

    plain, large = (_contest(folder, name, 1) for name in ("plain", "large"))
    (source := folder / "dataset").mkdir()
    for number in range(DATASET_MB):
        (source / f"{number}.bin").write_bytes(os.urandom(MB))
    resources.attach(large.problems.get(), [resources.store_dataset("train", "public", source, "dataset")])
    without, with_it = map(median, interleaved(20, _worker(plain, 20), _worker(large, 20)))
    yield Figure("what a cached 2 GB dataset adds to a run", 1000 * (with_it - without), "ms", 50)


def _new_best(folder: Path) -> Iterator[Figure]:
    from django.db import transaction

    from challenges.runtime.driver import Report
    from competitions.judging import runs
    from competitions.models import Ledger, Result, Team
    from competitions.submissions import intake
    from leaderboards import rebuilding, refreshing
    from leaderboards.snapshot import snapshot
    from scoring.values import Outcome

    competition, dice = _contest(folder, "optimize", 1, preset="optimize"), random.Random(1)
    teams = Team.objects.bulk_create(
        Team(competition=competition, name=f"Team {number}") for number in range(TEAMS)
    )

    def scores(top: int) -> dict[str, float]:
        return {f"secret/{number}": dice.randrange(top // 2, top) for number in range(CASES)}

    def record(top: int) -> float:
        intake.submit(dice.choice(teams), DOUBLE)
        while run := runs.claim(abilities=lambda: ["C"]):
            outcome = Outcome(score=1, solved=1).on_cases(scores(top)) if run.purpose == "score" else None
            started = time.perf_counter()
            runs.finish(run, Report(outcome=outcome))
            snapshot(competition.phases.get())
        return time.perf_counter() - started

    record(10**6)
    first, results = competition.results.get(), []
    for number in range(2, 1 + TEAMS * ENTRIES_EACH):
        seat = first.seats[0] | {
            "team": teams[number % TEAMS].pk,
            "submission": number,
            "cases": scores(10**6),
        }
        results.append(result := copy.copy(first))
        vars(result).update(id=None, run_id=None, number=number, seats=[seat])
        result._state.fields_cache = {}
    Result.objects.bulk_create(results)
    Ledger.objects.filter(pk=competition.pk).update(length=len(results) + 1, submissions=len(results) + 1)
    transaction.atomic(refreshing.refresh)(competition.phases.get())
    rebuilding.rebuild_due()
    seconds = median(record(10**6 * factor) for factor in range(2, 7))
    yield Figure(f"a new best among {TEAMS:,} teams and {CASES} cases, to the board", seconds, "s", 1)


def _contest(folder: Path, slug: str, cases: int, preset: str = "icpc") -> "Competition":
    from competitions.setup.competition_file import Definition
    from competitions.setup.definitions import create_competition

    files = {"problem.yaml": "limits: {time_limit: 1}"}
    for number in range(cases):
        files |= {f"data/secret/{number}.in": f"{number}\n", f"data/secret/{number}.ans": f"{2 * number}\n"}
    definition = Definition.load(preset)
    definition.slug, phase = slug, definition.phases[0]
    phase.in_flight_limit = phase.cooldown_seconds = 0
    definition.use_packages(
        [(slug, write_tree(folder / slug, ((name, each.encode()) for name, each in files.items())))]
    )
    return create_competition(definition)


def _worker(competition: "Competition", count: int) -> Callable[[], None]:
    """Submit and compile entries, and return a function with which a worker scores the next of them."""
    from competitions import tasks
    from competitions.models import Run
    from competitions.submissions import intake
    from competitions.teams import registration

    team, waiting = registration.create_team(competition, "Bench")[0], []
    for _ in range(count):
        submission = intake.submit(team, DOUBLE)[0]
        tasks.work()
        waiting.append(Run.objects.filter(submission=submission, purpose="score"))
        waiting[-1].update(state=Run.State.HELD)

    def work() -> None:
        (run := waiting.pop()).update(state=Run.State.QUEUED)
        tasks.work()
        assert run.get().grade == "accepted"

    return work
