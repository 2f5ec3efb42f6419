"""Example bots, which play a competition's first window over MCP like anyone else's."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack

from django.utils import timezone

from challenges.tools.challenge import ToolChallenge
from competitions.models import Competition, Phase
from competitions.services import calendar
from podium import example_bot
from podium.server.examples import example_client


def example_agents(competition: Competition) -> list[str]:
    challenges = (each for each in competition.format.challenges.values() if isinstance(each, ToolChallenge))
    return list(dict.fromkeys(name for challenge in challenges for name in challenge.example_agents()))


def play_first_window(address: str, phase: Phase, say: Callable[[str], None]) -> None:
    """The phase is made to start once the bots are registered, since they could not play otherwise."""
    with ExitStack() as stack:
        clients = {
            name: stack.enter_context(example_client(address, phase.competition, name))
            for name in example_agents(phase.competition)
        }
        for name, client in clients.items():
            if not client.get("model/").json()["locked"]:
                client.declare("Script", name)
        phase.starts_at = timezone.now()
        phase.save(update_fields=["starts_at"])
        calendar.lay_out(phase)

        async def play(name: str) -> None:
            token = clients[name].token
            await example_bot.play(
                f"{address}/mcp", token, name, lambda line: say(f"{name}: {line}"), practice=False
            )

        async def play_all() -> None:
            await asyncio.gather(*map(play, clients))

        asyncio.run(play_all())
