"""The steps that `podium rehearse` and the demo take for a competition with cases."""

from collections.abc import Callable

from django.conf import settings

from challenges.contracts.submission_kind import Entry
from challenges.runtime.driver import run_steps
from competitions.models import Phase, Run
from competitions.phases import controls, finals
from formats.cases.contracts.case import Split
from formats.cases.contracts.challenge import CaseChallenge
from formats.cases.models import cases_in_force
from formats.cases.services import baselines, cases
from podium.client import POLL_SECONDS, Client
from podium.server.rehearsal import RehearsalFailed, sleep_with_deadline
from podium.server.supervisor import Server
from sandboxing import backends


def prove_cases(phase: Phase, challenge: CaseChallenge, say: Callable[[str], None]) -> None:
    for caution in cases.cautions(phase.competition):
        say(caution)
    sandbox, stored = backends.choose(settings.PODIUM_SANDBOX), cases_in_force(phase)
    for case in stored:
        if flaws := run_steps(challenge, challenge.prove(case.as_value()), sandbox).flaws:
            raise RehearsalFailed(f"The case {case.name} is flawed. {' '.join(flaws)}")
    say(f"{phase.slug}: all {len(stored)} cases are sound")


def play_final(server: Server, visitor: Client, phase: Phase, say: Callable[[str], None]) -> None:
    _finish_runs(server, phase)
    grid = visitor.read("cases/")
    numbers = [row["submission"] for row in grid["rows"][:1]]
    pages = (f"submissions/{number}/cases/{case['label']}/" for number in numbers for case in grid["cases"])
    for page in ("cases/", *pages):
        visitor.get(f"{phase.competition.get_absolute_url()}{page}")
    visitor.get("kit/")
    if finals.is_played(phase):
        controls.freeze(phase)
        controls.start_final(phase)
        _finish_runs(server, phase)
        tests = cases_in_force(phase).filter(split=Split.TEST).count()
        say(f"{phase.slug}: {phase.finalists.count()} entries played the final's cases: {tests}")


def _finish_runs(server: Server, phase: Phase) -> None:
    pause = sleep_with_deadline(server, phase.competition)
    while phase.runs.filter(state__in=Run.UNFINISHED).exists():
        pause(POLL_SECONDS)
    if broken := phase.runs.filter(state=Run.State.BROKEN).first():
        raise RehearsalFailed(f"The run {broken} broke. {broken.trouble}")


def enter_baseline(phase: Phase, challenge: CaseChallenge) -> None:
    """Enter the weakest example as a baseline, if the phase can take one and has none yet."""
    has_baseline = phase.submissions.filter(team__is_baseline=True).exists()
    if challenge.examples and not (has_baseline or phase.final_started_at or cases.no_cases_refusal(phase)):
        baselines.add(phase, "Starter kit", Entry.read(challenge.examples[0]))
