"""The referee's side of a compiled program: questions and replies as lines of JSON, or whole runs."""

import base64
import json
import math

from challenges.contracts.faults import ChallengeError, EntryFault, EntryLost
from challenges.contracts.requests import Ask, RunEntry
from challenges.kinds.sandbox_player import SandboxPlayer
from challenges.languages.builds import Build
from sandboxing.contract import Limits, Process, Sandbox


class ProgramPlayer(SandboxPlayer):
    def __init__(self, build: Build, sandbox: Sandbox, limits: Limits) -> None:
        super().__init__(sandbox, limits)
        self._build = build

    def launch(self, request: RunEntry, *, is_dialogue: bool) -> Process:
        stdin = None if is_dialogue else request.stdin
        program = self._build.program(
            self._sandbox,
            request.limits,
            request.arguments,
            stdin=stdin,
            files=request.files,
            may_write=request.may_write,
        )
        return self._sandbox.start(program)

    def prepare(self) -> None:
        if not self._process:
            self._process = self._sandbox.start(
                self._build.program(self._sandbox, self._limits, is_gated=True)
            )
            self._unsent, self._unread = b"\n", bytearray()  # the program starts on the entry's clock

    def put(self, ask: Ask) -> None:
        arguments = [
            base64.b64encode(each).decode() if isinstance(each, bytes) else each for each in ask.arguments
        ]
        try:
            line = json.dumps({"function": ask.function, "arguments": arguments}, separators=(",", ":"))
        except (TypeError, ValueError) as error:
            raise ChallengeError(
                f"The arguments for {ask.function}() are not plain data: {error}."
            ) from error
        self._ask = ask
        self._unsent += f"{line}\n".encode()
        self._send(-math.inf)

    def reply(self, deadline: float) -> bytes | str:
        assert self._process
        if self._unsent and not self._send(deadline):
            raise TimeoutError
        while (end := self._unread.find(b"\n")) < 0 and len(self._unread) <= self._ask.max_bytes:
            if not (piece := self._process.read(deadline)):
                raise self._ending()
            self._unread += piece
        if not 0 <= end <= self._ask.max_bytes:
            raise EntryLost(f"The entry sent a line of more than {self._ask.max_bytes:,} bytes.")
        line = self._unread[:end].decode(errors="replace").replace("\0", "\ufffd")
        del self._unread[: end + 1]
        return _decoded(line) if self._ask.expect is bytes else line


def _decoded(line: str) -> bytes:
    try:
        return base64.b64decode(json.loads(line), validate=True)
    except (ValueError, TypeError, RecursionError):
        raise EntryFault("The reply is not bytes, written as a JSON string in Base64.") from None
