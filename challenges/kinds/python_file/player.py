"""The referee's side of the conversation with a Python file in its sandbox."""

import json
import math

from challenges.contracts.faults import ChallengeError, EntryFault, EntryLost
from challenges.contracts.requests import Ask
from challenges.kinds.python_file import guest
from challenges.kinds.sandbox_player import SandboxPlayer
from sandboxing.channel import ChannelClosed, MessageTooLarge, framed
from sandboxing.contract import Program, Sandbox

ERROR_BYTES = 8 * 1024
VERDICTS = {
    guest.RAISED: "The entry raised an exception.",
    guest.SYNTAX: "The file has a syntax error.",
    guest.EXITED: "The entry raised SystemExit.",
    guest.MISSING: "The file does not define a function that the challenge calls.",
}


class PythonPlayer(SandboxPlayer):
    def __init__(self, program: Program, sandbox: Sandbox, source: bytes = b"") -> None:
        super().__init__(sandbox, program.limits)
        self._program, self._source = program, source
        self._max_bytes = 0

    def prepare(self) -> None:
        if not self._process:
            self._start(
                self._program, "Python did not start in the sandbox.", framed(guest.SOURCE, self._source)
            )

    def put(self, ask: Ask) -> None:
        self._max_bytes, self._unsent = ask.max_bytes, framed(*_question(ask))
        self._send(-math.inf)

    def reply(self, deadline: float) -> bytes | str:
        if self._unsent and not self._send(deadline):
            raise TimeoutError
        try:
            tag, body = self._channel.receive(max(self._max_bytes, ERROR_BYTES), deadline)
        except ChannelClosed:
            raise self._ending() from None
        except MessageTooLarge:  # its body is not read, so no later message can be found
            raise EntryLost(self._too_large()) from None
        if len(body) > self._max_bytes and tag not in VERDICTS:
            raise EntryFault(self._too_large())
        return _content(tag, body)

    def _too_large(self) -> str:
        return f"The entry sent a message of more than {self._max_bytes:,} bytes."


def _question(ask: Ask) -> tuple[bytes, bytes]:
    if len(ask.arguments) == 1 and isinstance(ask.arguments[0], bytes):
        return guest.BYTES, b"%s\0%s" % (ask.function.encode(), ask.arguments[0])
    try:
        return guest.JSON, json.dumps([ask.function, ask.arguments]).encode()
    except (TypeError, ValueError) as error:
        raise ChallengeError(f"The arguments for {ask.function}() are not plain data: {error}.") from error


def _content(tag: bytes, body: bytes) -> bytes | str:
    if tag == guest.BYTES:
        return body
    text = body.decode(errors="replace").replace("\0", "\ufffd")
    if tag == guest.JSON:
        return text
    if tag == guest.MISSING:
        text = f"Define {text[:100]}()."
    if tag in VERDICTS:
        raise EntryFault(VERDICTS[tag], text[:ERROR_BYTES])
    raise EntryLost("The entry sent a message that is not part of the protocol.")
