from django.test import Client

from competitions.models import Result, Team
from formats.ladder.models import Round
from tests.support.event import work


def address(event):
    return f"/admin/desk/{event.competition.slug}/controls/"


def test_each_control_says_what_it_did_or_why_not_and_is_logged(ladder, admin_client):
    def press(action, **more):
        return admin_client.post(address(ladder), {"action": action, **more}, follow=True).text

    assert "nobody could play" in press("run_round")
    ladder.enter(Red=50)
    assert "Rounds are paused" in press("pause")
    assert "Round 1 is being played, with 1 match to go" in press("run_round")
    assert "The phase is frozen" in press("freeze")
    assert "Say how many" in press("converge", rounds="")
    assert "greater than or equal to 1" in press("converge", rounds="0")
    assert "2 more will follow" in press("converge", rounds="2")
    assert "still being played" in press("publish_final")
    work()
    assert "Only organizers see this preview" in admin_client.get(address(ladder)).text
    assert "Published on" in press("publish_final")
    assert "Final ranking" in Client().get(ladder.site).text
    assert [each.what for each in ladder.competition.audit.reverse()] == [
        "Ladder: Rounds are paused.",
        "Ladder: A round has started.",
        "Ladder: Uploads are frozen.",
        "Ladder: Uploads are frozen. Rounds that now follow, back to back: 2.",
        "Ladder: The final is published.",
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
