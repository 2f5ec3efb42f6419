"""Each secret, on every route and socket, for every role."""

from datetime import timedelta

import pytest
from django.utils import timezone

from competitions.judging import runs
from competitions.models import Run
from competitions.phases import controls
from competitions.teams import messages
from formats.ladder import practice
from formats.ladder.controls import run_round
from formats.tournament.services import revealing
from formats.tournament.services.playing import advance_stages
from tests.support.clock import tick
from tests.support.contest import shouting
from tests.support.entries import entry
from tests.support.event import work
from tests.support.lab import bundle
from tests.support.ladder import deliver
from tests.support.ml import LABELS, answers, predictions
from tests.support.tournament import stage
from tests.support.two_worlds import differing

OUTSIDERS = ("visitor", "rival", "rival's program", "another organizer")


@pytest.fixture
def clock(time_machine):
    time_machine.move_to(timezone.now() + timedelta(seconds=5), tick=False)
    return time_machine


def freeze(event, clock):
    clock.shift(1)
    controls.freeze_board(event.phase)


@pytest.mark.slow
def test_in_an_open_phase_only_its_team_and_organizers_see_a_failure_or_a_question(event, make_event, clock):
    event.play(110, "Blue")

    def act(variant):
        event.play(entry(f"def score(trial):\n    print({variant})\n    return None"))
        messages.ask(event.team(), f"{variant}?")

    found = differing(event, make_event, act, OUTSIDERS, insiders=("team", "organizer"))
    assert [found[role] for role in OUTSIDERS] == [set()] * 4
    assert {f"{event.api}submissions/2/", "/ws/competitions/event/messages/?format=html"} <= found["team"]
    assert f"{event.site}submissions/2/" in found["organizer"]


def test_in_an_open_phase_everybody_sees_a_result(event, make_event, clock):
    found = differing(event, make_event, lambda variant: event.play(110 + variant), ["visitor"])["visitor"]
    assert {event.site, f"{event.api}leaderboard/", "/ws/competitions/event/?format=json"} <= found


@pytest.mark.slow
def test_under_a_freeze_a_team_sees_its_own_results_and_nobody_sees_a_rivals(event, make_event, clock):
    event.play(110, "Blue")
    freeze(event, clock)
    event.play(150, "Blue")

    def act(variant):
        if variant:
            assert (event.read(event.play(987))["score"], event.standings()) == (987, [("Blue", 55)])
            event.submit(988)

    found = differing(event, make_event, act, (*OUTSIDERS, "team"), insiders=["organizer"])
    assert [found[role] for role in OUTSIDERS] == [set()] * 4
    assert (
        f"{event.site}submissions/3/" in found["team"] & found["organizer"],
        event.site in found["team"],
    ) == (True, False)
    controls.reveal(event.phase)
    assert event.standings() == [("Blue", 1275)]


@pytest.mark.slow
def test_in_a_blind_final_only_organizers_see_anything(event, make_event, clock):
    final = event.add_blind_final()
    event.play(110)
    event.play(105, "Blue")
    clock.move_to(final.starts_at, tick=False)
    tick()
    found = differing(
        event,
        make_event,
        lambda variant: variant and work(),
        (*OUTSIDERS, "team", "team's program"),
        insiders=["organizer"],
    )
    assert f"{event.api}submissions/4/" in found.pop("organizer")
    assert list(found.values()) == [set()] * 6


@pytest.mark.parametrize("is_blind", [False, True])
@pytest.mark.slow
def test_hidden_matches_show_in_no_rating_history_or_record(ladder, make_event, clock, is_blind):
    final = is_blind and ladder.add_blind_final()
    ladder.enter(Red=50, Green=5)
    ladder.play_round()
    if is_blind:
        clock.move_to(final.starts_at, tick=False)
        tick()
        work()
    else:
        freeze(ladder, clock)

    def act(variant):
        if variant and not is_blind:
            ladder.enter(Red=60)
        run_round(final or ladder.phase)
        run = Run.objects.get(state="queued")
        teams = [seat.submission.team.name for seat in run.seats.all()]
        deliver(runs.claim(), [99 * ((team == "Red") == variant) for team in teams])

    found = differing(ladder, make_event, act, ("rival", "team"))
    assert (found["rival"], f"{ladder.api}matches/2/" in found["team"], bool(found["team"])) == (
        set(),
        not is_blind,
        not is_blind,
    )


@pytest.mark.parametrize("plugin", ["swiss", pytest.param("double-elimination", marks=pytest.mark.release)])
@pytest.mark.slow
def test_a_held_stage_shows_only_the_matches_that_are_revealed(make_cup, make_event, clock, plugin):
    cup = make_cup(stage(plugin, games=3, hold_results=True), Red=4, Blue=3, Green=2, Grey=1)
    clock.shift(1)
    cup.begin(plugin)

    def act(variant):
        """All matches but the second have other winners, and another number of games."""
        while run := runs.claim():
            teams = [seat.submission.team.name for seat in run.seats.all()]
            is_same = run.match in second
            wins = (
                teams[0] < teams[1]
                if variant or is_same
                else teams[0] > teams[1] or run.stage_name.endswith("2")
            )
            deliver(run, [int(wins), 0.5])
            advance_stages()
        revealing.reveal(cup.stage(plugin), [1])
        counts.append(Run.objects.count())

    block = cup.stage(plugin).plugins.schedule.max_games
    first = cup.stage(plugin).stage.first_number
    second, counts = range(first + block, first + 2 * block), []
    cup.numbers = range(first, first + 3 * block, 2)
    assert differing(cup, make_event, act, ("visitor", "team", "team's program")) == {
        "visitor": set(),
        "team": set(),
        "team's program": set(),
    }
    assert counts[0] != counts[1]


@pytest.mark.slow
def test_only_its_teams_see_a_practice_match(ladder, make_event, clock):
    ladder.enter(Red=50, Blue=5)

    def act(variant):
        if variant:
            ladder.numbers = [practice.start(ladder.team(), 1).key]
            work()

    found = differing(ladder, make_event, act, ("rival", "rival's program", "team"))
    assert (found["rival"], found["rival's program"], f"{ladder.site}practice/" in found["team"]) == (
        set(),
        set(),
        True,
    )


@pytest.mark.slow
def test_hidden_cases_show_in_no_grid_or_progress(contest, make_event, clock):
    contest.play(shouting(4))
    freeze(contest, clock)

    def act(variant):
        if variant:
            assert contest.read(contest.play(shouting()))["score"] == 100
            assert contest.client().get(f"{contest.api}final-entry/").json()["submission"] == 2

    assert differing(contest, make_event, act, ["rival"]) == {"rival": set()}


@pytest.mark.slow
def test_private_answers_show_nowhere_until_the_private_board_is_published(predicting, make_event, clock):
    predicting.file_names = ["answers", "sample_submission.csv"]

    def act(variant):
        predicting.set_answers(answers(LABELS | {row: "a" for row in LABELS if row % 2 and variant}))
        predicting.configure(resamples=3)
        predicting.play(predictions(15))
        controls.freeze(predicting.phase)
        controls.start_final(predicting.phase)
        work()
        scores.append(Run.objects.get(purpose="final").seats.get().score)

    scores, roles = [], ("visitor", "team", "team's program")
    assert (differing(predicting, make_event, act, roles), scores) == (
        {role: set() for role in roles},
        [0.5, 1],
    )


@pytest.mark.slow
def test_hidden_attempts_show_in_no_division_or_tool(season, make_event):
    controls.freeze_board(season.phase)
    told = []

    def act(variant):
        bot = season.play(agent="careful" if variant else "gullible")
        season.go(season.round().window.closes_at)
        assert (season.shown(bot, season.client())["score"] == 100) == variant
        told.append([season.call(tool, "Blue") for tool in ("ck_status", "ck_schedule")])

    assert (differing(season, make_event, act, ["rival"]), told[0]) == ({"rival": set()}, told[1])


@pytest.mark.slow
def test_hidden_claims_show_in_no_gallery(lab, make_event, clock):
    lab.digests = [each["sha256"] for each in lab.record(lab.verified(bundle(), "Blue"))["exhibits"]][:1]
    freeze(lab, clock)
    assert differing(lab, make_event, lambda variant: variant and lab.verified(bundle()), ["rival"]) == {
        "rival": set()
    }
