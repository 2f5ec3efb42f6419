"""An organizer's decisions, appended to the ledger."""

from django.db import transaction

from competitions.boards import keeper
from competitions.models import Competition, Ledger, Ruling


@transaction.atomic
def append(ruling: Ruling) -> None:
    """Number and save a new ruling and recompute the boards."""
    subject = ruling.result or ruling.team or ruling.submission
    assert subject
    ruling.competition_id = subject.competition_id
    ruling.number = Ledger.lock(ruling.competition_id).next_record()
    ruling.save()
    refresh_boards(ruling.competition_id)


@transaction.atomic
def refresh_boards(competition_id: int) -> None:
    """Call it after any change to what the boards show, such as settings or a team's name."""
    Ledger.lock(competition_id)
    for phase in Competition.objects.get(pk=competition_id).phases.all():
        keeper().refresh(phase)
