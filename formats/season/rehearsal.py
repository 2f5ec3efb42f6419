"""Rehearsing a schedule with a calendar: one whole window."""

import hashlib
from collections.abc import Callable

from competitions.models import Phase
from competitions.refusal import Refusal
from formats.season import example_bots
from formats.season.contracts.marks import marks_in
from formats.season.models import Attempt
from podium.client import POLL_SECONDS, Client
from podium.server.rehearsal import RehearsalFailed, patience
from podium.server.supervisor import Server


def play_window(server: Server, visitor: Client, phase: Phase, say: Callable[[str], None]) -> None:
    try:
        example_bots.play_first_window(server.address, phase, lambda line: None)
    except Refusal:
        raise
    except Exception as error:
        raise RehearsalFailed(f"An example bot could not play. {error!r}") from None
    played = phase.attempts.all()
    due = len(example_bots.example_agents(phase.competition)) * len(phase.competition.plugins.challenges)
    if played.count() != due:
        raise RehearsalFailed(f"The example bots made {played.count()} attempts, and {due} were due.")
    if cut_short := played.exclude(ending=Attempt.Ending.SUBMITTED).first():
        why = Attempt.Ending(cut_short.ending or Attempt.Ending.DEADLINE).label
        raise RehearsalFailed(f"{cut_short.team} did not finish {cut_short.round_id}. {why}.")
    pause = patience(server, phase.competition)
    while not _seeds_are_revealed(visitor, phase) or played.filter(runs__result=None).exists():
        if played.filter(runs__state="broken").exists():
            raise RehearsalFailed("An attempt could not be scored. The cause is in the log above.")
        pause(POLL_SECONDS)
    for attempt in played.reverse():
        shown = visitor.read(f"attempts/{attempt.pk}/")
        if not shown["replay"]["is_whole"] or marks_in(visitor.get(shown["page_url"]).text):
            raise RehearsalFailed(f"The replay of attempt {attempt.pk} is not public, or not redacted.")
        say(f"{phase.slug}: {shown['team']} scored {shown['score']} in {shown['round_id']}")
    for page in ("schedule/", "connect/", "attempts/"):
        visitor.get(f"{phase.competition.get_absolute_url()}{page}")


def _seeds_are_revealed(visitor: Client, phase: Phase) -> bool:
    listed = visitor.get("schedule/").json()
    first = [each for each in listed if (each["phase"], each["window"]) == (phase.slug, 1)]
    for each in first:
        if each["seed"] and hashlib.sha256(each["seed"].encode()).hexdigest() != each["commitment"]:
            raise RehearsalFailed(f"The seed of {each['round_id']} does not match its commitment.")
    return all(each["seed"] for each in first)
