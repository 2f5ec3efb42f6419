"""Tables and players that take notes, or play from them."""

import hashlib
import pickle
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any

from challenges.contracts.challenge import Challenge, Game
from challenges.contracts.faults import ChallengeError, EntryFault, EntryTimedOut
from challenges.contracts.requests import Ask, Assignment
from challenges.contracts.submission_kind import Aftermath, DataPlayer, Player
from challenges.runtime.driver import drive
from challenges.runtime.request_handler import RequestHandler
from sandboxing.contract import Effort, Sandbox
from sandboxing.files import Files

SPARE_QUESTIONS = 1000
Raw = bytes | str


def pieces(value: object) -> Iterator[bytes]:
    """All the data in a request, in order."""
    if isinstance(value, bytes):
        yield value
    elif isinstance(value, Ask):
        yield from pieces((value.function, value.seat, value.arguments))
    elif is_dataclass(value):
        yield from pieces([getattr(value, each.name) for each in fields(value) if each.name != "expect"])
    elif isinstance(value, Mapping | list | tuple):
        for each in value.items() if isinstance(value, Mapping) else value:
            yield from pieces(each)
    else:
        yield str(value).encode(errors="replace")


def fingerprint(request: object, data: Sequence[bytes]) -> str:
    name = getattr(request, "function", "") or getattr(request, "name", "")
    return f"{type(request).__name__}({name!r}) {hashlib.sha256(b'|'.join(data)).hexdigest()}"


class RecordingHandler(RequestHandler):
    """Notes each request as it is made, and its reply before the challenge can change it."""

    def __init__(self, challenge: Challenge, players: Sequence[Player], sandbox: Sandbox) -> None:
        super().__init__(challenge, players, sandbox)
        self.requests: list[tuple[object, list[bytes]]] = []
        self.replies: list[bytes] = []

    def serve(self, request: object) -> Any:
        self.requests.append((request, list(pieces(request))))
        try:
            reply = super().serve(request)
        except EntryFault as fault:
            self.replies.append(pickle.dumps(fault))
            raise
        self.replies.append(pickle.dumps(reply))
        return reply


class _Repeating(RequestHandler):
    def __init__(self, challenge: Challenge, seats: int, replies: Sequence[bytes]) -> None:
        super().__init__(challenge, [DataPlayer(lambda ask: None)] * seats, None)
        self.said: list[str] = []
        self._replies = deque(replies)

    def serve(self, request: object) -> Any:
        self.said.append(fingerprint(request, list(pieces(request))))
        if not self._replies:
            raise ChallengeError("It makes more requests.")
        if isinstance(reply := pickle.loads(self._replies.popleft()), EntryFault):
            raise reply
        return reply


def repeated(challenge: Challenge, game: Game, replies: Sequence[bytes]) -> list[str]:
    """The fingerprint of each request that it makes when it gets these replies, and then how it ends."""
    table = _Repeating(challenge, game.seats, replies)
    try:
        ending: object = drive(replace(game), table).outcome  # a new game has new dice
    except ChallengeError as error:
        ending = error
    return [*table.said, repr(ending)]


@dataclass
class Script:
    """What a seat's entry replied, and what it left."""

    replies: list[tuple[Ask, Raw]] = field(default_factory=list)
    outputs: Files = field(default_factory=dict)


class Recorder(Player):
    def __init__(self, player: Player) -> None:
        self._player, self.script = player, Script()

    def prepare(self) -> None:
        self._player.prepare()

    def put(self, ask: Ask) -> None:
        self._ask = ask
        self._player.put(ask)

    def reply(self, deadline: float) -> Raw:
        self.script.replies.append((self._ask, raw := self._player.reply(deadline)))
        return raw

    def assign(self, assignment: Assignment) -> None:
        self._player.assign(assignment)

    def set_seconds_left(self, seconds: float) -> None:
        self._player.set_seconds_left(seconds)

    def service_seconds(self) -> float:
        return self._player.service_seconds()

    def effort(self) -> Effort:
        return self._player.effort()

    def cpu_seconds(self) -> float | None:
        return self._player.cpu_seconds()

    def stop(self) -> Aftermath:
        left = self._player.stop()
        self.script.outputs = {**self.script.outputs, **left.outputs}
        return left


@dataclass(frozen=True)
class Lapse:
    """What a seat does in place of a reply: once, or from then on."""

    at: int
    instead: Raw | EntryFault
    is_lasting: bool = False


class Impostor(Player):
    """Replies as in a script, but for a lapse. Asked far more than that has, it runs out of time."""

    def __init__(self, script: Script, lapse: Lapse | None = None) -> None:
        self._script, self._lapse, self._asked = script, lapse, -1
        self._left: dict[str, deque[Raw]] = {}
        for ask, raw in script.replies:
            self._left.setdefault(ask.function, deque()).append(raw)

    def put(self, ask: Ask) -> None:
        self._function, self._asked = ask.function, self._asked + 1

    def reply(self, deadline: float) -> Raw:
        if self._asked > 2 * len(self._script.replies) + SPARE_QUESTIONS:
            raise EntryTimedOut("The entry used up its time.")
        known = self._left.get(self._function)
        raw = known and (known.popleft() if len(known) > 1 else known[0])
        if (lapse := self._lapse) and self._is_in(lapse):
            if isinstance(lapse.instead, EntryFault):
                raise lapse.instead.with_traceback(None)
            return lapse.instead
        if not isinstance(raw, Raw):
            raise EntryFault("The entry raised an exception.")
        return raw

    def assign(self, assignment: Assignment) -> None:
        pass

    def stop(self) -> Aftermath:
        return Aftermath(outputs=self._script.outputs)

    def _is_in(self, lapse: Lapse) -> bool:
        if not (lapse.is_lasting and self._asked > lapse.at):
            return self._asked == lapse.at
        return (
            isinstance(lapse.instead, EntryFault)
            or self._function == self._script.replies[lapse.at][0].function
        )
