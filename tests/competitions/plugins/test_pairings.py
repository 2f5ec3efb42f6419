"""Pairings that no preset uses."""

import pytest
from podium_prediction.challenge import Prediction

from challenges.territory.challenge import Territory
from challenges.warehouse.challenge import Warehouse
from competitions.setup.definitions import cautions
from podium.plugin import Entry, SettingsError
from tests.support.packages import restart

BEST_SCORE = {"plugin": "best-score"}


def test_a_bounty_pays_for_each_step_down_of_a_real_valued_error(prediction):
    event = prediction(
        scoring={"plugin": "frontier-bounty", "settings": {"baseline": 150, "step": 0.1, "curve": "linear"}}
    )
    mean, linear = map(Entry.read, Prediction.examples)
    for team, entry in {"Mean": mean, "Linear": linear, "Late": linear}.items():
        event.play(entry, team)
    rows = {team: (points, error) for team, points, error in event.standings("points", "score")}
    steps = {team: int((150 - error) * 10) for team, (_, error) in rows.items()}
    assert 0 < steps["Mean"] < steps["Linear"]
    assert rows["Linear"][1] % 0.1
    assert [rows[team][0] for team in steps if team != "Late"] == sorted(
        [steps["Mean"], steps["Linear"] - steps["Mean"]], reverse=True
    )
    assert rows["Late"][0] == 0


@pytest.mark.slow
def test_territory_against_the_house_makes_a_best_score_board(make_event):
    event = make_event(challenge="territory", settings={"ticks": 60}, scoring=BEST_SCORE, seeds=["fixed"])
    idle = Entry(
        "idle.py", b"class Agent:\n def reset(self, config): pass\n def act(self, obs): return 'left'"
    )
    event.play(idle, "Idle")
    event.play(Entry.read(Territory.examples[2]), "Surveyor")
    own = [row for row in event.standings("score") if row[0] in event.tokens]
    assert [team for team, _ in own] == ["Surveyor", "Idle"]
    assert own[0][1] > own[1][1]


def test_the_warehouse_can_be_ranked_by_a_metric_that_is_not_its_score(make_event):
    scoring = BEST_SCORE | {"settings": {"metric": "remaining_distance"}}
    event = make_event(challenge="warehouse", settings={"ticks": 20}, scoring=scoring)
    played = {path.stem: event.play(Entry.read(path), path.stem) for path in Warehouse.examples[:2]}
    left = {
        team: event.read(each, team)["runs"][-1]["metrics"]["remaining_distance"]
        for team, each in played.items()
    }
    assert event.standings("score") == sorted(left.items(), key=lambda each: each[1])


def test_a_season_adds_up_uploads_too(make_event):
    event = make_event(scoring={"plugin": "season"})
    for team, score in (("Red", 5), ("Blue", 7), ("Red", 6)):
        event.play(score, team)
    assert event.standings("score") == [("Blue", 7), ("Red", 6)]


def test_a_pairing_that_makes_no_sense_is_refused_with_the_reason(prediction):
    with pytest.raises(SettingsError, match="a higher rate must be better"):
        prediction(scoring={"plugin": "pass-rate"})
    with pytest.raises(
        SettingsError, match=r"does not take the submission kind 'python-file'. It takes 'prediction-file'"
    ):
        prediction(submission={"plugin": "python-file"})


def test_a_challenge_that_gives_its_seed_away_is_cautioned_against_unless_seeds_are_fresh(
    make_event, installed_examples, monkeypatch
):
    restart(monkeypatch, installed_examples["papersseum"])
    shared = make_event("shared", "papersseum", scoring=BEST_SCORE)
    fresh = make_event("fresh", "papersseum", preset="ladder")
    assert [
        any("gives its seed away" in text for text in cautions(each.competition)) for each in (shared, fresh)
    ] == [True, False]
