"""Visitors' reports on claims."""

from django.db import transaction
from django.db.models import QuerySet

from competitions import audit
from competitions.models import Competition, Ledger
from competitions.refusal import Refusal
from competitions.teams import rate_limits
from formats.lab.models import Claim, Report

MAX_OPEN_ON_A_CLAIM = 20
MAX_A_MINUTE = 5


@transaction.atomic
def send(claim: Claim, text: str, address: str) -> None:
    """Save a report that came from this IP address. Raises Refusal."""
    if not text.strip():
        raise Refusal("invalid", "Say what is wrong with the claim.")
    rate_limits.spend(f"reports-{address}", MAX_A_MINUTE, f"You may send {MAX_A_MINUTE} reports a minute.")
    Ledger.lock(claim.submission.competition_id)
    if claim.reports.filter(is_open=True).count() >= MAX_OPEN_ON_A_CLAIM:
        raise Refusal("throttled", f"This claim has {MAX_OPEN_ON_A_CLAIM} reports that await a maintainer.")
    claim.reports.create(text=text)


@transaction.atomic
def close(claim: Claim, last_seen: int, who: object) -> None:
    """Close the claim's reports up to the last one that the maintainer has seen."""
    if claim.reports.filter(is_open=True, pk__lte=last_seen).update(is_open=False):
        audit.note(claim.submission.competition_id, who, f"Closed the reports on {claim}.")


def reported(competition: Competition) -> QuerySet[Claim]:
    still_open = Report.objects.filter(is_open=True).values("claim")
    return Claim.objects.filter(submission__competition=competition, pk__in=still_open).order_by("pk")
