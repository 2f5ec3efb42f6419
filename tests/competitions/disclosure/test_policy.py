import json

import pytest
from django.test import Client
from podium_test_plugin import Shout

from competitions.models import Artifact
from competitions.setup.definitions import cautions
from podium.plugin import EntryFault
from tests.support.contest import shouting
from tests.support.entries import entry, policy
from tests.support.routes import everything

PRINTING = entry(
    "def score(trial):\n  print('on the', 'public' if trial else 'hidden', 'seed')\n  return 101"
)


def artifact_names(shown):
    return {
        artifact["name"]
        for run in shown["runs"]
        if run["purpose"] == "score"
        for artifact in run["artifacts"]
    }


def test_logs_come_from_the_public_seed_and_go_to_the_owner(event, admin_client):
    submission = event.play(PRINTING)
    organizer = admin_client.get(f"{event.api}submissions/1/").json()
    views = (event.read(submission, "Blue"), event.read(submission), organizer)
    assert [[run["log"] for run in shown["runs"][1:]] for shown in views] == [
        [None, None],
        ["on the public seed\n", None],
        ["on the public seed\n", "on the hidden seed\n"],
    ]


def test_an_error_on_a_hidden_seed_shows_only_its_verdict_and_releases_no_artifact(event):
    shown = event.read(event.play(entry("def score(trial):\n  assert trial, 'what I saw'\n  return 1")))
    assert (shown["status"], shown["verdict"]) == ("failed", "The entry raised an exception.")
    assert "what I saw" not in str(shown)
    assert artifact_names(shown) == set()


def test_an_artifact_goes_to_its_audience_and_no_further(event, admin_client):
    event.play(101)
    stored = Artifact.objects.filter(run__purpose="score")
    for client, audiences in [
        (Client(), {"public"}),
        (event.client("Blue"), {"public"}),
        (event.client(), {"public", "owner"}),
        (event.browser(), {"public", "owner"}),
        (admin_client, {"public", "owner", "organizer"}),
    ]:
        replies = [client.get(f"{event.api}submissions/1/artifacts/{artifact.key}/") for artifact in stored]
        assert {reply.getvalue().decode() for reply in replies if reply.status_code == 200} == audiences
        assert artifact_names(client.get(f"{event.api}submissions/1/").json()) == {
            f"for-{a}" for a in audiences
        }


@pytest.mark.parametrize(
    ("audience", "readers"), [("public", 3), ("owner", 2), ("organizer", 1), ("nobody", 0)]
)
def test_source_goes_to_the_phases_audience(make_event, admin_client, audience, readers):
    event = make_event(source_audience=audience)
    event.play(entry("def score(trial): return 101 # marker"))
    clients = (admin_client, event.browser(), event.browser("Blue"))
    for route in (f"{event.api}submissions/1/source/", f"{event.site}submissions/1/"):
        assert [b"marker" in client.get(route).getvalue() for client in clients] == [
            n < readers for n in range(3)
        ]


@pytest.mark.slow
def test_no_route_shows_a_hidden_seed_or_what_an_entry_saw_of_one(make_event, admin_client):
    event = make_event(challenge="warehouse", settings={"ticks": 30, "trial_ticks": 2, "replay": "first"})
    telling = "def act(seen):\n  if seen.tick == 20:\n    {}('saw' + 'target', seen.target_item_position)"
    event.play(policy("idle", telling.format("print")))
    event.play(policy("idle", telling.format("raise SystemExit")))
    event.play(policy("convoy"), "Blue")
    event.submit(policy("idle"))

    for client in (Client(), event.client(), event.browser(), event.client("Blue"), event.browser("Blue")):
        seen = everything(client, event, only_api="HTTP_AUTHORIZATION" in client.defaults)
        assert 'podium-warehouse-replay","version' in seen
        assert [secret for secret in (*event.phase.seeds, "sawtarget") if secret in seen] == []
        assert (
            client.get(f"/admin/podium_competitions/competition/{event.competition.pk}/change/").status_code
            == 302
        )
    assert "sawtarget" in everything(admin_client, event)


def test_an_entry_that_fails_a_hidden_case_gets_the_verdict_but_not_the_detail(make_contest, monkeypatch):
    def play(challenge, game):
        yield from ()
        raise EntryFault("Wrong answer.", f"It said {game.case.hidden['answer.txt'].decode()}.")

    monkeypatch.setattr(Shout, "play", play)
    contest = make_contest(schedule={"smoke": False, "development": False})
    submission = contest.play(shouting())

    shown = contest.read(submission)
    assert (shown["status"], shown["verdict"]) == ("failed", "Wrong answer.")
    page = contest.browser().get(submission.get_absolute_url()).text
    assert "Wrong answer." in page
    assert "It said" not in page + json.dumps(shown)


def test_the_organizer_is_told_if_replays_give_a_hidden_seed_away(make_event):
    safe, telling = make_event(challenge="warehouse"), make_event("other", "warehouse", {"replay": "first"})
    said = [" ".join(cautions(each.competition)) for each in (safe, telling)]
    assert ["gives away the first hidden seed" in each for each in said] == [False, True]
