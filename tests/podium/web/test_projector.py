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


def chart(*steps, until=None):
    listed = [{"score": score, "at": f"2031-03-01T{time}+00:00"} for score, time in steps]
    return charts.steps({"steps": listed, "until": until and f"2031-03-01T{until}+00:00"})


def test_the_record_is_drawn_on_a_time_axis_up_to_now_or_the_end(time_machine):
    time_machine.move_to("2031-03-01T14:00+00:00", tick=False)
    records = (100, "10:00"), (300, "10:30"), (310, "12:00")
    drawn = chart(*records)
    assert [(each["x"], each["width"]) for each in drawn["steps"]] == [(0, 12.5), (12.5, 37.5), (50, 50)]
    assert [tuple(each.values()) for each in drawn["ticks"]] == [(25, "11:00"), (50, "12:00"), (75, "13:00")]
    assert [each["score"] for each in drawn["labels"]] == [310, 100]  # 300 would be under 310
    assert [each["x"] for each in chart(*records, until="12:30")["steps"]] == [0, 20, 80]
    with timezone.override("Asia/Kolkata"):
        assert [each["label"] for each in chart(*records)["ticks"]] == ["16:00", "17:00", "18:00", "19:00"]


def test_a_best_score_that_earns_nothing_is_not_called_a_record(event, client):
    def figures():
        return [each["value"] for each in event.board()["headlines"]]

    assert figures() == [None, 101, 1, 0]
    event.play(60)
    page = client.get(event.site).text
    assert (figures(), on_the_wall(event)["record"]["html"]) == ([60, 101, 1, 0], "")
    assert (">Best so far<" in page, ">Record<" in page) == (True, False)
    event.play(110)
    assert (figures(), "New record" in on_the_wall(event)["record"]["html"]) == ([110, 111, 11, 55], True)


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
    sent = on_the_wall(event, "messages/")
    line = sent["phases"][sent["current"]]
    assert [word in line for word in words] == [True] * len(words)
    assert line.strip() in client.get(event.site).text
