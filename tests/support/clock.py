"""What the server's clock does each second, for tests that have no server."""

from competitions.phases import blind_finals
from formats.ladder.services import start_due_rounds
from formats.season.services.attempts import queue_due_attempts
from formats.season.services.calendar import announce_openings


def tick():
    blind_finals.seat_due_finalists()
    start_due_rounds()
    queue_due_attempts()
    announce_openings()
