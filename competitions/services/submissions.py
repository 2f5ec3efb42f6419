"""Accepting an entry."""

import math
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from challenges.faults import EntryRejected
from challenges.submission import Entry
from competitions import blobs
from competitions.boards import keeper
from competitions.limits import History, wait_for
from competitions.models import Ledger, Phase, Submission, Team
from competitions.services import planning
from competitions.services.refusal import Refusal
from scoring.ledger import Action


def submit(team: Team, entry: Entry, idempotency_key: str = "") -> tuple[Submission, bool]:
    """The submission, and whether it is new. Raises Refusal, which costs the team nothing."""
    competition = team.competition
    try:
        for kind in competition.format.kinds.values():
            kind.check(entry)
    except EntryRejected as rejection:
        raise Refusal("entry_refused", str(rejection)) from None
    with transaction.atomic():
        ledger = Ledger.lock(competition.pk)  # the limits are checked and used up as one step
        if earlier := _sent_before(team, entry, idempotency_key):
            return earlier, False
        now = timezone.now()
        phase = competition.current_phase(now)
        if refusal := obstacle(team, phase, now):
            raise refusal
        submission = Submission.objects.create(
            competition=competition,
            phase=phase,
            team=team,
            number=ledger.next_submission(),
            filename=entry.filename,
            digest=_stored(entry),
            size=len(entry.content),
            idempotency_key=idempotency_key,
            submitted_at=now,
        )
        planning.advance(submission)
        keeper().refresh(phase)
    return submission, True


def obstacle(team: Team, phase: Phase, now: datetime) -> Refusal | None:
    """Why the team cannot submit now, if it cannot."""
    ruling = team.rulings.last()
    if ruling and ruling.action == Action.DISQUALIFY:
        return Refusal("disqualified", "Your team is disqualified. Talk to the organizer.")
    if phase.state(now) != "open":
        if coming := phase.competition.phases.filter(starts_at__gt=now).first():
            opening = f"Submissions open at {coming.starts_at:%Y-%m-%d %H:%M %Z}. Submit then."
            return Refusal("not_open", opening, math.ceil((coming.starts_at - now).total_seconds()))
        return Refusal("not_open", "The competition is over, and takes no more entries.")
    if wait := wait_for(phase.allowance, _history(team, phase, now), now):
        return Refusal(wait.code, wait.reason, wait.seconds)
    return None


def _history(team: Team, phase: Phase, now: datetime) -> History:
    own = team.submissions.filter(phase=phase)
    window_start = now - timedelta(seconds=phase.failure_window_seconds)
    failures = own.filter(status__in=Submission.FAILURES, finished_at__gt=window_start)
    # One held entry is free. More would let a team that can confuse the model stack them past the cooldown.
    held = own.filter(status=Submission.Status.HELD).count()
    return History(
        in_flight=own.filter(status__in=Submission.UNFINISHED).count() + max(0, held - 1),
        last_scored=own.filter(status=Submission.Status.SUCCEEDED).aggregate(at=Max("finished_at"))["at"],
        failures=[moment for moment in failures.values_list("finished_at", flat=True) if moment],
    )


def _sent_before(team: Team, entry: Entry, key: str) -> Submission | None:
    earlier = team.submissions.filter(idempotency_key=key).first() if key else None
    if earlier and earlier.digest != blobs.digest_of(entry.content):
        message = f"Submission {earlier.number} used this Idempotency-Key for another file. Send a new key."
        raise Refusal("idempotency_key_reused", message)
    return earlier


def _stored(entry: Entry) -> str:
    try:
        return blobs.store(entry.content)
    except OSError as error:
        message = (
            f"The server could not store the file ({error.strerror}). Tell the organizer, and try again."
        )
        raise Refusal("storage_failed", message, retry_after=30) from error
