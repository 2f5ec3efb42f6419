"""The base class for challenges with several bots, and the timing rules that they share."""

from dataclasses import dataclass

from pydantic import Field

from challenges.contracts.challenge import Challenge
from challenges.contracts.faults import EntryFault, EntryLost, EntryTimedOut

MAX_SEATS = 64


class Arena(Challenge):
    """A challenge for several bots, which yields `Turn`s. The driver gives strikes and removes bots.

    Its limits count a bot's own time. Time spent waiting for a CPU counts only against `budget_seconds`.
    """

    seats: int = Field(default=2, ge=2, le=MAX_SEATS, description="The bots in a match.")
    setup_seconds: float = Field(default=2, gt=0, description="The time for the import and the set-up call.")
    decision_ms: float = Field(default=50, gt=0, description="A decision that takes longer is a strike.")
    silence_seconds: float = Field(default=1, gt=0, description="A bot that is silent for this long is out.")
    late_share: float = Field(default=0.2, ge=0, le=1, description="A bot that is late more often is out.")
    late_sample: int = Field(default=50, ge=1, description="The decisions made before late_share applies.")
    delay_seconds: float = Field(default=20, gt=0, description="A bot whose lateness adds up to this is out.")
    trial_faults: int = Field(default=0, ge=0, description="The errors and invalid moves allowed in a trial.")
    budget_seconds: float = Field(
        default=300, gt=0, description="A bot's wall-clock time for a match, however busy the server is."
    )


@dataclass
class SeatReport:
    """One bot's strikes and faults in a match."""

    decisions: int = 0
    late: int = 0
    faulty: int = 0  # raised or invalid
    strikes: int = 0  # late, faulty or both
    delay_seconds: float = 0
    first_fault: EntryFault | None = None
    first_late: EntryFault | None = None
    out: EntryFault | None = None  # why the bot was removed from the match

    @property
    def fault(self) -> EntryFault | None:
        """The most important fault to show to the team."""
        return self.out or self.first_fault or self.first_late

    def accepts_setup(self, arena: Arena, seconds: float, fault: EntryFault | None) -> bool:
        if seconds > arena.setup_seconds:
            fault = EntryTimedOut(f"The entry took more than {arena.setup_seconds:g} s to set up.")
        self.out = fault
        return not fault

    def accepts_decision(self, arena: Arena, seconds: float, fault: EntryFault | None) -> bool:
        """Count a decision that took `seconds`, and return whether it was valid and on time."""
        delay = seconds - arena.decision_ms / 1000
        self.decisions += 1
        if delay > 0:
            self.late += 1
            self.delay_seconds += delay
            self.first_late = self.first_late or EntryFault(
                f"The entry took more than {arena.decision_ms:g} ms for a decision.",
                f"The first was number {self.decisions}, at {seconds * 1000:.0f} ms.",
            )
        self.faulty += fault is not None
        self.strikes += delay > 0 or fault is not None
        self.first_fault = self.first_fault or fault
        self.out = fault if isinstance(fault, EntryLost) else self._too_slow(arena)
        return delay <= 0 and not fault

    def trial_fault(self, arena: Arena) -> EntryFault | None:
        """Return the fault that fails this bot's trial, or None if the bot passes."""
        return self.out or (self.first_fault if self.faulty > arena.trial_faults else None)

    def _too_slow(self, arena: Arena) -> EntryFault | None:
        if self.decisions >= arena.late_sample and self.late > arena.late_share * self.decisions:
            share = f"{self.late} of its {self.decisions} decisions"
            return EntryTimedOut(f"The entry took more than {arena.decision_ms:g} ms for {share}.")
        if self.delay_seconds >= arena.delay_seconds:
            return EntryTimedOut(f"The entry's lateness added up to {arena.delay_seconds:g} s.")
        return None
