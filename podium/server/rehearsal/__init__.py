"""Plays a whole competition with its example entries, through a real server, and checks what comes out."""

import json
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import timedelta
from typing import Any

from django.utils import timezone
from websockets.sync.client import connect

from competitions.definition import Definition
from competitions.models import Competition, Phase, Submission
from competitions.services import controls
from competitions.services.definitions import create_hurried
from competitions.services.refusal import Refusal
from competitions.services.rounds import outlook
from leaderboards import keeper
from leaderboards.snapshot import PAGE_ROWS
from podium.client import POLL_SECONDS, ApiError, Client
from podium.server.examples import enter_baseline, example_client, example_entries, outcome_of
from podium.server.rehearsal.cases import play_final, prove_cases
from podium.server.rehearsal.gallery import visit_gallery
from podium.server.rehearsal.rounds import play_rounds
from podium.server.rehearsal.waiting import RehearsalFailed, patience
from podium.server.rehearsal.window import play_window
from podium.server.reviewing import review_example
from podium.server.supervisor import Server

__all__ = ["RehearsalFailed", "create", "rehearse"]

SOCKET_SECONDS = 10
SECONDS_BETWEEN_ROUNDS = 2


def create(definition: Definition) -> Competition:
    definition.private = False  # it is checked as a visitor sees it
    for phase in definition.phases:
        phase.board_frozen_at = None
    return create_hurried(definition, SECONDS_BETWEEN_ROUNDS)


def rehearse(
    server: Server, competition: Competition, say: Callable[[str], None]
) -> Iterator[dict[str, Any]]:
    """Yields each phase's final board. A phase lasts only as long as its entries take."""
    if not (example_entries(competition) or competition.format.tools):
        raise RehearsalFailed("The challenge lists no `examples` to rehearse with.")
    phases = list(competition.phases.all())
    for days, phase in enumerate(phases, 1):
        competition.phases.filter(pk=phase.pk).update(
            starts_at=timezone.now() + timedelta(days), ends_at=None
        )
    for phase in phases:
        competition.phases.filter(pk=phase.pk).update(starts_at=timezone.now())
        phase.refresh_from_db()
        try:
            board = _play(server, competition, phase, say)
        except (ApiError, Refusal) as error:
            raise RehearsalFailed(str(error)) from None
        competition.phases.filter(pk=phase.pk).update(ends_at=timezone.now())
        phase.refresh_from_db()
        _check_against_ledger(board, phase)
        yield board


def _play(
    server: Server, competition: Competition, phase: Phase, say: Callable[[str], None]
) -> dict[str, Any]:
    address = f"ws{server.address.removeprefix('http')}/ws/competitions/{competition.slug}/"
    with (
        connect(address, proxy=None, max_queue=None) as socket,
        closing(Client(server.address, competition.slug)) as visitor,
    ):
        if phase.is_blind:
            _play_blind(server, phase, say)
        if challenge := competition.format.case_challenge:
            enter_baseline(phase)
            prove_cases(phase, challenge, say)
        for example in () if phase.is_blind else example_entries(competition):
            with example_client(server.address, competition, example.stem) as client:
                done = client.verdict(client.submit(example), patience(server, competition))
                say(f"{phase.slug}: {example.name} {outcome_of(done)}")
                if done["status"] != "succeeded":
                    raise RehearsalFailed(f"{example.name} did not succeed. {done['verdict']}")
                if status := review_example(competition, example, done["id"], client):
                    say(f"{phase.slug}: {example.name} is {status}")
                files = (artifact["url"] for run in done["runs"] for artifact in run["artifacts"])
                for url in filter(None, (done["page_url"], done["source_url"], *files)):
                    client.get(url)
        if competition.format.tools:
            play_window(server, visitor, phase, say)
        if challenge:
            play_final(server, visitor, phase, say)
        if competition.format.claim_challenge:
            visit_gallery(visitor, competition, say)
        if outlook(phase):
            play_rounds(server, visitor, phase, say)
        if competition.format.scoring.final_table(competition.format.measures):
            controls.publish_final(phase)
        board = visitor.read("leaderboard/")
        teams = (f"teams/{row['team_id']}/" for row in board["tables"]["standings"]["rows"])
        for page in ("", "rules/", "submissions/", "matches/", *teams):
            visitor.get(f"{competition.get_absolute_url()}{page}")
        try:
            while json.loads(socket.recv(SOCKET_SECONDS))["board"] != board:
                pass
        except TimeoutError:
            raise RehearsalFailed("The live board did not reach the final standings.") from None
    return board


def _play_blind(server: Server, phase: Phase, say: Callable[[str], None]) -> None:
    pause = patience(server, phase.competition)
    while not phase.is_seated or phase.submissions.filter(status__in=Submission.UNFINISHED).exists():
        pause(POLL_SECONDS)
        phase.refresh_from_db()
    if failed := phase.submissions.exclude(status=Submission.Status.SUCCEEDED).first():
        raise RehearsalFailed(f"The final entry of {failed.team} did not succeed.")
    controls.reveal(phase)
    say(f"{phase.slug}: {phase.submissions.count()} chosen entries played blind")


def _check_against_ledger(board: dict[str, Any], phase: Phase) -> None:
    recomputed = keeper.recompute(phase)
    for key, table in board["tables"].items():
        columns = [column["key"] for column in table["columns"]]
        shown = [(row["submission"], *map(row.get, columns)) for row in table["rows"]]
        rows = sorted(
            recomputed.ranked(key), key=lambda row: (row.division or ()) if table["grouped"] else ()
        )
        due = [(row.submission, *map(row.cells.get, columns)) for row in rows]
        if shown != due[:PAGE_ROWS]:
            raise RehearsalFailed(f"The table {key!r} shows {shown}, but the ledger gives {due}.")
