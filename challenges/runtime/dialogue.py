"""Passes the output of an entry's program and of a judge's command to each other, until both have ended."""

import threading
import time
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import replace

from challenges.contracts.requests import Dialogue, Interact
from challenges.runtime.execution import SPARE_SECONDS, deadline_for, stopped
from sandboxing.contract import Limit, Process, SandboxFailure

POLL_INTERVAL_SECONDS = 0.05


def converse(request: Interact, entry: Process, judge: Process, printed: bytes) -> Dialogue:
    """`printed` is what the judge has printed already. Raises SandboxFailure."""
    relay, started = _Relay(), time.monotonic()
    deadline = max(deadline_for(request.entry.limits), deadline_for(request.judge.limits))
    is_deadlocked = False
    with ThreadPoolExecutor(2) as threads:
        sides = [
            threads.submit(relay.forward, entry, judge),
            threads.submit(relay.forward, judge, entry, printed),
        ]
        try:
            while (waited := wait(sides, POLL_INTERVAL_SECONDS, FIRST_EXCEPTION)).not_done:
                for side in waited.done:
                    side.result()
                if time.monotonic() > deadline:
                    raise SandboxFailure("The sandbox did not stop a dialogue at its time limit.")
                if entry not in relay.ended and relay.idle_seconds >= request.idle_seconds:
                    is_deadlocked = True
                    break
        finally:
            relay.stopping.set()
    for side in sides:
        side.result()
    # A side whose output has ended may still need a moment to exit.
    ends = [stopped(each, started, SPARE_SECONDS * (each in relay.ended)) for each in (entry, judge)]
    own = replace(ends[0], limit=ends[0].limit or Limit.TIME) if is_deadlocked else ends[0]
    return Dialogue(own, ends[1], judge_ended_first=relay.ended[:1] == [judge])


class _Relay:
    """Each process is read and sampled by one thread, and written to by the other."""

    def __init__(self) -> None:
        self.ended: list[Process] = []  # a side learns of the other's end only after it is listed here
        self.stopping = threading.Event()
        self._idle_polls: dict[Process, int] = {}

    @property
    def idle_seconds(self) -> float:
        """How long every running side has been seen asleep. Polls are counted, so a busy host adds none."""
        running = (polls for process, polls in list(self._idle_polls.items()) if process not in self.ended)
        return min(running, default=0) * POLL_INTERVAL_SECONDS

    def forward(self, source: Process, target: Process, unsent: bytes = b"") -> None:
        self._idle_polls[source] = 0
        while not self.stopping.is_set():
            deadline, sent = time.monotonic() + POLL_INTERVAL_SECONDS, 0
            try:
                if not (unsent := unsent or source.read(deadline)):
                    self.ended.append(source)
                    target.close_input()
                    return
                sent = target.offer(unsent, deadline)
            except TimeoutError:
                pass
            except BrokenPipeError:  # keep reading, or the source would block or die before it can end
                sent = len(unsent)
            unsent = unsent[sent:]
            is_active = sent or source.effort().is_busy
            self._idle_polls[source] = 0 if is_active else self._idle_polls[source] + 1
