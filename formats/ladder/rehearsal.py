"""The steps that `podium rehearse` takes for a schedule with rounds."""

from collections.abc import Callable
from typing import Any

from challenges.contracts.faults import ReplayError
from challenges.contracts.requests import REPLAY
from competitions.models import Competition, Phase
from formats.ladder.controls import converge
from podium.client import POLL_SECONDS, Client
from podium.server.rehearsal import RehearsalFailed, sleep_with_deadline
from podium.server.supervisor import Server

ROUNDS_BY_THE_CLOCK = 2
LAST_ROUNDS = 2


def play_rounds(server: Server, visitor: Client, phase: Phase, say: Callable[[str], None]) -> None:
    """Wait for some scheduled rounds, play the last rounds back to back, and then check every match."""

    def wait_until(is_reached: Callable[[dict[str, Any]], bool]) -> None:
        number, pause = None, sleep_with_deadline(server, phase.competition)
        while not is_reached(status := visitor.read("leaderboard/")["rounds"]):
            if status["number"] != number:
                number, pause = status["number"], sleep_with_deadline(server, phase.competition)
            pause(POLL_SECONDS)

    enough = phase.rounds.count() + ROUNDS_BY_THE_CLOCK
    wait_until(lambda status: status["number"] >= enough)
    converge(phase, LAST_ROUNDS)
    wait_until(lambda status: status["state"] == "over" and not status["unplayed"])
    visitor.get(f"{phase.competition.get_absolute_url()}matches/")
    for match in reversed(visitor.read("matches/")["results"]):
        if match["phase"] == phase.slug:
            _check_match(visitor, phase.competition, match)
            winner = min(match["seats"], key=lambda seat: seat["place"])
            say(f"{phase.slug}: round {match['round']}, match {match['id']} won by {winner['team']}")


def _check_match(visitor: Client, competition: Competition, match: dict[str, Any]) -> None:
    if match["status"] != "succeeded":
        raise RehearsalFailed(f"Match {match['id']} did not finish. The cause is in the log above.")
    for seat in match["seats"]:
        if seat["out"]:
            raise RehearsalFailed(f"{seat['team']} was taken out of match {match['id']}. {seat['verdict']}")
    visitor.get(match["page_url"])
    challenge = competition.plugins.challenges[match["problem"]]
    for artifact in match["artifacts"]:
        content = visitor.get(artifact["url"]).content
        if artifact["name"].startswith(REPLAY):
            try:
                replayed = challenge.recompute(content)
            except ReplayError as error:
                raise RehearsalFailed(f"The replay of match {match['id']} does not play. {error}") from None
            if replayed and list(replayed.recomputed.seats) != [seat["metrics"] for seat in match["seats"]]:
                raise RehearsalFailed(f"The replay of match {match['id']} gives another result.")
