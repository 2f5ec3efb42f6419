from datetime import timedelta

import pytest
from django.utils import timezone

from competitions.judging import rulings
from competitions.models import Result, Ruling
from competitions.teams import messages
from podium.web import charts
from tests.support.sockets import first_message


def steps(event):
    return [(each["team"], each["score"], each["points"]) for each in event.board()["records"]["steps"]]


def on_the_wall(event, route="", client=None):
    return first_message(f"/ws/competitions/{event.competition.slug}/{route}?format=projector", client)


def test_the_record_over_time_follows_the_ledger(event, admin_user):
    for team, score in (("Red", 102), ("Blue", 110), ("Red", 110), ("Green", 105)):
        event.play(score, team)
    assert steps(event) == [("Red", 102, 3), ("Blue", 110, 52)]
    rulings.append(Ruling(action="void", reason="test", author=admin_user, result=Result.objects.all()[1]))
    assert steps(event) == [("Red", 102, 3), ("Red", 110, 52)]


def test_a_plain_board_has_records_too_and_lower_can_be_better(make_event):
    event = make_event(challenge="golf", scoring={"plugin": "best-score"})
    for score in (80, 90, 70):
        event.play(score)
    assert steps(event) == [("Red", 80, None), ("Red", 70, None)]
    assert on_the_wall(event)["record"]["merit"] == -70


def test_a_step_is_as_wide_as_it_stood_long():
    records = [
        {"score": score, "at": f"2031-03-01T{time}+00:00"}
        for score, time in ((100, "10:00"), (300, "10:30"), (400, "12:00"))
    ]
    drawn = [(each["x"], each["width"], each["y"]) for each in charts.steps(records)["steps"]]
    assert drawn == [(0, 19, 80), (19, 57, 40), (76, 24, 20)]
    assert charts.steps(records[:1])["steps"][0]["width"] == 100


def test_the_projector_shows_only_what_is_public_whoever_is_signed_in(event):
    event.play(101, "Blue")
    event.competition.phases.update(board_frozen_at=timezone.now())
    event.play(987, "Red")
    messages.announce(event.competition, "For Red alone", team=event.team())
    assert "For Red alone" in event.browser().get(event.site).text
    for client in (event.browser(), event.organizer):
        seen = str([on_the_wall(event, route, client) for route in ("", "messages/")])
        seen += client.get(f"{event.site}projector/").text.partition("<header")[2]
        assert [word in seen for word in ("Blue", "Red", "987")] == [True, False, False]


@pytest.mark.parametrize(("minutes", "words"), [(0, ["Open", "Ends in"]), (61, ["Blind final"])])
def test_the_phase_is_named_on_the_page_and_on_the_socket(event, client, time_machine, minutes, words):
    event.add_blind_final()
    time_machine.move_to(timezone.now() + timedelta(minutes=minutes))
    line = on_the_wall(event)["phase"]
    assert [word in line for word in words] == [True] * len(words)
    assert line.strip() in client.get(event.site).text
