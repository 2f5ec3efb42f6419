"""On a ladder, code is private for good and replays are public."""

import pytest
from django.test import Client

from challenges.territory.challenge import Territory
from competitions.models import Phase
from competitions.setup.competition_file import Definition, PhaseDefinition
from competitions.setup.definitions import cautions, create_competition, define
from tests.support.entries import entry
from tests.support.routes import everything, fetched, whole_admin

SECRET = "zebra_quartz"
BOT = f"""
    import numpy  # {SECRET}

    class Agent:
        def reset(self, config):
            print("hello from", config["me"])
            numpy.log(0)  # {SECRET}, which the warning quotes

        def act(self, obs):
            assert obs["tick"] != TICK, "tripped"  # {SECRET}, which the traceback quotes
            return "left"
"""


@pytest.mark.slow
def test_no_route_returns_a_bots_code_to_anyone(make_ladder, admin_client):
    ladder = make_ladder(challenge="territory", settings={"ticks": 8, "seats": 3, "trial_faults": 1})
    passed = ladder.play(entry(BOT.replace("TICK", "3")))
    assert ladder.play(entry(BOT.replace("!= TICK", "< 3"))).status == "failed"
    assert ladder.play(entry(f"def broken(:  # {SECRET}")).status == "rejected"
    ladder.play_round()
    Phase.objects.update(source_audience="public")  # the promise was made at the upload

    files = [
        f"/{top}/{passed.digest[:2]}/{passed.digest}"
        for top in ("media", "files", "static", "static/../files")
    ]
    views = {
        "visitor": everything(Client(), ladder),
        "rival": everything(ladder.client("Blue"), ladder, only_api=True),
        "owner": everything(ladder.client(), ladder, only_api=True),
        "owner's browser": everything(ladder.browser(), ladder),
        "organizer": everything(admin_client, ladder)
        + whole_admin(admin_client)
        + fetched(admin_client, files),
        "export": define(ladder.competition, with_seeds=True).to_toml(),
    }
    assert [who for who, seen in views.items() if SECRET in seen] == []
    for telltale in ("hello from", "AssertionError: tripped", "RuntimeWarning"):
        assert [who for who, seen in views.items() if telltale in seen] == [
            "owner",
            "owner's browser",
            "organizer",
        ]
    assert "podium-territory-replay" in views["visitor"]


@pytest.mark.slow
def test_a_downloaded_replay_recomputes_the_recorded_result(make_ladder):
    ladder = make_ladder(challenge="territory", settings={"ticks": 120})
    ladder.play(entry(Territory.examples[0].read_bytes()))
    ladder.play_round()
    [match] = ladder.matches()
    [replay] = match["artifacts"]
    download = Client().get(replay["url"])
    assert "event-match-1-replay.jsonl.gz" in download.headers["Content-Disposition"]
    recomputed = Territory.recompute(download.getvalue()).recomputed.seats
    assert list(recomputed) == [seat["metrics"] for seat in match["seats"]]
    assert len({seat["coverage"] for seat in recomputed}) > 2


@pytest.mark.slow
def test_a_match_on_hidden_seeds_shows_neither_its_replay_nor_its_log(make_ladder):
    ladder = make_ladder(challenge="territory", settings={"ticks": 2}, schedule={"plugin": "on-submission"})
    ladder.play(entry(BOT.replace("TICK", "3")))
    [match] = ladder.matches(ladder.client())
    assert (match["artifacts"], {seat["log"] for seat in match["seats"]}) == ([], {None})
    assert ladder.phase.seeds[0] not in everything(ladder.client(), ladder)


@pytest.mark.parametrize(("words", "ticks"), [(9000, 1), (3, 500)])
def test_no_piece_of_a_line_shows_where_a_long_log_is_cut(make_ladder, words, ticks):
    line = f"return {[SECRET] * words}[10**6]"
    ladder = make_ladder(challenge="territory", settings={"seats": 2, "ticks": ticks, "decision_ms": 900})
    source = f"class Agent:\n def reset(self, config): pass\n def act(self, obs):\n  {line}"
    log = ladder.read(ladder.play(entry(source)))["runs"][1]["log"]
    assert ("IndexError" in log, "left out" in log, "zebra" in log or "quartz" in log) == (True, True, False)


def test_a_later_phase_keeps_the_promise_unless_it_is_told_otherwise(db, admin_client):
    definition = Definition.load("ladder")
    definition.phases[0].minutes = 60
    definition.phases += [PhaseDefinition(slug="two", title="Two", minutes=60)]
    competition = create_competition(definition)
    assert ([phase.source_audience for phase in competition.phases.all()], list(cautions(competition))) == (
        ["nobody", "nobody"],
        [],
    )
    page = admin_client.get(f"/admin/podium_competitions/competition/{competition.pk}/change/")
    assert page.context["inline_admin_formsets"][0].formset.empty_form["source_audience"].initial == "nobody"
    Phase.objects.filter(slug="two").update(source_audience="owner")
    assert "two can be read" in " ".join(cautions(competition))
