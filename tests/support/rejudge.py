"""A rejudge, started and applied in the admin."""

from competitions.judging import rejudge_previews
from competitions.models import Batch
from leaderboards import recomputing
from leaderboards.models import Row
from tests.support.event import work


def started(event, **selection):
    page = event.press("rejudge/", "", phase=event.phase.pk, reason="A bug.", **selection)
    return Batch.objects.filter(state="open").first() or page


def applied(event, **selection):
    """What its preview said."""
    batch = started(event, **selection)
    work()
    changes = rejudge_previews.preview(batch)
    assert "Applied" in event.press(f"batches/{batch.pk}/", "apply")
    stored = Row.objects.public(event.phase).filter(table="standings")
    assert [row.cells for row in stored] == [
        row.cells for row in recomputing.recompute(event.phase).ranked("standings")
    ]
    return changes
