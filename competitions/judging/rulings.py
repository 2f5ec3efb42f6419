"""Appends the decisions of organizers, maintainers and entrants to the ledger."""

from collections.abc import Iterable
from contextlib import suppress

from django.core.exceptions import ValidationError
from django.db import transaction

from competitions import audit, events, extensions
from competitions.boards import board_store
from competitions.models import Competition, Ledger, Ruling, Submission
from competitions.models.withdrawals import copies_of_void_entries
from scoring.ledger import ClaimStatus, claim_statuses

VOIDED = "An organizer voided its result, so it does not count."


@transaction.atomic
def append(ruling: Ruling) -> None:
    """Number and save a new ruling and recompute the boards. Raises Refusal."""
    append_without_refresh(ruling)
    if not ruling.is_hidden:
        refresh_boards(ruling.competition_id)


@transaction.atomic
def append_all(proposed: Iterable[Ruling]) -> list[Ruling]:
    """Append the rulings that are valid and change something, and return those."""
    made = []
    for ruling in proposed:
        with suppress(ValidationError):
            ruling.clean()
            append_without_refresh(ruling)
            made.append(ruling)
    for competition in {ruling.competition_id for ruling in made if not ruling.is_hidden}:
        refresh_boards(competition)
    return made


def append_without_refresh(ruling: Ruling) -> None:
    subject = ruling.batch.phase if ruling.batch else ruling.result or ruling.team or ruling.submission
    ruling.competition_id = subject.competition_id if subject else ruling.target.competition_key()  # type: ignore[union-attr]
    ruling.number = Ledger.lock(ruling.competition_id).next_number()
    for extension in extensions.installed():
        extension.check_ruling(ruling)
    ruling.save()
    author = ruling.author or f"The team {ruling.submission and ruling.submission.team}"
    audit.note(ruling.competition_id, author, ruling.summary())
    for extension in extensions.installed():
        extension.apply_ruling(ruling)
    events.publish(events.RulingMade(ruling.competition_id, ruling.pk))


@transaction.atomic
def refresh_boards(competition_id: int) -> None:
    """Refresh every phase's board. Call this after any change to what they show, such as a team's name."""
    Ledger.lock(competition_id)
    for phase in Competition.objects.get(pk=competition_id).phases.all():
        board_store().refresh(phase)


def claim_status(submission: Submission) -> ClaimStatus:
    """Return the claim's status. Prefetch the submission's rulings first."""
    ruled = (value for ruling in submission.rulings.all() for value in ruling.as_values())
    return claim_statuses(ruled).get(submission.number, ClaimStatus.UNVERIFIED)


def set_aside(submission: Submission) -> str:
    """Return why a ruling keeps the submission from counting, or "". Prefetch its runs and rulings first."""
    if submission.team.is_disqualified(submission.phase):
        return "Its team is disqualified, so it does not count."
    if submission.number in copies_of_void_entries(submission.phase):
        return "An organizer voided the entry that this is a copy of, so it does not count."
    is_void = any(run.result.is_void for run in submission.runs.all() if hasattr(run, "result"))
    return VOIDED if is_void else ""
