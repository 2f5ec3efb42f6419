"""Request handlers and players that record a game, or play it back."""

import hashlib
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any

from challenges.contracts.challenge import Challenge, Game
from challenges.contracts.faults import ChallengeError, EntryFault, EntryTimedOut
from challenges.contracts.requests import Ask, Assignment, RunEntry
from challenges.contracts.submission_kind import Aftermath, DataPlayer, Player
from challenges.resources.provision import Resources
from challenges.runtime.driver import drive
from challenges.runtime.request_handler import RequestHandler
from podium.plugin.conformance.check import Breach
from sandboxing.contract import Effort, Process, Sandbox
from sandboxing.files import Files

SPARE_QUESTIONS = 1000
Raw = bytes | str
# These pickles pass between two processes of the plugin's author. No entry can supply one.
RERUN_PROGRAM = """
import pickle, sys
sys.path[:] = pickle.load(sys.stdin.buffer)
output, sys.stdout = sys.stdout.buffer, sys.stderr
from podium.plugin.conformance.recording import rerun
pickle.dump(rerun(*pickle.load(sys.stdin.buffer)), output)
"""


def pieces(value: object) -> Iterator[bytes]:
    """Yield all the data in a request, in order."""
    if isinstance(value, bytes):
        yield value
    elif isinstance(value, Ask):
        yield from pieces((value.function, value.seat, value.arguments))
    elif is_dataclass(value):
        yield from pieces(
            [getattr(value, each.name) for each in fields(value) if each.name not in ("expect", "check")]
        )
    elif isinstance(value, Mapping | list | tuple):
        for each in value.items() if isinstance(value, Mapping) else value:
            yield from pieces(each)
    else:
        yield str(value).encode(errors="replace")


def fingerprint(request: object, data: Sequence[bytes]) -> str:
    name = getattr(request, "function", "") or getattr(request, "name", "")
    return f"{type(request).__name__}({name!r}) {hashlib.sha256(b'|'.join(data)).hexdigest()}"


class RecordingHandler(RequestHandler):
    """Records each request, and its reply before the challenge can modify it."""

    def __init__(
        self, challenge: Challenge, players: Sequence[Player], sandbox: Sandbox, resources: Resources
    ) -> None:
        super().__init__(challenge, players, sandbox, resources=resources)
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


class _PlaybackHandler(RequestHandler):
    def __init__(self, challenge: Challenge, seats: int, replies: Sequence[bytes]) -> None:
        super().__init__(challenge, [DataPlayer(lambda ask: None)] * seats, None)
        self.fingerprints: list[str] = []
        self._replies = deque(replies)

    def serve(self, request: object) -> Any:
        self.fingerprints.append(fingerprint(request, list(pieces(request))))
        if not self._replies:
            raise ChallengeError("It makes more requests.")
        if isinstance(reply := pickle.loads(self._replies.popleft()), EntryFault):
            raise reply
        return reply


def rerun(challenge: Challenge, game: Game, replies: Sequence[bytes]) -> list[str]:
    """Play the game with recorded replies. Return each request's fingerprint, followed by the outcome."""
    handler = _PlaybackHandler(challenge, game.seats, replies)
    try:
        ending: object = drive(replace(game), handler).outcome  # a copy of the game has a fresh `random`
    except ChallengeError as error:
        ending = error
    return [*handler.fingerprints, repr(ending)]


def rerun_elsewhere(challenge: Challenge, game: Game, replies: Sequence[bytes]) -> list[str]:
    """Call `rerun` in another process, where sets have a different order and no state is left over."""
    try:
        sent = pickle.dumps(sys.path) + pickle.dumps((challenge, game, replies))
    except (pickle.PicklingError, AttributeError) as error:
        raise Breach(f"Another process must be able to import its class. {error}") from None
    env = os.environ | {"PYTHONHASHSEED": "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"}
    done = subprocess.run([sys.executable, "-c", RERUN_PROGRAM], input=sent, capture_output=True, env=env)
    if done.returncode:
        raise Breach(f"It fails in another process.\n{done.stderr.decode(errors='replace')[-1000:]}")
    return list(pickle.loads(done.stdout))


@dataclass
class Script:
    """The replies that one seat's entry gave, and the files that it left."""

    replies: list[tuple[Ask, Raw]] = field(default_factory=list)
    outputs: Files = field(default_factory=dict)
    launch: Callable[..., Process] | None = None  # starts the real program, if the challenge asked for that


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

    def launch(self, request: RunEntry, *, is_dialogue: bool) -> Process:
        self.script.launch = self._player.launch
        return self._player.launch(request, is_dialogue=is_dialogue)

    def set_seconds_left(self, seconds: float) -> None:
        self._player.set_seconds_left(seconds)

    def service_seconds(self) -> float:
        return self._player.service_seconds()

    def effort(self) -> Effort:
        return self._player.effort()

    def cpu_seconds(self) -> float | None:
        return self._player.cpu_seconds()

    def stop(self) -> Aftermath:
        aftermath = self._player.stop()
        self.script.outputs = {**self.script.outputs, **aftermath.outputs}
        return aftermath


@dataclass(frozen=True)
class Failure:
    """A bad reply or a fault that replaces reply number `at`, and later replies if `is_lasting` is set."""

    at: int
    instead: Raw | EntryFault
    is_lasting: bool = False


class ScriptedPlayer(Player):
    """Replies from a script, except for an injected failure. Times out if asked far beyond the script."""

    def __init__(self, script: Script, failure: Failure | None = None) -> None:
        self._script, self._failure, self._asked = script, failure, -1
        self._remaining: dict[str, deque[Raw]] = {}
        for ask, raw in script.replies:
            self._remaining.setdefault(ask.function, deque()).append(raw)

    def put(self, ask: Ask) -> None:
        self._function, self._asked = ask.function, self._asked + 1

    def reply(self, deadline: float) -> Raw:
        if self._asked > 2 * len(self._script.replies) + SPARE_QUESTIONS:
            raise EntryTimedOut("The entry used up its time.")
        known = self._remaining.get(self._function)
        raw = known and (known.popleft() if len(known) > 1 else known[0])
        if (failure := self._failure) and self._applies(failure):
            if isinstance(failure.instead, EntryFault):
                raise failure.instead.with_traceback(None)
            return failure.instead
        if not isinstance(raw, Raw):
            raise EntryFault("The entry raised an exception.")
        return raw

    def assign(self, assignment: Assignment) -> None:
        pass

    def launch(self, request: RunEntry, *, is_dialogue: bool) -> Process:
        """Start the real program. After a failure it gets no input, so it crashes or prints nonsense."""
        assert self._script.launch
        return self._script.launch(
            replace(request, stdin=b"") if self._failure else request, is_dialogue=is_dialogue
        )

    def stop(self) -> Aftermath:
        return Aftermath(outputs=self._script.outputs)

    def _applies(self, failure: Failure) -> bool:
        if not (failure.is_lasting and self._asked > failure.at):
            return self._asked == failure.at
        is_fault = isinstance(failure.instead, EntryFault)
        return is_fault or self._function == self._script.replies[failure.at][0].function
