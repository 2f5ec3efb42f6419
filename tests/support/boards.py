"""Checks on stored boards, and a way to interrupt their recomputation."""

from collections import Counter

from leaderboards import recomputing, row_storage
from leaderboards.models import Tally


def shown(event):
    return event.board()["updating"], [team for team, _ in event.standings("score")]


def meanwhile(monkeypatch, function, module=row_storage, name="encoded"):
    """Call the function once, in the middle of the next rebuild."""
    real = getattr(module, name)

    def interrupted(*arguments):
        monkeypatch.setattr(module, name, real)
        function()
        return real(*arguments)

    monkeypatch.setattr(module, name, interrupted)


def assert_is_exact(phase, *, is_public=True):
    tally, due = (
        Tally.objects.current(phase, is_public=is_public).get(),
        recomputing.recompute(phase, is_public=is_public),
    )
    assert {(row.table, row.key): row.as_value() for row in tally.rows.all()} == due.rows
    assert (tally.is_exact, tally.summary, tally.sizes) == (
        True,
        due.summary,
        Counter(table for table, _ in due.rows),
    )
