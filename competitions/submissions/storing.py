"""Storing an entry, and making the submissions that nobody uploads."""

from django.utils import timezone

from challenges.contracts.submission_kind import Entry
from competitions import blobs
from competitions.models import Ledger, Phase, Submission, Team
from competitions.refusal import Refusal
from competitions.submissions import numbering
from scoring.ledger import Division


def enter_directly(team: Team, phase: Phase, entry: Entry, division: Division | None = None) -> Submission:
    """A submission that nobody uploaded, and that needs no verdict. Call it in a transaction."""
    (key, label), now = division or ("", ""), timezone.now()
    return Submission.objects.create(
        competition=team.competition,
        phase=phase,
        team=team,
        number=numbering.next_submission(Ledger.lock(team.competition_id), now),
        filename=entry.filename,
        digest=stored(entry.content),
        size=len(entry.content),
        is_upload=False,
        division=key[:255],
        division_label=label,
        status=Submission.Status.SUCCEEDED,
        submitted_at=now,
        finished_at=now,
    )


def stored(content: bytes) -> str:
    try:
        return blobs.store(content)
    except OSError as error:
        message = (
            f"The server could not store the file ({error.strerror}). Tell the organizer, and try again."
        )
        raise Refusal("storage_failed", message, retry_after=30) from error
