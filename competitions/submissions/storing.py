"""Stores an entry, and creates the submissions that nobody uploads."""

from datetime import datetime

from django.utils import timezone

from challenges.contracts.submission_kind import Entry
from competitions import blobs
from competitions.models import Ledger, Phase, Submission, Team
from competitions.refusal import Refusal
from competitions.submissions import numbering
from scoring.ledger import Division


def enter_directly(team: Team, phase: Phase, entry: Entry, division: Division | None = None) -> Submission:
    """Create a submission that nobody uploaded, and that needs no verdict. Call this in a transaction."""
    (key, label), now = division or ("", ""), timezone.now()
    done = {"status": Submission.Status.SUCCEEDED, "finished_at": now}
    return create(team, phase, entry, now, is_upload=False, division=key[:255], division_label=label, **done)


def create(team: Team, phase: Phase, entry: Entry, now: datetime, **fields: object) -> Submission:
    """Store the entry, and create its submission with the next number. Call this in a transaction."""
    return Submission.objects.create(
        competition=phase.competition,
        phase=phase,
        team=team,
        number=numbering.next_submission(Ledger.lock(team.competition_id), now),
        filename=entry.filename,
        digest=stored(entry.content),
        size=len(entry.content),
        submitted_at=now,
        **fields,
    )


def stored(content: bytes) -> str:
    try:
        return blobs.store(content)
    except OSError as error:
        message = (
            f"The server could not store the file ({error.strerror}). Tell the organizer, and try again."
        )
        raise Refusal("storage_failed", message, retry_after=30) from error
