"""A rejudge, started and applied in the admin."""

from competitions.models import Batch
from competitions.services import previews
from leaderboards import keeper
from tests.support.event import work


def started(event, **selection):
    page = event.press("rejudge/", "", phase=event.phase.pk, reason="A bug.", **selection)
    return Batch.objects.filter(state="open").first() or page


def applied(event, **selection):
    """What its preview said."""
    batch = started(event, **selection)
    work()
    changes = previews.changes(batch)
    assert "Applied" in event.press(f"batches/{batch.pk}/", "apply")
    stored = event.phase.board.rows.filter(table="standings")
    assert [row.cells for row in stored] == [
        row.cells for row in keeper.recompute(event.phase).ranked("standings")
    ]
    return changes
