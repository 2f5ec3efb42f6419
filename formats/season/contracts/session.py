"""An attempt in progress."""

import gzip
import json
from collections.abc import Sequence
from dataclasses import asdict

from formats.season.contracts.transcript import Call, Ending
from formats.season.contracts.watermarks import Marks
from formats.season.contracts.world import Agent, Json, Tool, ToolError, Verdict, World, argument_error

FORMAT = "podium-tool-replay"
VERSION = 1


class Session:
    """Applies an attempt's calls to its world. A result has the key "error" exactly when its call failed."""

    def __init__(self, world: World, tools: Sequence[type[Tool]], marks: Marks) -> None:
        self.world = world
        self.marks = marks
        self.steps: list[tuple[Call, Json]] = []
        self._tools = {tool.name: tool for tool in tools}

    def opening(self) -> Json:
        return {"briefing": self.world.briefing, "apps": [{"app": app} for app in self.world.apps]}

    def answer(self, call: Call) -> Json:
        try:
            if call.tool not in self._tools:
                message = f"This challenge has no tool {call.tool!r}."
                raise ToolError(message, code="unknown_tool", expected=list(self._tools))
            tool = self._tools[call.tool]
            if call.flaw:
                raise argument_error(tool, call.flaw)
            result = self.world.call(tool.parse(call.arguments))
        except ToolError as error:
            result = error.as_json()
        self.steps.append((call, result))
        return result

    def host(self, agent: Agent, budget: int) -> Verdict:
        """Let an agent in this process play the whole attempt, and return the verdict."""
        moves = agent(self.opening())
        try:
            move = next(moves)
            while len(self.steps) < budget - 1:
                move = moves.send(self.answer(Call.bounded(*move)))
            self.answer(Call.bounded(*move))
        except StopIteration as end:
            return self.world.verify(end.value)
        return self.world.verify("")

    def replay(self, ending: Ending, verdict: Verdict) -> bytes:
        """Return the replay as gzipped JSON. It is redacted here, so no stored replay contains a mark."""
        document = {
            "briefing": self.world.briefing,
            "calls": [
                {"seconds": call.seconds, "tool": call.tool, "arguments": call.arguments, "result": result}
                for call, result in self.steps
            ],
            "ending": ending.ending,
            "note": ending.note,
            "breakdown": list(map(asdict, verdict.breakdown)),
        }
        head = {"format": FORMAT, "version": VERSION}
        return gzip.compress(json.dumps(head | self.marks.redacted(document)).encode(), mtime=0)
