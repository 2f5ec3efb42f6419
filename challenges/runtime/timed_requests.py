"""Asks several players at once, and charges each player only for its own time.

On a busy host, the wall clock would charge a bot for its rivals' work. So a bot's time is its CPU time plus
the time that it is seen asleep. Time that cannot be observed is not charged. CPU time used between two
questions is charged to the second question, so that no bot can load the host for free.
"""

import math
import time
from collections.abc import Sequence
from typing import NamedTuple

from challenges.contracts.faults import EntryFault
from challenges.contracts.requests import Ask
from challenges.contracts.submission_kind import Player
from sandboxing.contract import Effort

POLL_INTERVAL_SECONDS = 0.004
FIRST_POLL_SECONDS = 0.012  # at the latest
MAX_SLEEP_PER_POLL_SECONDS = 0.02  # a longer gap means that the referee was held up, and perhaps the bot too


class TimeLimits(NamedTuple):
    on_time: float  # a reply within this wall-clock time needs no CPU measurement
    timeout: float  # stop waiting after this much of the player's own time
    wall_timeout: float  # stop waiting after this much wall-clock time


class TimedRequest:
    """One question to one player. It ends with a `raw` reply, a `fault`, or neither after a timeout."""

    def __init__(self, player: Player, ask: Ask, limits: TimeLimits, charged: float = math.inf) -> None:
        """`charged` is `cpu_charged` of the player's previous request."""
        self.ask = ask
        self.raw: bytes | str | None = None
        self.fault: EntryFault | None = None
        self.is_over = False
        self.wall_seconds = self._slept = self._worked = 0.0
        self._player, self._limits = player, limits
        used = player.cpu_seconds()
        self._first = self._last = Effort.unmeasured() if used is None else Effort(used, is_busy=False)
        self._carried = 0 if used is None else max(0, used - charged)
        self.asked_at = self._polled_at = time.monotonic()
        try:
            player.put(ask)
        except EntryFault as fault:
            self._end(fault)

    @property
    def own_seconds(self) -> float:
        spent = self._worked + self._slept
        return self._carried + max(0, min(spent, self.wall_seconds) if self.is_over else spent)

    @property
    def cpu_charged(self) -> float:
        """The player's total CPU seconds that have been charged so far, including this request."""
        return self._first.cpu_seconds + self._worked

    def listen(self, until: float) -> None:
        try:
            self.raw = self._player.reply(until)
        except TimeoutError:
            return
        except EntryFault as fault:
            self.fault = fault
        self._end(self.fault)
        if self._carried + self.wall_seconds > self._limits.on_time:
            self._worked = self._cpu_used(self._player.effort())
        else:
            self._worked, self._slept = self.wall_seconds, 0

    def poll(self) -> None:
        effort, now = self._player.effort(), time.monotonic()
        self.listen(-math.inf)  # a player that has replied is asleep too, but no longer on the clock
        if self.is_over:
            return
        if not (effort.is_busy or self._last.is_busy):
            worked = effort.cpu_seconds - self._last.cpu_seconds
            self._slept += max(0, min(now - self._polled_at - worked, MAX_SLEEP_PER_POLL_SECONDS))
        self._last, self._polled_at = effort, now
        self._worked = self._cpu_used(effort)
        if self.own_seconds > self._limits.timeout or now - self.asked_at > self._limits.wall_timeout:
            self._end(None)

    def _cpu_used(self, effort: Effort) -> float:
        if effort.is_measured and self._first.is_measured:
            return effort.cpu_seconds - self._first.cpu_seconds
        return time.monotonic() - self.asked_at - self._slept

    def _end(self, fault: EntryFault | None) -> None:
        self.is_over, self.fault, self.wall_seconds = True, fault, time.monotonic() - self.asked_at


def wait_for(requests: Sequence[TimedRequest], on_time: float) -> None:
    """Wait until every request ends. Polling costs CPU time, so the first poll waits for quick replies."""
    pause = min(max(POLL_INTERVAL_SECONDS, on_time / 5), FIRST_POLL_SECONDS)
    while pending := [request for request in requests if not request.is_over]:
        until, pause = time.monotonic() + pause, POLL_INTERVAL_SECONDS
        for request in pending:
            request.listen(until)
        for request in pending:
            if not request.is_over:
                request.poll()
