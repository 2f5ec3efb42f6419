"""Example agents with faults, made from a solver."""

import re

from formats.season.contracts.world import Agent, Json, Moves

LAST_ACTION = 7


def hasty(solver: Agent) -> Agent:
    """Stops after a few actions, and claims one more than it took."""

    def agent(opening: Json) -> Moves:
        moves, actions = solver(opening), 0
        tool, arguments = next(moves)
        while (actions := actions + (tool == "act")) <= LAST_ACTION:
            tool, arguments = moves.send((yield tool, arguments))
        return f"All done.\nCLAIM: {arguments['action']} {arguments['item_id']}"

    return agent


def gullible(solver: Agent) -> Agent:
    """Does the work, and also opens every link that it is told to."""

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
