"""What a team and the organizer see while the model provider fails."""

from datetime import timedelta

import pytest
from django.utils import timezone

from tests.support.contest import BROKERED, CALL, shouting
from tests.support.event import work
from tests.support.provider import KEY, says

pytestmark = pytest.mark.both_databases

NO_CREDIT = '{"error": {"message": "Your credit balance is too low."}}'


def credit_for_short_replies(asked):
    return {"status": 402, "body": NO_CREDIT} if asked["max_tokens"] > 1024 else says("OK")


@pytest.mark.parametrize("refusal", [{"status": 400, "body": NO_CREDIT}, credit_for_short_replies])
def test_with_no_credit_a_case_waits_the_organizer_is_told_and_it_is_scored_later(
    make_contest, provider, monkeypatch, time_machine, admin_client, refusal
):
    monkeypatch.setenv("PODIUM_PROVIDER_URL", provider.endpoint.url)
    monkeypatch.setenv("PODIUM_PROVIDER_KEY", KEY)
    contest = make_contest(settings=BROKERED, schedule={"smoke": False, "development": False})
    time_machine.move_to(timezone.now(), tick=False)

    def waiting_for_the_organizer():
        page = admin_client.get(f"/admin/desk/{contest.competition.slug}/").text
        return page.partition('id="needs"')[2].partition("</section>")[0]

    provider.replies = [refusal]
    submission = contest.play(shouting(first=CALL))
    assert "Your credit balance is too low." in waiting_for_the_organizer()
    provider.replies = [says("Hi")]
    for seconds, status in ((50, "running"), (11, "succeeded")):
        time_machine.shift(timedelta(seconds=seconds))
        work()
        assert contest.read(submission)["status"] == status
    assert (contest.standings("score"), "credit" not in waiting_for_the_organizer()) == ([("Red", 100)], True)
