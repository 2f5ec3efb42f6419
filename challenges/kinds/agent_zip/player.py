"""The referee's side of the exchange with an agent in its sandbox."""

import json
import math
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from challenges.contracts.faults import ChallengeError, EntryFault, EntryLost
from challenges.contracts.requests import FEEDBACK_PREFIX, MAX_HANDED_IN_BYTES, Ask, Assignment
from challenges.contracts.submission_kind import Aftermath, Entry
from challenges.files.archive import Archive
from challenges.kinds.agent_zip import guest
from challenges.kinds.agent_zip.broker import Broker
from challenges.kinds.agent_zip.manifest import Manifest
from challenges.kinds.sandbox_player import SandboxPlayer
from sandboxing.channel import ChannelClosed, MessageTooLarge
from sandboxing.contract import Limits, Program, Sandbox
from sandboxing.files import Executable, write_tree

MAX_MESSAGE_BYTES = MAX_HANDED_IN_BYTES + 1024
CHANNEL_BROKEN = "The agent broke the channel between its sandbox and the referee."


class Agent(NamedTuple):
    archive: Archive
    manifest: Manifest
    install: Callable[[], Path | None]  # installs the dependencies, if any, and returns their folder


class AgentPlayer(SandboxPlayer):
    """Replies to "protocol" with its version, and to "work" when the agent wants feedback or is done."""

    subject = "agent"

    def __init__(self, entry: Entry, opener: Callable[[], Agent], sandbox: Sandbox, limits: Limits) -> None:
        super().__init__(sandbox, limits)
        self._entry, self._open_agent, self._cleanup = entry, opener, ExitStack()
        self._seconds_left, self._service_seconds = math.inf, 0.0

    @cached_property
    def _agent(self) -> Agent:
        """Open the zip only at the first question, so that a rejection is reported like any other fault."""
        return self._open_agent()

    def prepare(self) -> None:
        assert self._agent

    def assign(self, assignment: Assignment) -> None:
        self._assignment, self._trials_left = assignment, assignment.trials
        self._outputs: dict[str, bytes] = {}
        models = assignment.models
        self._broker = models and self._cleanup.enter_context(Broker(models, self._entry))
        self._start(self._program(assignment), "The agent's sandbox did not start.")

    def put(self, ask: Ask) -> None:
        if ask.function != "protocol" and (ask.function != "work" or not self._process):
            raise ChallengeError(f"An agent cannot be asked {ask.function!r} now.")
        self._ask, self._is_sent = ask, False

    def reply(self, deadline: float) -> bytes | str:
        if self._ask.function == "protocol":
            return json.dumps(self._agent.manifest.protocol.version)
        try:
            if not self._is_sent:
                self._is_sent = True
                self._send_question()
            while (reply := self._serve(deadline)) is None:
                if time.monotonic() > deadline:
                    raise TimeoutError
        except ChannelClosed:
            raise self._ending() from None
        except MessageTooLarge:
            raise EntryLost(CHANNEL_BROKEN) from None
        return reply

    def set_seconds_left(self, seconds: float) -> None:
        self._seconds_left = seconds

    def service_seconds(self) -> float:
        return self._service_seconds

    def stop(self) -> Aftermath:
        with self._cleanup:
            if self._process is None:
                return Aftermath()
            aftermath = super().stop()
        usage = dict(self._broker.usage) if self._broker else {}
        return replace(aftermath, outputs=self._outputs, usage=usage)

    def _program(self, assignment: Assignment) -> Program:
        folder = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="podium-")))
        # Every file is made executable, because a zip from Windows has no file modes.
        own = ((name, Executable(content)) for name, content in self._agent.archive.items())
        folders = {"/agent": write_tree(folder / "agent", own)}
        folders["/workspace/input"] = write_tree(folder / "input", assignment.inputs.items())
        if assignment.worktree:
            folders["/original"] = write_tree(folder / "original", assignment.worktree.items())
        if installed := self._agent.install():
            folders["/dependencies"] = installed
        plan = {
            "entrypoint": self._agent.manifest.entrypoint,
            "outputs": self._output_names(),
            "derive": assignment.derive,
            "derived": assignment.DERIVED,
            "has_models": bool(assignment.models),
            "max_bytes": MAX_HANDED_IN_BYTES,
        }
        models = {"PODIUM_MODELS": ",".join(self._broker.models)} if self._broker else {}
        return Program(
            command=("python", "-S", "_guest.py"),
            files={"_guest.py": Path(guest.__file__).read_bytes(), "plan.json": json.dumps(plan).encode()},
            environment={**assignment.environment, **models, "PODIUM_TRIALS": str(assignment.trials)},
            limits=self._limits,
            folders=folders,
            workspace="/workspace",
            toolchain=True,
        )

    def _output_names(self) -> list[str]:
        return [*self._assignment.outputs, *([Assignment.DERIVED] if self._assignment.derive else [])]

    @contextmanager
    def _serving(self) -> Iterator[float]:
        """Time work done for the agent. It cannot be resumed, so the yielded deadline is the budget's end."""
        started, excused = time.monotonic(), self._excused_seconds()
        try:
            yield started + self._seconds_left
        finally:
            self._service_seconds += time.monotonic() - started - (self._excused_seconds() - excused)

    def _excused_seconds(self) -> float:
        return self._broker.excused_seconds if self._broker else 0

    def _send_question(self) -> None:
        with self._serving() as deadline:
            if (answer := self._ask.arguments[0]) is None:
                self._channel.send(guest.GO, b"", deadline)
            else:
                self._answer([json.dumps({**answer, "trials_left": self._trials_left}).encode()], deadline)

    def _serve(self, deadline: float) -> bytes | None:
        """Handle one message. Return the reply for the challenge, or None if there is none yet."""
        tag, body = self._channel.receive(MAX_MESSAGE_BYTES, deadline)
        head, _, rest = body.partition(b"\n")
        match tag:
            case guest.CALL if self._broker:
                route = head.decode(errors="replace")
                with self._serving() as end, closing(self._broker.answer(route, rest, end)) as pieces:
                    self._answer(pieces, end)
            case guest.TRIAL if self._trials_left:
                self._trials_left -= 1
                return FEEDBACK_PREFIX + body
            case guest.TRIAL:
                refusal = {"status": "refused", "message": "No trials are left.", "trials_left": 0}
                with self._serving() as end:
                    self._answer([json.dumps(refusal).encode()], end)
            case guest.FILE if (name := head.decode(errors="replace")) in self._output_names():
                self._outputs[name] = rest
            case guest.DONE if body == b"0":
                return b""
            case guest.DONE:
                code = body[:10].decode(errors="replace")
                how = f"It was killed by signal {code[1:]}." if code.startswith("-") else f"Exit code {code}."
                raise EntryLost("The agent crashed.", how if how.isprintable() else "")
            case _:
                raise EntryLost(CHANNEL_BROKEN)
        return None

    def _answer(self, pieces: Iterable[bytes], deadline: float) -> None:
        """Send an answer. The agent may exit without reading it, and its earlier messages still count."""
        deadline -= self._excused_seconds()  # so that only what is excused from now on extends it
        for piece in pieces:
            with suppress(ChannelClosed):
                self._channel.send(guest.PIECE, piece, deadline + self._excused_seconds())
        with suppress(ChannelClosed):
            self._channel.send(guest.END, b"", deadline + self._excused_seconds())

    def _ending(self) -> EntryFault:
        assert self._process
        limit = self._process.stop(grace_seconds=1).limit
        return self._limit_fault(limit) if limit else EntryLost(CHANNEL_BROKEN)
