"""A tournament's part in `podium rehearse`, and in the demo."""

import time
from collections.abc import Callable
from contextlib import closing, suppress

from django.db import connection

from competitions.models import Competition, Phase, Run, Submission
from competitions.phases import timing
from competitions.refusal import Refusal
from formats.tournament import visibility
from formats.tournament.models import Stage, stage_of
from formats.tournament.services import drawing, revealing
from podium.client import POLL_SECONDS, Client
from podium.server.examples import example_entries
from podium.server.rehearsal import RehearsalFailed, sleep_with_deadline
from podium.server.supervisor import Server

DEMO_POLL_SECONDS = 2


def play_stage(server: Server, visitor: Client, stage: Stage, say: Callable[[str], None]) -> None:
    """Wait for the stage to end, revealing any matches that it holds back, and then check each match."""
    phase, played, pause = stage.phase, 0, sleep_with_deadline(server, stage.phase.competition)
    while not stage.is_over:
        pause(POLL_SECONDS)
        stage.refresh_from_db()
        stage.phase = phase
        if not stage.drawn_at and (obstacle := drawing.obstacle(stage)):
            raise RehearsalFailed(f"{phase} cannot be drawn. {obstacle}")
        if broken := stage.runs.filter(state=Run.State.BROKEN).first():
            raise RehearsalFailed(f"The run {broken} broke. {broken.trouble}")
        if played != (played := stage.runs.filter(state=Run.State.DONE).count()):
            pause = sleep_with_deadline(server, phase.competition)
        for match in revealing.revealable(stage) if stage.schedule.hold_results else ():
            revealing.reveal(phase, [match.slot])
    site, query = phase.competition.get_absolute_url(), f"?phase={phase.slug}"
    for page in ("bracket/", "bracket/projector/"):
        visitor.get(f"{site}{page}{query}")
    shown = visitor.read(f"bracket/{query}")
    for match in (each for each in shown["matches"] if each["games"]):
        visitor.get(f"{site}bracket/{match['id']}/{query}")
        for game in match["games"]:
            for seat in visitor.read(f"matches/{game['match']}/")["seats"]:
                if seat["out"]:
                    raise RehearsalFailed(
                        f"{seat['team']} was taken out of {match['name']}. {seat['verdict']}"
                    )
        first, second = match["sides"]
        score = f"{first['points']:g}-{second['points']:g}"
        cause = "" if match["decided_by"] == "games" else f", decided by {match['decided_by']}"
        say(f"{phase.slug}: {match['name']}: {first['team']} {score} {second['team']}{cause}")
    if shown["winner"]:
        say(f"{phase.slug}: won by {shown['winner']}")


def run_demo(key: int) -> None:
    """Start each stage of a demo when the examples are in, and the stage before it is over."""
    with closing(connection):
        for phase in visibility.stage_phases(Competition.objects.get(pk=key)):
            before = phase.previous()
            assert before
            while not _is_ready(before):
                time.sleep(DEMO_POLL_SECONDS)
            for step, subject in ((timing.end_now, before), (timing.begin_now, phase)):
                with suppress(Refusal):  # the demo was restarted, or its organizer was first
                    step(subject)


def _is_ready(phase: Phase) -> bool:
    if stage := stage_of(phase):
        return stage.is_over
    judged = phase.submissions.filter(is_upload=True).exclude(status__in=Submission.UNFINISHED)
    return judged.count() >= len(example_entries(phase.competition, is_demo=True))
