"""Plays a whole competition with its example entries, through a real server, and checks what comes out."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import timedelta
from typing import Any

from django.utils import timezone
from websockets.sync.client import connect

from competitions.models import Competition, Phase
from leaderboards import keeper
from leaderboards.snapshot import PAGE_ROWS
from podium.client import ApiError, Client
from podium.server.examples import example_client, example_entries
from podium.server.supervisor import Server

SOCKET_SECONDS = 10
SPARE_SECONDS = 120


class RehearsalFailed(Exception):
    pass


def rehearse(
    server: Server, competition: Competition, say: Callable[[str], None]
) -> Iterator[dict[str, Any]]:
    """Yields each phase's final board. A phase lasts only as long as its entries take."""
    if not example_entries(competition):
        raise RehearsalFailed("The challenge has no example entries to rehearse with.")
    phases = list(competition.phases.all())
    competition.phases.update(starts_at=timezone.now() + timedelta(days=1), ends_at=None)
    for phase in phases:
        competition.phases.filter(pk=phase.pk).update(starts_at=timezone.now())
        try:
            board = _play(server, competition, phase, say)
        except ApiError as error:
            raise RehearsalFailed(str(error)) from None
        competition.phases.filter(pk=phase.pk).update(ends_at=timezone.now())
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
        for example in example_entries(competition):
            with example_client(server.address, competition, example) as client:
                done = client.verdict(client.submit(example), _patience(server, competition))
                say(f"{phase.slug}: {example.name} {done['status']}, score {done['score']}")
                if done["status"] != "succeeded":
                    raise RehearsalFailed(f"{example.name} did not succeed. {done['verdict']}")
                files = (artifact["url"] for run in done["runs"] for artifact in run["artifacts"])
                for url in filter(None, (done["page_url"], done["source_url"], *files)):
                    client.get(url)
        for page in ("", "rules/", "submissions/"):
            visitor.get(f"{competition.get_absolute_url()}{page}")
        board: dict[str, Any] = visitor.get("leaderboard/").json()
        try:
            while json.loads(socket.recv(SOCKET_SECONDS))["board"] != board:
                pass
        except TimeoutError:
            raise RehearsalFailed("The live board did not reach the final standings.") from None
    return board


def _patience(server: Server, competition: Competition) -> Callable[[float], None]:
    """A pause that gives up once an entry has had the time for a trial and a run of each problem."""
    seconds = 2 * sum(challenge.limits().wall_seconds for challenge in competition.format.challenges.values())
    deadline = time.monotonic() + seconds + SPARE_SECONDS

    def pause(seconds: float) -> None:
        server.tend(seconds)
        if server.restarts:
            raise RehearsalFailed("One of the server's processes died.")
        if time.monotonic() > deadline:
            raise RehearsalFailed("An entry got no verdict in time.")

    return pause


def _check_against_ledger(board: dict[str, Any], phase: Phase) -> None:
    recomputed = keeper.recompute(phase)
    for key, table in board["tables"].items():
        columns = [column["key"] for column in table["columns"]]
        shown = [(row["submission"], *map(row.get, columns)) for row in table["rows"]]
        due = [(row.submission, *map(row.cells.get, columns)) for row in recomputed.ranked(key)]
        if shown != due[:PAGE_ROWS]:
            raise RehearsalFailed(f"The table {key!r} shows {shown}, but the ledger gives {due}.")
