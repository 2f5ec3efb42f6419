"""What the platform adds to a case, and whether that grows with the number of cases."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import fmean, median
from typing import TYPE_CHECKING

from benchmarks.figure import Figure, interleaved
from challenges.contracts.submission_kind import Entry
from challenges.files.archive import pack
from challenges.repair.challenge import Repair
from challenges.repair.package import Package
from formats.cases.contracts.case import Case, Split, case_files, read_cases
from podium import data
from sandboxing import runtime
from sandboxing.files import write_tree

if TYPE_CHECKING:
    from competitions.models import Phase

CASE = "caesar"  # the minimal agent repairs it, so every stage runs
AGENT = Repair.examples[0]
ROUNDS = 30
FEW, MANY = 100, 1000


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory(prefix="podium-") as folder:
        os.environ["PODIUM_SANDBOX"] = "bubblewrap"
        data.prepare(Path(folder))
        case = next(each for each in read_cases(Repair.cases or b"") if each.id == CASE)
        bare, whole = interleaved(ROUNDS, _bare(case), _worker(_entered(case, ROUNDS)))
        yield Figure("a case's own work: agent, build, tests and check, unsandboxed", median(bare), "s")
        yield Figure("the case in a worker, from its claim to its place on the board", median(whole), "s")
        yield Figure("what the platform adds", median(whole) - median(bare), "s", 0.3)

        # One of the few after every ten of the many, so that a busy spell hits both alike.
        few, many = _entered(case, FEW), _entered(case, MANY)
        times: dict[Phase, list[float]] = {few: [], many: []}
        workers = {phase: _worker(phase) for phase in times}
        for phase in [*[many] * (MANY // FEW), few] * FEW:
            started = time.perf_counter()
            workers[phase]()
            times[phase].append(time.perf_counter() - started)
        each_of_few, each_of_many = fmean(times[few]), fmean(times[many])
        yield Figure(f"each of {FEW} cases", each_of_few, "s")
        yield Figure(f"each of {MANY:,} cases", each_of_many, "s")
        yield Figure(
            "the second over the first (5% is left for noise)", each_of_many / each_of_few, "x", 1.05
        )


def _entered(case: Case, count: int) -> "Phase":
    """A competition with that many copies of the case, and a submission whose runs are all queued."""
    from competitions import tasks
    from competitions.models import Run
    from competitions.setup.competition_file import Definition
    from competitions.setup.definitions import create_competition
    from competitions.submissions import intake
    from competitions.teams import registration
    from formats.cases.services import cases

    definition = Definition.load("agent-zip")
    definition.slug = f"of-{count}"
    phase = create_competition(definition, is_demo=True).phases.get()
    files = {**case.files, "hidden/note.txt": b"An exact copy of a shipped case would be refused."}
    copies = (Case(f"case-{number}", Split.VALIDATION, files) for number in range(count))
    cases.add(phase, pack(case_files(copies)), replace_all=True)
    intake.submit(registration.create_team(phase.competition, "Bench")[0], Entry.read(AGENT))
    tasks.work()  # its screening, which goes ahead of every case
    assert Run.objects.filter(phase=phase, state=Run.State.QUEUED).count() == count
    return phase


def _worker(phase: "Phase") -> Callable[[], None]:
    """The worker's own task, on the phase's next run."""
    from competitions import tasks
    from competitions.models import Run

    waiting = iter(phase.runs.filter(state=Run.State.QUEUED).values_list("pk", flat=True))

    def work() -> None:
        run = Run.objects.filter(pk=next(waiting))
        run.update(priority=0)
        tasks.work()
        assert run.get().grade == "succeeded"

    return work


def _bare(case: Case) -> Callable[[], None]:
    """The same programs, started directly, in folders that are laid out beforehand."""
    package, scratch = Package.of(case), Path(tempfile.mkdtemp(dir=data.folder()))
    given = [*((f"case/{name}", each) for name, each in package.files.items()), ("output/.keep", b"")]
    given.append(("input/case.zip", pack(package.files.items())))
    spaces = iter([write_tree(scratch / str(number), given) for number in range(ROUNDS)])
    official = package.manifest.build

    def work() -> None:
        space = next(spaces)
        environment = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "PODIUM_WORKSPACE": str(space)}

        def run(command: list[str], stdin: bytes = b"", folder: Path = space / "case") -> None:
            subprocess.run(command, input=stdin, cwd=folder, env=environment, check=True, capture_output=True)

        run([str(runtime.interpreter()), "-B", "-m", "src.main"], folder=AGENT)
        run(["git", "apply"], case.hidden["reference.diff"])
        run(official.command)
        run(official.test)
        for check in package.checks:
            run(check.command, check.stdin.encode())

    return work
