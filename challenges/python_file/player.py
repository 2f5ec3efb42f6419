"""The referee's side of the conversation with a Python file in its sandbox."""

import json
import signal
import time

from challenges.faults import ChallengeError, EntryFault, EntryTimedOut
from challenges.python_file import guest
from challenges.requests import Ask
from challenges.submission import Aftermath, Player
from sandboxing.channel import Channel, ChannelClosed, MessageTooLarge
from sandboxing.contract import Limit, Process, Program, Sandbox, SandboxFailure

START_SECONDS = 60
ERROR_BYTES = 8 * 1024
VERDICTS = {
    guest.RAISED: "The entry raised an exception.",
    guest.SYNTAX: "The file has a syntax error.",
    guest.EXITED: "The entry raised SystemExit.",
    guest.MISSING: "The file does not define a function that the challenge calls.",
}


class PythonPlayer(Player):
    def __init__(self, program: Program, sandbox: Sandbox) -> None:
        self._program = program
        self._sandbox = sandbox
        self._process: Process | None = None
        self._loaded = False

    def prepare(self) -> None:
        if self._process:
            return
        self._process = self._sandbox.start(self._program)
        self._channel = Channel(self._process)
        self._loaded = False
        try:
            self._channel.receive(0, time.monotonic() + START_SECONDS)
        except (ChannelClosed, MessageTooLarge, TimeoutError):
            ending = self._process.stop(grace_seconds=1)
            reason = (
                f"It passed {self._program.limits.describe(ending.limit)}." if ending.limit else ending.log
            )
            raise SandboxFailure(f"Python did not start in the sandbox. {reason}") from None

    def answer(self, ask: Ask, deadline: float) -> bytes | str:
        if not self._loaded:
            self._exchange(guest.LOAD, b"", 0, deadline)
            self._loaded = True
        return self._exchange(*_question(ask), ask.max_bytes, deadline)

    def stop(self) -> Aftermath:
        process, self._process = self._process, None
        if process is None:
            return Aftermath()
        ending = process.stop()
        return Aftermath(
            log=ending.log,
            cpu_seconds=ending.cpu_seconds,
            peak_memory_mb=ending.peak_memory_mb,
            fault=self._passed(ending.limit) if ending.limit else None,
        )

    def _passed(self, limit: Limit) -> EntryFault:
        fault = EntryTimedOut if limit in (Limit.TIME, Limit.CPU) else EntryFault
        return fault(f"The entry passed {self._program.limits.describe(limit)}.")

    def _exchange(self, tag: bytes, body: bytes, max_bytes: int, deadline: float) -> bytes | str:
        try:
            self._channel.send(tag, body, deadline)
            tag, body = self._channel.receive(max(max_bytes, ERROR_BYTES), deadline)
            if len(body) > max_bytes and tag not in VERDICTS:
                raise MessageTooLarge
        except ChannelClosed:
            raise self._ending() from None
        except MessageTooLarge:
            raise EntryFault(f"The entry sent a message of more than {max_bytes:,} bytes.") from None
        if tag == guest.BYTES:
            return body
        text = body.decode(errors="replace").replace("\0", "\ufffd")
        if tag == guest.JSON:
            return text
        if tag == guest.MISSING:
            text = f"Define {text[:100]}()."
        if tag in VERDICTS:
            raise EntryFault(VERDICTS[tag], text[:ERROR_BYTES])
        raise EntryFault("The entry sent a message that is not part of the protocol.")

    def _ending(self) -> EntryFault:
        assert self._process
        ending = self._process.stop(grace_seconds=1)
        if ending.limit:
            return self._passed(ending.limit)
        names = {128 + each.value: each.name for each in signal.Signals}
        how = (
            f"It was killed by {names[ending.code]}." if ending.code in names else f"Exit code {ending.code}."
        )
        return EntryFault("The entry's process ended before the run did.", how)


def _question(ask: Ask) -> tuple[bytes, bytes]:
    if len(ask.arguments) == 1 and isinstance(ask.arguments[0], bytes):
        return guest.BYTES, b"%s\0%s" % (ask.function.encode(), ask.arguments[0])
    try:
        return guest.JSON, json.dumps([ask.function, ask.arguments]).encode()
    except (TypeError, ValueError) as error:
        raise ChallengeError(f"The arguments for {ask.function}() are not plain data: {error}.") from error
