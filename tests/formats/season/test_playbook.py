import re

import pytest
from django.contrib.auth.models import User
from django.test import Client

from formats.season.models import Playbook
from tests.support.admin import Form
from tests.support.season import INSTANT, WEEK

ADD = "/admin/podium_season/playbook/add/"


def press(client, action, **more):
    playbook = Playbook.objects.get()
    return client.post(
        playbook.get_absolute_url(), {"action": action, "digest": playbook.digest, **more}, follow=True
    )


def is_public():
    return Client().get(Playbook.objects.get().get_absolute_url()).status_code == 200


@pytest.fixture
def drafted(season, admin_client):
    season.play(agent="hasty")
    winner = season.join(team="Blue")
    winner("my private tool name", secret="my private memory")
    winner.play()
    season.play(WEEK, "Blue")
    end = season.phase.windows.last().closes_at
    season.go(end - INSTANT)
    assert "once the last window has closed" in admin_client.post(ADD, {"phase": season.phase.pk}).text
    season.go(end)
    admin_client.post(ADD, {"phase": season.phase.pk})
    return Playbook.objects.get()


def test_the_draft_is_about_the_winners_practices_and_holds_no_content(season, drafted):
    assert (drafted.team.name, (drafted.due_at - season.phase.windows.last().closes_at).days) == ("Blue", 14)
    assert "Typically 39 of 150 calls" in drafted.draft
    assert "`search`, `read_item`, `read_item` (2 of 2 attempts)" in drafted.draft
    assert not re.search("private|handbook|example", drafted.draft, re.IGNORECASE)


def test_it_is_published_only_with_consent_and_review_of_the_very_text(season, drafted, admin_client):
    owner, author = season.browser("Blue"), Client()
    season.competition.maintainers.create(user=(user := User.objects.create(username="author")))
    author.force_login(user)
    standings = season.standings("score")
    assert [
        each.get(drafted.get_absolute_url()).status_code for each in (Client(), season.browser(), owner)
    ] == [404, 404, 200]
    assert [
        press(*pair).status_code
        for pair in ((admin_client, "consent"), (owner, "review"), (author, "publish"))
    ] == [403] * 3

    assert "has not consented" in press(admin_client, "publish").text
    press(owner, "offer", excerpts="Read first. <script>alert(1)</script>")
    assert "has changed since" in press(owner, "consent", agreed="on", digest=drafted.digest).text
    assert "Tick the box" in press(owner, "consent").text
    press(owner, "consent", agreed="on")
    assert "author has reviewed" in press(admin_client, "publish").text
    press(author, "review")
    assert not is_public()
    press(admin_client, "publish")
    page = Client().get(drafted.get_absolute_url()).text
    assert ("Read first." in page, "<script>alert" in page) == (True, False)

    change = f"/admin/podium_season/playbook/{drafted.pk}/change/"
    opened = Form(admin_client.get(change).text).values
    assert admin_client.post(change, opened).status_code == 302
    assert is_public()
    current = Form(admin_client.get(change).text).values
    admin_client.post(change, current | {"interview": "Words put into their mouth."})
    assert not is_public()
    assert "Nothing was saved" in admin_client.post(change, opened).text
    for client, action in ((owner, "consent"), (author, "review"), (admin_client, "publish")):
        press(client, action, agreed="on")
    season.rule(user, "disqualify", team=drafted.team)
    assert not is_public()
    season.rule(user, "reinstate", team=drafted.team)
    assert is_public()
    press(owner, "withdraw")
    assert (is_public(), season.standings("score")) == (False, standings)


def test_a_text_with_a_mark_is_not_published(season, drafted, admin_client, admin_user):
    owner = season.browser("Blue")
    press(owner, "offer", excerpts=drafted.team.attempts.first().watermark)
    press(owner, "consent", agreed="on")
    season.competition.maintainers.create(user=admin_user)
    press(admin_client, "review")
    assert "holds a canary, a watermark or a token" in press(admin_client, "publish").text
