"""The base class for players whose entry runs as a process in a sandbox."""

import signal
import time

from challenges.contracts.faults import EntryFault, EntryLost, EntryTimedOut
from challenges.contracts.submission_kind import Aftermath, Player
from sandboxing.channel import Channel, ChannelClosed, MessageTooLarge
from sandboxing.contract import Effort, Limit, Limits, Process, Program, Sandbox, SandboxFailure

START_SECONDS = 60


class SandboxPlayer(Player):
    subject = "entry"  # what verdicts call the program

    def __init__(self, sandbox: Sandbox, limits: Limits) -> None:
        self._sandbox, self._limits = sandbox, limits
        self._process: Process | None = None
        self._unsent = b""  # of the current question

    def effort(self) -> Effort:
        return self._process.effort() if self._process else Effort.unmeasured()

    def cpu_seconds(self) -> float | None:
        return self._process.cpu_seconds() if self._process else None

    def stop(self) -> Aftermath:
        process, self._process = self._process, None
        if process is None:
            return Aftermath()
        end = process.stop()
        fault = self._limit_fault(end.limit) if end.limit else None
        return Aftermath(
            log=end.log, cpu_seconds=end.cpu_seconds, peak_memory_mb=end.peak_memory_mb, fault=fault
        )

    def _start(self, program: Program, failure: str, first_input: bytes = b"") -> None:
        """Start the program and wait until it is ready. Raises SandboxFailure with `failure` otherwise."""
        self._process = self._sandbox.start(program)
        self._channel = Channel(self._process)
        deadline = time.monotonic() + START_SECONDS
        try:
            if first_input:
                self._process.write(first_input, deadline)
            self._channel.receive(0, deadline)
        except (ChannelClosed, ConnectionError, MessageTooLarge, TimeoutError):
            ending = self._process.stop(grace_seconds=1)
            reason = f"It passed {self._limits.describe(ending.limit)}." if ending.limit else ending.log
            raise SandboxFailure(f"{failure} {reason}") from None

    def _send(self, deadline: float) -> bool:
        """Send as much of the question as possible, and return whether all of it has been sent."""
        assert self._process
        try:
            self._unsent = self._unsent[self._process.offer(self._unsent, deadline) :]
        except ConnectionError:
            raise self._ending() from None
        return not self._unsent

    def _ending(self) -> EntryFault:
        """Stop a process that has closed its output, and return why it ended."""
        assert self._process
        ending = self._process.stop(grace_seconds=1)
        if ending.limit:
            return self._limit_fault(ending.limit)
        return EntryLost("The entry's process ended before the run did.", describe_exit(ending.code))

    def _limit_fault(self, limit: Limit) -> EntryFault:
        fault = EntryTimedOut if limit in (Limit.TIME, Limit.CPU) else EntryLost
        return fault(f"The {self.subject} passed {self._limits.describe(limit)}.")


def describe_exit(code: int) -> str:
    name = {128 + each.value: each.name for each in signal.Signals}.get(code)
    return f"It was killed by {name}." if name else f"Exit code {code}."
