"""Lets several players think at once, and charges each only for its own time.

On a busy host the wall clock would charge a bot for its rivals' work. So a bot's time is the CPU time that
it uses plus the time that it is seen asleep. Whatever cannot be seen counts in its favour. CPU time that it
uses between two questions is charged to the second, so that no bot can load the host for free.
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


class Allowance(NamedTuple):
    prompt: float  # a reply within this, by the wall clock, needs no closer look
    patience: float  # of the player's own seconds, after which the wait is given up
    left: float  # the same by the wall clock


class TimedRequest:
    """One question to one player. When it is over, it has a `raw` reply, a `fault`, or neither in time."""

    def __init__(self, player: Player, ask: Ask, allowance: Allowance, paid: float = math.inf) -> None:
        """`paid` is that of the player's last thought."""
        self.ask = ask
        self.raw: bytes | str | None = None
        self.fault: EntryFault | None = None
        self.is_over = False
        self.wall_seconds = self._slept = self._worked = 0.0
        self._player, self._allowance = player, allowance
        used = player.cpu_seconds()
        self._first = self._last = Effort.unmeasured() if used is None else Effort(used, is_busy=False)
        self._carried = 0 if used is None else max(0, used - paid)
        self.asked_at = self._looked_at = time.monotonic()
        try:
            player.put(ask)
        except EntryFault as fault:
            self._end(fault)

    @property
    def own_seconds(self) -> float:
        spent = self._worked + self._slept
        return self._carried + max(0, min(spent, self.wall_seconds) if self.is_over else spent)

    @property
    def paid(self) -> float:
        """The reading of the player's CPU clock up to which it has been charged."""
        return self._first.cpu_seconds + self._worked

    def listen(self, until: float) -> None:
        try:
            self.raw = self._player.reply(until)
        except TimeoutError:
            return
        except EntryFault as fault:
            self.fault = fault
        self._end(self.fault)
        if self._carried + self.wall_seconds > self._allowance.prompt:
            self._worked = self._work_shown_by(self._player.effort())
        else:
            self._worked, self._slept = self.wall_seconds, 0

    def look(self) -> None:
        effort, now = self._player.effort(), time.monotonic()
        self.listen(-math.inf)  # a player that has replied is asleep too, but no longer on the clock
        if self.is_over:
            return
        if not (effort.is_busy or self._last.is_busy):
            worked = effort.cpu_seconds - self._last.cpu_seconds
            self._slept += max(0, min(now - self._looked_at - worked, MAX_SLEEP_PER_POLL_SECONDS))
        self._last, self._looked_at = effort, now
        self._worked = self._work_shown_by(effort)
        if self.own_seconds > self._allowance.patience or now - self.asked_at > self._allowance.left:
            self._end(None)

    def _work_shown_by(self, effort: Effort) -> float:
        if effort.is_measured and self._first.is_measured:
            return effort.cpu_seconds - self._first.cpu_seconds
        return time.monotonic() - self.asked_at - self._slept

    def _end(self, fault: EntryFault | None) -> None:
        self.is_over, self.fault, self.wall_seconds = True, fault, time.monotonic() - self.asked_at


def wait_for(thoughts: Sequence[TimedRequest], prompt: float) -> None:
    """Looks cost CPU time, so the first waits until quick players have replied."""
    pause = min(max(POLL_INTERVAL_SECONDS, prompt / 5), FIRST_POLL_SECONDS)
    while pending := [thought for thought in thoughts if not thought.is_over]:
        until, pause = time.monotonic() + pause, POLL_INTERVAL_SECONDS
        for thought in pending:
            thought.listen(until)
        for thought in pending:
            if not thought.is_over:
                thought.look()
