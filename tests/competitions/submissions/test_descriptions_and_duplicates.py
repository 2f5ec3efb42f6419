import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from challenges.contracts.entry import Entry
from competitions.models import Submission
from competitions.phases import controls
from tests.support.entries import claiming
from tests.support.event import work

ABOUT = {"method": "<b>Greedy</b>", "note": "Two\npasses", "link": "https://example.org/paper"}


def upload(event, client, path, score=110, **fields):
    file = SimpleUploadedFile("entry.py", claiming(score).content)
    reply = client.post(path, {"file": file, "upload": "", **fields}, follow=True)
    work()
    return reply


def test_a_description_is_on_the_board_as_text_until_the_organizer_removes_it(event):
    upload(event, event.browser(), f"{event.site}team/", **ABOUT)
    assert event.standings("about") == [("Red", ABOUT | {"note": "Two passes"})]
    for path in (event.site, f"{event.site}submissions/1/"):
        page = Client().get(path).text
        assert ("&lt;b&gt;Greedy" in page, 'paper" rel="nofollow ugc' in page) == (True, True)
    controls.freeze_board(event.phase)
    assert (
        upload(event, event.client(), f"{event.api}submissions/", 120, method="Hush").json()["method"]
        == "Hush"
    )
    assert "Hush" not in Client().get(event.site).text
    event.act_on([Submission.objects.get(number=1)], "remove_description")
    assert event.standings("about") == [("Red", None)]


@pytest.mark.parametrize("fields", [{"link": "javascript:alert(1)"}, {"method": "a" * 81}, {"note": "a\0"}])
def test_a_bad_description_is_refused_by_its_name_and_costs_nothing(event, fields):
    [name] = fields
    assert (
        name in upload(event, event.client(), f"{event.api}submissions/", **fields).json()["error"]["message"]
    )
    assert f"{name.capitalize()}: " in upload(event, event.browser(), f"{event.site}team/", **fields).text
    assert not Submission.objects.exists()


def test_a_rivals_private_file_is_flagged_for_the_organizer_alone(make_event):
    event = make_event(source_audience="owner")
    played = [event.play(110, team) for team in ("Red", "Red", "Blue")]
    assert [each.same_as for each in played] == [None, None, 1]
    assert "a rival had handed in" in event.organizer.get("/admin/desk/event/").text
    listed = event.organizer.get("/admin/podium_competitions/submission/?flag=duplicate").text
    assert ("The same file as submission 1 by Red" in listed, "Submission 2" in listed) == (True, False)
    assert "same_as" not in event.read(played[2], "Blue")
    event.act_on(played[2:], "dismiss")
    assert "a rival had handed in" not in event.organizer.get("/admin/desk/event/").text


def test_a_public_file_and_the_starter_are_not_flagged(event, make_event):
    assert [event.play(110, team).same_as for team in ("Red", "Blue")] == [None, None]
    private = make_event("private", challenge="warehouse", source_audience="owner")
    starter = Entry.read(private.competition.plugins.starter)
    assert [private.submit(starter, team).same_as for team in ("Red", "Blue")] == [None, None]
