"""The part of a rehearsal that is about cases."""

from collections.abc import Callable

from django.conf import settings

from challenges.cases.case import Split
from challenges.cases.challenge import CaseChallenge
from challenges.driver import carry_out
from competitions.models import Phase, Run
from competitions.models.case import cases_in_force
from competitions.services import cases, controls, finals
from podium.client import POLL_SECONDS, Client
from podium.server.rehearsal.waiting import RehearsalFailed, patience
from podium.server.supervisor import Server
from sandboxing import backends


def prove_cases(phase: Phase, challenge: CaseChallenge, say: Callable[[str], None]) -> None:
    for caution in cases.cautions(phase.competition):
        say(caution)
    sandbox, records = backends.choose(settings.PODIUM_SANDBOX), cases_in_force(phase)
    for record in records:
        if flaws := carry_out(challenge, challenge.prove(record.as_value()), sandbox).flaws:
            raise RehearsalFailed(f"The case {record.name} is flawed. {' '.join(flaws)}")
    say(f"{phase.slug}: all {len(records)} cases are sound")


def play_final(server: Server, visitor: Client, phase: Phase, say: Callable[[str], None]) -> None:
    _finish_runs(server, phase)
    grid = visitor.read("cases/")
    pages = (
        f"submissions/{row['submission']}/cases/{case['label']}/"
        for row in grid["rows"][:1]
        for case in grid["cases"]
    )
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
    pause = patience(server, phase.competition)
    while phase.runs.filter(state__in=Run.UNFINISHED).exists():
        pause(POLL_SECONDS)
    if broken := phase.runs.filter(state=Run.State.BROKEN).first():
        raise RehearsalFailed(f"The run {broken} broke. {broken.trouble}")
