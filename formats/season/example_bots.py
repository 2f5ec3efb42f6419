"""Example bots, which play a competition's first window over MCP like anyone else's."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from competitions.models import Competition, Ledger, Phase
from competitions.refusal import Refusal
from formats.season.contracts.challenge import ToolChallenge
from formats.season.models import Window
from formats.season.services import calendar
from podium import example_bot
from podium.server.examples import example_client

MAX_PLAY_TIME = timedelta(minutes=15)


def example_agents(competition: Competition) -> list[str]:
    challenges = (each for each in competition.plugins.challenges.values() if isinstance(each, ToolChallenge))
    return list(dict.fromkeys(name for challenge in challenges for name in challenge.example_agents()))


def play_first_window(address: str, phase: Phase, say: Callable[[str], None]) -> None:
    """The phase is made to start once the bots are registered, since they could not play otherwise."""
    with ExitStack() as stack:
        clients = {
            name: stack.enter_context(example_client(address, phase.competition, name))
            for name in example_agents(phase.competition)
        }
        for name, client in clients.items():
            if not client.read("model/")["locked"]:
                client.declare("Script", name)

        async def play(name: str) -> None:
            await example_bot.play(f"{address}/mcp", clients[name].token, name, _keep_quiet, practice=False)
            say(f"{name} has played the first window")

        async def play_all() -> None:
            await asyncio.gather(*map(play, clients))

        with _held_open(phase):
            asyncio.run(play_all())


def _keep_quiet(line: str) -> None:
    """A bot would announce times for its results that the early close makes wrong."""


@contextmanager
def _held_open(phase: Phase) -> Iterator[None]:
    """The first window lasts as long as the bots take: they neither wait for the clock nor race it."""
    window = _open_first_window(phase)
    try:
        yield
    finally:
        with transaction.atomic():
            Ledger.lock(phase.competition_id)
            _close_at(window, timezone.now())
            calendar.lay_out(phase)


@transaction.atomic
def _open_first_window(phase: Phase) -> Window:
    """With one sub-round of each problem, all open now. Raises Refusal."""
    phase.starts_at = now = timezone.now()
    phase.save(update_fields=["starts_at"])
    calendar.lay_out(phase)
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


def show_first_window(address: str, competition: Competition) -> None:
    """Example bots hurry through the first window. The later ones are for the visitor's agent."""
    phase = competition.phases.all()[0]
    if phase.attempts.filter(window__isnull=False).exists():
        return
    try:
        play_first_window(address, phase, lambda line: print(f"{competition.slug}: {line}", flush=True))
    except Exception as error:
        logging.getLogger(__name__).warning("The example bots of %s stopped. %r", competition.slug, error)
