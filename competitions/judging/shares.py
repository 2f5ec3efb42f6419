"""Gives each lower priority a share of a slot's time, so that a busy event cannot starve it."""

from competitions.schedules.contract import Priority

SHARE = 1 / 8  # of the time that higher priorities take
DUE_SECONDS = 2


class Shares:
    """What one slot owes each priority, in seconds. A priority with no runs saves nothing up."""

    def __init__(self) -> None:
        self._owed = dict.fromkeys(map(int, Priority), 0.0)

    def due(self) -> int | None:
        """Return the priority whose turn it is, if there is one."""
        priority = max(self._owed, key=self._owed.__getitem__)
        return priority if self._owed[priority] >= DUE_SECONDS else None

    def spend(self, due: int | None, played: int, seconds: float) -> None:
        """Note that a run of the priority `played` took `seconds`, when it was the turn of `due`."""
        if due is not None:
            self._owed[due] = self._owed[due] - seconds if due == played else 0
        for priority in (each for each in self._owed if each > played):
            self._owed[priority] += seconds * SHARE
