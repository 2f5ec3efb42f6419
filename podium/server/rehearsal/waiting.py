"""How a rehearsal waits, and gives up."""

import time
from collections.abc import Callable

from competitions.models import Competition
from podium.server.supervisor import Server

SPARE_SECONDS = 120


class RehearsalFailed(Exception):
    pass


def patience(server: Server, competition: Competition) -> Callable[[float], None]:
    """A pause that gives up once an entry has had the time for a trial and a run of each problem."""
    seconds = 2 * sum(challenge.limits().wall_seconds for challenge in competition.format.challenges.values())
    deadline = time.monotonic() + seconds + SPARE_SECONDS

    def pause(seconds: float) -> None:
        server.tend(seconds)
        if server.restarts:
            raise RehearsalFailed("One of the server's processes died.")
        if time.monotonic() > deadline:
            raise RehearsalFailed("An entry or a round did not finish in time.")

    return pause
