"""What the platform breaks, or an organizer cancels, costs a team nothing."""

import pytest

from challenges.runtime.driver import Report
from competitions.judging import runs
from competitions.models import Run
from tests.support.contest import shouting
from tests.support.event import work

pytestmark = pytest.mark.both_databases


def test_an_entry_whose_cases_break_does_not_count_towards_the_daily_limit(make_contest):
    contest = make_contest(daily_limit=1, words={"validation": ["vole"]})
    submission = contest.submit(shouting())
    runs.finish(runs.claim(), Report())
    runs.abandon(runs.claim(), "The challenge raised.", retry=False)
    submission.refresh_from_db()
    assert (submission.status, submission.has_cases) == ("error", True)
    assert [contest.upload(shouting()).status_code for _ in range(2)] == [201, 429]


def test_an_extra_entry_comes_back_if_it_is_cancelled_or_breaks_and_goes_again_if_it_is_retried(make_event):
    event = make_event(cooldown_seconds=600)
    event.play(101)
    event.act_on([event.team()], "grant", count=1)
    run = event.submit(102).runs.get()
    left = [event.team().extra_entries]
    for step in (
        runs.cancel,
        runs.retry,
        lambda _: runs.abandon(runs.claim(), "", retry=False),
        runs.cancel,
        runs.retry,
    ):
        step(Run.objects.get(pk=run.pk))
        left.append(event.team().extra_entries)
    work()
    assert [*left, event.team().extra_entries] == [0, 1, 0, 1, 1, 0, 0]
