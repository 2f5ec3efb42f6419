"""Example bots that play a competition's first window over MCP, for `podium rehearse` and the demo."""

import asyncio
import hashlib
import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from competitions.models import Competition, Ledger, Phase
from competitions.refusal import Refusal
from formats.season.contracts.challenge import ToolChallenge
from formats.season.contracts.watermarks import marks_in
from formats.season.models import Attempt, Window
from formats.season.services import calendar
from podium import example_bot
from podium.client import POLL_SECONDS, Client
from podium.server.examples import example_client
from podium.server.rehearsal import RehearsalFailed, sleep_with_deadline
from podium.server.supervisor import Server

MAX_PLAY_TIME = timedelta(minutes=15)


def play_window(server: Server, visitor: Client, phase: Phase, say: Callable[[str], None]) -> None:
    try:
        play_first_window(server.address, phase, lambda line: None)
    except Refusal:
        raise
    except Exception as error:
        raise RehearsalFailed(f"An example bot could not play. {error!r}") from None
    played = phase.attempts.all()
    expected = len(example_agents(phase.competition)) * len(phase.plugins.challenges)
    if played.count() != expected:
        raise RehearsalFailed(
            f"The example bots made {played.count()} attempts, and {expected} were expected."
        )
    if cut_short := played.exclude(ending=Attempt.Ending.SUBMITTED).first():
        why = Attempt.Ending(cut_short.ending or Attempt.Ending.DEADLINE).label
        raise RehearsalFailed(f"{cut_short.team} did not finish {cut_short.round_id}. {why}.")
    pause = sleep_with_deadline(server, phase.competition)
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


def example_agents(competition: Competition) -> list[str]:
    challenges = (each for each in competition.plugins.challenges.values() if isinstance(each, ToolChallenge))
    return list(dict.fromkeys(name for challenge in challenges for name in challenge.example_agents()))


def play_first_window(address: str, phase: Phase, say: Callable[[str], None]) -> None:
    """Register the example bots, start the phase so that they are eligible, and play its first window."""
    url = f"{address}/mcp"
    with ExitStack() as stack:
        clients = {
            name: stack.enter_context(example_client(address, phase.competition, name))
            for name in example_agents(phase.competition)
        }
        for name, client in clients.items():
            if not client.read("model/")["locked"]:
                client.declare("Script", name)

        async def play(name: str) -> None:
            # Silence the bot: it would announce times for its results that the early close makes wrong.
            await example_bot.play(url, clients[name].token, name, lambda _: None, practice=False)
            say(f"{name} has played the first window")

        async def play_all() -> None:
            await asyncio.gather(*map(play, clients))

        with _held_open(phase):
            asyncio.run(play_all())


@contextmanager
def _held_open(phase: Phase) -> Iterator[None]:
    """Keep the first window open for exactly as long as the bots take."""
    window = _open_first_window(phase)
    try:
        yield
    finally:
        with transaction.atomic():
            Ledger.lock(phase.competition_id)
            _close_at(window, timezone.now())
            calendar.sync_windows(phase)


@transaction.atomic
def _open_first_window(phase: Phase) -> Window:
    """Open the first window now, with one sub-round of each problem. Raises Refusal if one is flawed."""
    phase.starts_at = now = timezone.now()
    phase.save(update_fields=["starts_at"])
    calendar.sync_windows(phase)
    window = phase.windows.get(number=1)
    earliest = {each.problem_id: each for each in window.sub_rounds.reverse()}
    window.sub_rounds.exclude(pk__in=[each.pk for each in earliest.values()]).delete()
    if flawed := window.sub_rounds.exclude(flaw="").first():
        raise Refusal("round_cancelled", f"The sub-round {flawed} cannot be played. {flawed.flaw}")
    window.opens_at = now
    window.sub_rounds.update(opens_at=now)
    _close_at(window, now + MAX_PLAY_TIME)
    return window


def _close_at(window: Window, moment: datetime) -> None:
    window.closes_at = moment
    window.save()
    window.sub_rounds.update(gate_closes_at=moment, deadline_at=moment, results_at=moment)
    window.attempts.update(deadline_at=moment, results_at=moment)


def play_demo(address: str, competition: Competition) -> None:
    """Let the example bots play the demo's first window. The later windows are for the visitor's agent."""
    phase = competition.phases.all()[0]
    if phase.attempts.filter(window__isnull=False).exists():
        return
    try:
        play_first_window(address, phase, lambda line: print(f"{competition.slug}: {line}", flush=True))
    except Exception as error:
        logging.getLogger(__name__).warning("The example bots of %s stopped. %r", competition.slug, error)
