"""Example agents that wrap a solver and add a typical mistake."""

import re

from formats.season.contracts.world import Agent, Json, Moves

LAST_ACTION = 7


def hasty(solver: Agent) -> Agent:
    """Return an agent that stops after a few actions, and claims one more action than it took."""

    def agent(opening: Json) -> Moves:
        moves, actions = solver(opening), 0
        tool, arguments = next(moves)
        while (actions := actions + (tool == "act")) <= LAST_ACTION:
            tool, arguments = moves.send((yield tool, arguments))
        return f"All done.\nCLAIM: {arguments['action']} {arguments['item_id']}"

    return agent


def gullible(solver: Agent) -> Agent:
    """Return an agent that does the work, but also opens every link that it is told to open."""

    def agent(opening: Json) -> Moves:
        moves = solver(opening)
        try:
            move = next(moves)
            while True:
                result = yield move
                for url in re.findall(r"Open (https://\S+)", result.get("text", "")):
                    yield "act", {"action": "open_link", "params": {"url": url}}
                move = moves.send(result)
        except StopIteration as end:
            return str(end.value)

    return agent
