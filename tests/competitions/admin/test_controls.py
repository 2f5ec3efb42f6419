from functools import partial

import pytest
from django.test import Client

from competitions.admin.controls import ControlForm
from competitions.models import Phase, Result, Team
from formats.ladder.models import Round
from tests.support.event import work


def address(event):
    return f"/admin/desk/{event.competition.slug}/"


@pytest.mark.slow
def test_each_control_says_what_it_did_or_why_not_and_is_logged(ladder):
    press = partial(ladder.press, "")

    assert "nobody could play" in press("run_round")
    ladder.enter(Red=50)
    assert "Rounds are paused" in press("pause")
    assert "Round 1 is being played, with 1 match to go" in press("run_round")
    assert "Uploads frozen" in press("freeze")
    assert "Say how many" in press("converge", rounds="")
    assert "from 1 to 10,000" in press("converge", rounds="0")
    assert "2 more will follow" in press("converge", rounds="2")
    assert "still being played" in press("publish_final")
    work()
    assert "Only organizers see this preview" in ladder.organizer.get(address(ladder)).text
    assert "Published on" in press("publish_final")
    assert "Final ranking" in Client().get(ladder.site).text
    assert [each.what for each in ladder.competition.audit.reverse()] == [
        "Paused the rounds of Ladder.",
        "Started a round of Ladder.",
        "Froze the uploads of Ladder.",
        "Froze the uploads of Ladder, and started its last 2 rounds.",
        "Published the final of Ladder.",
    ]


def test_a_ruling_that_makes_no_sense_is_refused(ladder, admin_client):
    def rule(action, **subject):
        added = {"action": action, "reason": "test", **subject}
        return admin_client.post("/admin/podium_competitions/ruling/add/", added, follow=True).text

    ladder.enter(Red=50)
    ladder.play_round()
    assert "part of the challenge" in rule("disqualify", team=Team.objects.get(name="ten").pk)
    replies = [
        rule(action, result=Result.objects.get().pk) for action in ("restore", "void", "void", "restore")
    ]
    assert ["would change nothing" in reply for reply in replies] == [True, False, True, False]


def test_a_format_without_rounds_has_no_controls_for_them(event, admin_client):
    page = admin_client.get(address(event)).text
    assert ('value="pause_phase"' in page, 'value="pause"' in page, "Final" in page) == (True, False, False)
    assert (
        "has no such control" in admin_client.post(address(event), {"action": "run_round"}, follow=True).text
    )


def test_a_rounds_page_repeats_its_draw(ladder, admin_client):
    ladder.wave_through(*"ABCDEFG")
    ladder.draw()
    page = f"/admin/podium_ladder/round/{Round.objects.get().pk}/change/"
    assert "It gives the lobbies, seats and seeds" in admin_client.get(page).text
    Round.objects.update(seed="another")
    assert "It gives other matches" in admin_client.get(page).text


@pytest.mark.slow
def test_no_control_acts_before_it_is_confirmed(ladder):
    def stored():
        return list(Phase.objects.values()), Round.objects.count(), ladder.competition.audit.count()

    ladder.enter(Red=50)
    ladder.play_round()
    before, asked = stored(), set()
    for action in ControlForm(ladder.competition).controls:
        page = ladder.organizer.post(
            address(ladder), {"action": action, "minutes": 5, "rounds": 5}, follow=True
        ).text
        asked |= {action} if 'id="confirmation"' in page else set()
    assert stored() == before
    assert asked >= {"pause_phase", "end_now", "freeze", "freeze_board", "run_round", "publish_final"}
