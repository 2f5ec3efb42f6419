"""Final entries, the hidden test, baselines and teams' own keys."""

import pytest
from django.apps import apps
from django.test import Client

from competitions import tasks
from competitions.judging import rulings, runs
from competitions.models import Ruling
from competitions.phases import controls
from competitions.refusal import Refusal
from formats.cases.services import baselines
from tests.support.contest import BROKERED, CALL, shouting
from tests.support.event import work
from tests.support.provider import KEY, says
from tests.support.routes import everything, whole_admin

pytestmark = pytest.mark.both_databases


def final(contest):
    return [
        (row["team"], row["submission"], row["score"]) for row in contest.board()["tables"]["final"]["rows"]
    ]


def run_final(contest):
    controls.freeze(contest.phase)
    controls.start_final(contest.phase)
    work()


@pytest.fixture
def brokered(make_contest, provider, monkeypatch):
    monkeypatch.setenv("PODIUM_PROVIDER_URL", provider.endpoint.url)
    monkeypatch.setenv("PODIUM_PROVIDER_KEY", KEY)
    provider.replies = [says("Hi", tokens=7)]
    return lambda **more: make_contest(
        settings=BROKERED | more, schedule={"smoke": False, "development": False}
    )


def test_the_final_runs_each_teams_pick_or_else_its_best(contest):
    for team, longest in (("Red", 99), ("Red", 5), ("Blue", 6), ("Blue", 4)):
        contest.play(shouting(longest), team)
    route = f"{contest.api}final-entry/"
    assert contest.client().get(route).json() == {
        "submission": 1,
        "submissions": [1],
        "limit": 1,
        "picked": False,
        "locked": False,
    }
    assert contest.put("final-entry", submission=3).status_code == 400  # a rival's
    assert contest.put("final-entry", "Blue", submission=4).json()["submission"] == 4
    assert contest.put("final-entry", "Blue", submission=None).json()["submission"] == 3
    assert (
        "This is your entry for the final."
        in contest.browser().post(f"{contest.site}submissions/2/act/", follow=True).text
    )
    with pytest.raises(Refusal, match="Freeze the uploads first"):
        controls.start_final(contest.phase)
    run_final(contest)
    controls.unfreeze(contest.phase)
    assert (contest.put("final-entry", submission=1).status_code, contest.upload(shouting()).status_code) == (
        409,
        403,
    )
    assert "final" not in contest.board()["tables"]
    controls.publish_final(contest.phase)
    assert sorted(final(contest)) == [("Blue", 3, 50), ("Red", 2, 50)]


@pytest.mark.slow
def test_nothing_of_a_hidden_case_reaches_a_team_or_a_visitor(contest, admin_client):
    contest.play(shouting(3, first="assert word[0] != 't', word"))
    controls.freeze(contest.phase)
    routes = [
        f"{contest.api}{each}/" for each in ("submissions/1", "submissions/1/cases", "cases", "teams/1")
    ]

    def seen():
        return [contest.client().get(each).json() for each in routes], {**contest.board(), "number": 0}

    before = seen()
    run_final(contest)
    assert seen() == before
    controls.publish_final(contest.phase)
    hidden = ("vole", "walrus", "tapir", "yellowtail")
    for client, is_owner in ((contest.browser(), True), (Client(), False)):
        text = everything(client, contest).lower()
        assert ([word for word in hidden if word in text], "i see ant" in text) == ([], is_owner)
        assert "answer.txt" in text
    text = everything(admin_client, contest)
    assert all(f"I see {word}" in text for word in hidden)


def test_a_baseline_is_frozen_limited_and_unranked_and_its_usage_shows(brokered, provider):
    contest = brokered()
    baselines.add(contest.phase, "Big", shouting(first=CALL), "closed", "big-2", {"temperature": 0})
    contest.play(shouting(4))
    assert contest.standings("rank", "tokens", "baseline") == [
        ("Big", None, 14, "probe 1.10, big-2 (closed), temperature 0"),
        ("Red", 1, 0, ""),
    ]
    assert {(each["model"], each["temperature"]) for each in provider.requests} == {("big-2", 0)}
    for arguments, cause in (
        (("Bigger", shouting(), "closed", "big-3"), "allow 1 baseline"),
        (("big", shouting()), "is frozen"),
        (("Red", shouting()), "is taken"),
        (("Open", shouting(), "open"), "Name a model"),
    ):
        with pytest.raises(Refusal, match=cause):
            baselines.add(contest.phase, *arguments)


def test_a_baselines_name_follows_the_rules_of_any_teams(contest):
    contest.team("Équipe")
    for name, cause in (("éQUIPE", "already has a team"), ("a\x1bb", "control"), (" ", "visible")):
        with pytest.raises(Refusal, match=cause):
            baselines.add(contest.phase, name, shouting())
    assert baselines.add(contest.phase, " Starter  kit", shouting()).submission.team.name == "Starter kit"
    with pytest.raises(Refusal, match="is frozen"):
        baselines.add(contest.phase, "starter   KIT", shouting())


def test_a_teams_own_key_is_stored_encrypted_and_only_the_broker_has_it(brokered, provider, admin_client):
    contest, own = brokered(own_keys=True), "the-teams-own-key"
    assert contest.put("provider-key", key="a\r\nHeader: injected").status_code == 400
    assert contest.put("provider-key", key=own).json() == {"allowed": True, "stored": True}
    contest.play(shouting(first=f"{CALL}; print(os.environ)"))
    assert {each["key"] for each in provider.requests} == {f"Bearer {own}"}
    stored = [list(model._base_manager.values_list()) for model in apps.get_models()]
    assert own not in str(stored) + whole_admin(admin_client)
    assert contest.client().delete(f"{contest.api}provider-key/").status_code == 204
    contest.play(shouting(first=CALL))
    assert provider.requests[-1]["key"] == f"Bearer {KEY}"


def test_own_keys_are_off_in_the_preset(contest):
    assert contest.put("provider-key", key="the-teams-own-key").json()["error"]["code"] == "own_keys_off"


def test_no_team_is_left_out_of_the_final_by_the_platform_or_by_a_ruling_that_was_undone(contest, admin_user):
    def rule(action):
        rulings.append(Ruling(action=action, team=contest.team("Blue"), reason="So.", author=admin_user))

    contest.play(shouting())
    contest.submit(shouting(), "Blue")
    tasks.work()
    runs.abandon(smoke := runs.claim(), "The disk was full.", retry=False)
    with pytest.raises(Refusal, match="open infrastructure error: 1"):
        run_final(contest)
    rule("disqualify")
    run_final(contest)
    rule("reinstate")
    runs.retry(smoke)
    work()
    with pytest.raises(Refusal, match="have not played the final: 1"):
        controls.publish_final(contest.phase)
    run_final(contest)
    controls.publish_final(contest.phase)
    assert sorted(final(contest)) == [("Blue", 2, 100), ("Red", 1, 100)]
