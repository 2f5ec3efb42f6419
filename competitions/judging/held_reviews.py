"""Applies an organizer's decision on an entry for which the model review gave no verdict."""

from django.db import transaction

from challenges.contracts.faults import EntryRejected
from challenges.runtime.driver import Report
from competitions.judging import rulings, runs
from competitions.models import Ruling, Run
from competitions.refusal import Refusal
from scoring.ledger import Action

NOT_HELD = "That review is no longer held: someone has dealt with it."


@transaction.atomic
def decide(run: Run, action: Action, reason: str, author_id: int) -> None:
    """Approve the entry, so that it is played, or reject it with a reason that its team can read."""
    if not runs.take_over(run):
        raise Refusal("not_held", NOT_HELD)
    rulings.append(Ruling(action=action, submission=run.submission, reason=reason, author_id=author_id))
    fault = None if action is Action.APPROVE else EntryRejected("An organizer rejected the entry.", reason)
    runs.finish(run, Report(fault=fault))
