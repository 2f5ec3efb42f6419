"""Exceptions that say who caused a failure. Any other exception counts as the platform's failure."""

from scoring.values import Status


class EntryFault(Exception):
    """The entry did something wrong, and its team bears the cost.

    `verdict` is shown for every run, so it must contain no text that the entry chose, which could leak hidden
    data. Such text goes into `detail`, which a team sees only for runs on public seeds.
    """

    status = Status.FAILED
    is_free = False  # whether the submission counts towards none of its team's limits

    def __init__(self, verdict: str, detail: str = "") -> None:
        super().__init__(f"{verdict} {detail}".strip())
        self.verdict = verdict
        self.detail = detail


class EntryRejected(EntryFault):
    """The entry was refused before it ran."""

    status = Status.REJECTED


class CompileError(EntryRejected):
    """The program does not compile. `detail` has the compiler's messages. It costs the team nothing."""

    is_free = True


class ScoringFailed(EntryFault):
    """The organizer's scoring program could not score the entry. Either may be at fault, so it is free."""

    is_free = True


class EntryLost(EntryFault):
    """The entry's process ended, or broke the protocol, so it can answer no more questions."""


class EntryTimedOut(EntryLost):
    """The entry used up its time."""

    status = Status.TIMED_OUT


class ChallengeError(Exception):
    """The challenge has a bug. It costs the team nothing."""


class ServiceFailure(Exception):
    """A service that the operator provides, such as a model provider, is not working."""

    def __init__(self, what: str, *, retry_after: float | None = None) -> None:
        super().__init__(what)
        self.retry_after = retry_after  # seconds before the run is worth trying again


class ReplayError(ValueError):
    """A file is not a valid replay. The message says why."""
