"""Plays a whole competition with its example entries through a real server, and checks the results."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import timedelta
from typing import Any

from django.utils import timezone
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import ClientConnection, connect

from competitions import extensions
from competitions.extensions import Example
from competitions.models import Competition, Phase, Run, Submission
from competitions.phases import admission, controls, finals
from competitions.refusal import Refusal
from competitions.setup.competition_file import Definition
from competitions.setup.definitions import create_hurried
from leaderboards import recomputing
from leaderboards.snapshot import PAGE_ROWS
from podium.client import POLL_SECONDS, ApiError, Client
from podium.server.examples import example_client, example_entries, outcome_of, team_name
from podium.server.supervisor import Server

SOCKET_SECONDS = 10
SECONDS_BETWEEN_ROUNDS = 2
SPARE_SECONDS = 120
Say = Callable[[str], None]


class RehearsalFailed(Exception):
    pass


def create(definition: Definition) -> Competition:
    definition.private = False  # the rehearsal reads the pages as a visitor
    for phase in definition.phases:
        phase.board_frozen_at = phase.freeze_minutes = None
        # An example team may have several entries.
        phase.cooldown_seconds = phase.daily_limit = phase.total_limit = 0
    return create_hurried(definition, SECONDS_BETWEEN_ROUNDS)


def rehearse(server: Server, competition: Competition, say: Say) -> Iterator[dict[str, Any]]:
    """Play each phase, and yield its final board. A phase lasts only as long as its entries take."""
    if not example_entries(competition) and competition.plugins.kind.takes_uploads:
        raise RehearsalFailed("The challenge lists no `examples` to rehearse with.")
    phases = list(competition.phases.all())
    for days, phase in enumerate(phases, 1):
        _update(phase, starts_at=timezone.now() + timedelta(days), ends_at=None)
    for phase in phases:
        _update(phase, starts_at=timezone.now())
        try:
            board = _play(server, competition, phase, say)
        except (ApiError, Refusal) as error:
            raise RehearsalFailed(str(error)) from None
        _update(phase, ends_at=timezone.now())
        _check_against_ledger(board, phase)
        yield board


def _update(phase: Phase, **fields: Any) -> None:
    Phase.objects.filter(pk=phase.pk).update(**fields)
    phase.refresh_from_db()


def _play(server: Server, competition: Competition, phase: Phase, say: Say) -> dict[str, Any]:
    address = f"ws{server.address.removeprefix('http')}/ws/competitions/{competition.slug}/"
    with (
        connect(address, proxy=None, max_queue=None) as socket,
        closing(Client(server.address, competition.slug)) as visitor,
    ):
        if phase.is_blind:
            _play_blind(server, phase, say)

        for example, team, problem in _uploads(phase):
            with example_client(server.address, competition, team) as client:
                sent = client.submit(example, problem=problem)
                done = client.verdict(sent, sleep_with_deadline(server, competition))
                say(f"{phase.slug}: {f'{problem} ' * bool(problem)}{example.name} {outcome_of(done)}")
                if done["status"] != "succeeded":
                    raise RehearsalFailed(f"{example.name} did not succeed. {done['verdict']}")
                for extension in extensions.of(competition):
                    if status := extension.after_example(competition, example, done["id"], client):
                        say(f"{phase.slug}: {example.name} is {status}")
                files = (artifact["url"] for run in done["runs"] for artifact in run["artifacts"])
                for url in filter(None, (done["page_url"], done["source_url"], *files)):
                    client.get(url)
        for extension in extensions.of(competition):
            extension.rehearse(server, visitor, phase, say)
        if phase.plugins.scoring.final_table(phase.plugins.measures):
            controls.publish_final(phase)
        board = visitor.read("leaderboard/")
        teams = (f"teams/{row['team_id']}/" for row in board["tables"]["standings"]["rows"])
        for page in ("", "rules/", "submissions/", *teams):
            visitor.get(f"{competition.get_absolute_url()}{page}")
        try:
            _await_board(socket, board)
        except ConnectionClosed:  # the web process was killed, and a browser would connect again
            with connect(address, proxy=None) as again:
                _await_board(again, board)
    return board


def _uploads(phase: Phase) -> list[Example]:
    if phase.is_blind or phase.plugins.schedule.plays_earlier_entries:
        return []
    admitted = admission.admitted(phase)
    names = set(phase.competition.teams.filter(pk__in=admitted or ()).values_list("name", flat=True))
    return [
        each
        for each in example_entries(phase.competition)
        if admitted is None or team_name(each.team) in names
    ]


def _await_board(socket: ClientConnection, board: dict[str, Any]) -> None:
    try:
        while json.loads(socket.recv(SOCKET_SECONDS))["board"] != board:
            pass
    except TimeoutError:
        raise RehearsalFailed("The live board did not reach the final standings.") from None


def _play_blind(server: Server, phase: Phase, say: Say) -> None:
    pause = sleep_with_deadline(server, phase.competition)
    while not phase.is_seated or phase.submissions.filter(status__in=Submission.UNFINISHED).exists():
        pause(POLL_SECONDS)
        phase.refresh_from_db()
    if failed := phase.submissions.exclude(status=Submission.Status.SUCCEEDED).first():
        raise RehearsalFailed(f"The final entry of {failed.team} did not succeed.")
    controls.reveal(phase)
    say(f"{phase.slug}: {phase.submissions.count()} chosen entries played blind")


def play_final(server: Server, phase: Phase) -> int:
    """Play the final, if there is one, and return the number of its entries."""
    if not finals.is_played(phase):
        return 0
    controls.freeze(phase)
    controls.start_final(phase)
    pause = sleep_with_deadline(server, phase.competition)
    while phase.runs.filter(state__in=Run.UNFINISHED).exists():
        pause(POLL_SECONDS)
    if broken := phase.runs.filter(state=Run.State.BROKEN).first():
        raise RehearsalFailed(f"The run {broken} broke. {broken.trouble}")
    return phase.finalists.count()


def _check_against_ledger(board: dict[str, Any], phase: Phase) -> None:
    recomputed = recomputing.recompute(phase)
    for key, table in board["tables"].items():
        columns = [column["key"] for column in table["columns"]]
        shown = [(row["submission"], *map(row.get, columns)) for row in table["rows"]]
        rows = recomputed.ranked(key)
        if table["grouped"]:
            rows = sorted(rows, key=lambda row: row.division or ())
        expected = [(row.submission, *map(row.cells.get, columns)) for row in rows]
        if shown != expected[:PAGE_ROWS]:
            raise RehearsalFailed(f"The table {key!r} shows {shown}, but the ledger gives {expected}.")


def sleep_with_deadline(server: Server, competition: Competition) -> Callable[[float], None]:
    """Return a sleep function that fails once an entry has had time for a trial and a run of each problem."""
    limits = (challenge.limits().wall_seconds for challenge in competition.plugins.challenges.values())
    deadline = time.monotonic() + 2 * sum(limits) + SPARE_SECONDS

    def pause(seconds: float) -> None:
        server.supervise(seconds)
        if server.crashes:
            raise RehearsalFailed("One of the server's processes crashed.")
        if time.monotonic() > deadline:
            raise RehearsalFailed("An entry or a round did not finish in time.")

    return pause
