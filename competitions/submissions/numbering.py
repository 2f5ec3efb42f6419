"""Numbers submissions and their matches without revealing how many a frozen board hides.

Numbers normally run 1, 2, 3. From a freeze until the reveal, they follow the clock instead: the last
public number, plus ten for each second since the freeze. They still rise, and are the same whatever
rivals have submitted. Call these functions under the competition's lock.
"""

from datetime import datetime, timedelta

from django.db.models import Max

from competitions.models import Ledger, Phase, Run, Submission

STEP = timedelta(seconds=0.1)
MAX_CLOCK_NUMBER = 2_000_000_000  # leaves room in a 32-bit column


def next_submission(ledger: Ledger, at: datetime) -> int:
    if frozen_at := _frozen_at(ledger, at):
        public = Submission.objects.filter(competition=ledger.pk, submitted_at__lt=frozen_at)
        last = public.aggregate(last=Max("number"))["last"]
        ledger.submissions = max(ledger.submissions, _by_clock(last, at - frozen_at))
    return ledger.next_submission()


def next_matches(ledger: Ledger, at: datetime, count: int) -> range:
    """Number the matches of one submission. A round's matches need no gap, because its size is public."""
    if frozen_at := _frozen_at(ledger, at):
        public = Run.objects.filter(phase__competition=ledger.pk, entered_at__lt=frozen_at)
        last = public.aggregate(last=Max("match"))["last"]
        ledger.matches = max(ledger.matches, _by_clock(last, at - frozen_at))
    return ledger.next_matches(count)


def _frozen_at(ledger: Ledger, at: datetime) -> datetime | None:
    """Return the start of the earliest unrevealed freeze, which may belong to an earlier phase."""
    frozen = Phase.objects.filter(competition=ledger.pk, is_revealed=False, board_frozen_at__lte=at)
    return frozen.order_by("board_frozen_at").values_list("board_frozen_at", flat=True).first()


def _by_clock(last_public: int | None, elapsed: timedelta) -> int:
    return min((last_public or 0) + elapsed // STEP, MAX_CLOCK_NUMBER)
