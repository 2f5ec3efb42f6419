"""Podium's own tools, and the list of all the tools that a competition offers."""

from pydantic import Field

from competitions.models import Competition
from formats.season.contracts.challenge import tools_of
from formats.season.contracts.world import Json, Tool

TOKEN = {"type": "string", "description": "From ck_join."}
EXAMPLE_TOKEN = "attempt_..."


class Status(Tool):
    """Free. The server's time, the rounds that can be joined now, the next ones, and your own attempts."""

    name = "ck_status"


class Schedule(Tool):
    """Free. Every window of the season with its rounds, and the next round that you can play."""

    name = "ck_schedule"


class Join(Tool):
    """Start an attempt, or resume your open one, and get its briefing. Practice rounds do not count.

    Any other round uses up your one attempt at its challenge in this window.
    """

    name = "ck_join"
    example = {"round_id": "practice-inbox"}
    round_id: str = Field(max_length=200, pattern=r"^[\w-]*$", description="From ck_status or ck_schedule.")


class Submit(Tool):
    """End the attempt. The briefing says how to state claims in the final note."""

    name = "ck_submit"
    example = {"attempt_token": EXAMPLE_TOKEN, "final_note": "What I did."}
    attempt_token: str = Field(description="From ck_join.")
    final_note: str | None = None


OWN_TOOLS: dict[str, type[Tool]] = {tool.name: tool for tool in (Status, Schedule, Join, Submit)}


def catalogue(competition: Competition) -> list[Json]:
    if not (tools := tools_of(competition.plugins.challenges)):
        return []
    own = [_describe(tool, tool.input_schema()) for tool in OWN_TOOLS.values()]
    return [*own, *map(game_tool, tools.values())]


def game_tool(tool: type[Tool]) -> Json:
    schema = tool.input_schema()
    schema["properties"] = {"attempt_token": TOKEN, **schema["properties"]}
    schema["required"] = ["attempt_token", *schema.get("required", ())]
    return _describe(tool, schema)


def _describe(tool: type[Tool], schema: Json) -> Json:
    return {"name": tool.name, "description": " ".join((tool.__doc__ or "").split()), "input_schema": schema}
