"""A bot that plays through the official MCP client.

    python -m podium.example_bot http://127.0.0.1:8000/mcp TOKEN [--practice] [--agent NAME]

Its decisions come from one of the challenge's scripted example agents. To make it yours, change `attempt`:
give a model the briefing and `game_tool_details`, and pass on the calls that it asks for.
"""

import asyncio
import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from datetime import datetime
from typing import Annotated, Any

import httpx2
import typer
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from competitions.plugins.registry import CHALLENGES
from competitions.submissions.cooldown_and_limits import format_duration


class Refused(Exception):
    pass


@asynccontextmanager
async def connected(address: str, token: str) -> AsyncIterator[Client]:
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=30, trust_env=False) as http,
        Client(streamable_http_client(address, http_client=http)) as client,
    ):
        yield client


async def call(client: Client, tool: str, arguments: dict[str, Any] | None = None) -> dict[str, Any]:
    """Call a tool. Raises Refused if one of Podium's own tools fails. A game tool's error is returned."""
    result = await client.call_tool(tool, arguments)
    if result.is_error and tool.startswith("ck_"):
        raise Refused(result.structured_content["error"])
    return dict(result.structured_content)


def agent_of(challenge: Any, name: str) -> Any:
    """Return the challenge's example agent with this name, or its reference solver for the empty name."""
    agents = challenge.example_agents()
    if name and name not in agents:
        raise Refused(f"There is no example agent {name!r}. There is: {', '.join(agents) or 'none'}.")
    return agents[name] if name else challenge.solver()


async def attempt(client: Client, round_id: str, agent: str) -> dict[str, Any]:
    """Join, play and submit. Returns the last result."""
    joined = await call(client, "ck_join", {"round_id": round_id})
    challenge: Any = CHALLENGES.load(joined["challenge"])()
    token = {"attempt_token": joined["attempt_token"]}
    moves = agent_of(challenge, agent)(joined)
    try:
        tool, arguments = next(moves)
        while not (result := await call(client, tool, arguments | token)).get("attempt_closed"):
            tool, arguments = moves.send(result)
    except StopIteration as end:
        return await call(client, "ck_submit", {"final_note": end.value, **token})
    return result


async def practise(client: Client, agent: str, say: Callable[[str], None]) -> None:
    for each in (await call(client, "ck_status"))["practice_rounds"]:
        say(f"{each['round_id']}: score {(await attempt(client, each['round_id'], agent)).get('score')}")


async def play_a_window(client: Client, agent: str, say: Callable[[str], None]) -> None:
    """Play each challenge once, in the earliest possible wave."""
    window = awaited = None
    while coming := (schedule := await call(client, "ck_schedule"))["next_round"]:
        if (window := window or (coming["phase"], coming["window"])) != (coming["phase"], coming["window"]):
            break
        if coming["joinable"]:
            await attempt(client, coming["round_id"], agent)
            say(f"{coming['round_id']}: played. Its score comes when the wave closes.")
            continue
        opens, now = map(datetime.fromisoformat, (coming["opens_at"], schedule["server_time"]))
        if awaited != (awaited := coming["round_id"]):
            wait = format_duration(math.ceil((opens - now).total_seconds()))
            say(f"Waiting {wait}  for {awaited} to open.")
        await asyncio.sleep(min((opens - now).total_seconds(), 60))  # the organizer may move it meanwhile
    say(
        "This window has no more rounds for this bot."
        if window
        else "No coming round is open to this bot. Try --practice."
    )


async def play(address: str, token: str, agent: str, say: Callable[[str], None], *, practice: bool) -> None:
    async with connected(address, token) as client:
        status = await call(client, "ck_status")
        for each in status["practice_rounds"]:  # a wrong name must not use up an attempt
            agent_of(CHALLENGES.load(each["challenge"])(), agent)
        if status["notice"] and not practice:
            say(status["notice"])
        await (practise if practice else play_a_window)(client, agent, say)


def main(
    address: Annotated[str, typer.Argument(help="The server's /mcp.")],
    token: Annotated[str, typer.Argument(envvar="PODIUM_TOKEN", help="The bot's token.")],
    practice: Annotated[bool, typer.Option("--practice", help="Play the practice rounds.")] = False,
    agent: Annotated[str, typer.Option(help="An example agent. Default: the reference solver.")] = "",
) -> None:
    """Wait for the next window, and play each of its challenges once."""
    try:
        asyncio.run(play(address, token, agent, typer.echo, practice=practice))
    except Exception as error:
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        typer.echo(f"The bot stopped: {str(error) or type(error).__name__}", err=True)
        raise typer.Exit(1) from None


if __name__ == "__main__":
    typer.run(main)
