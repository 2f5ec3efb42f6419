"""Replacing a team's token, removing a member, and leaving a team."""

import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.test import Client

from competitions.models import Competition, Member, Team, Token
from competitions.refusal import Refusal
from competitions.teams import messages, registration, tokens
from tests.support.admin import ADMIN, Form
from tests.support.migrations import run_data_migration

TOKEN = r"podium_[\w-]{43}"


def press(event, client, button, **fields):
    return client.post(f"{event.site}team/", {button: "", **fields}, follow=True)


def digests():
    return list(Token.objects.values_list("digest", flat=True))


def link():
    return Team.objects.get(name="Red").invitation_path()


def member_id(username):
    return Member.objects.get(user__username=username).pk


@pytest.fixture
def founder(event):
    Competition.objects.update(registration="open")
    press(event, client := event.account("ana"), "register", name="Red")
    return client


def test_a_token_is_replaced_only_after_a_confirmation(event):
    browser, before = event.browser(), digests()
    page = press(event, browser, "token")
    assert (digests(), "stop working at once" in page.text) == (before, True)


def test_the_first_token_needs_no_confirmation_and_keeps_the_link(event, founder):
    before = link()
    assert re.search(TOKEN, press(event, founder, "token").text)
    assert link() == before


def test_reloading_shows_the_same_new_token_for_a_while(event, time_machine):
    browser = event.browser()
    reply = browser.post(f"{event.site}team/", {"token": "", "confirmed": "1"})
    assert reply.status_code == 302
    [token] = {re.search(TOKEN, browser.get(reply.url).text)[0] for _ in range(2)}
    assert digests() == [tokens.token_digest(token)]
    assert token not in f"{[each.get_decoded() for each in Session.objects.all()]} {browser.cookies}"
    assert "no-store" in browser.get(reply.url)["Cache-Control"]
    time_machine.move_to(timedelta(minutes=16))
    assert token not in browser.get(reply.url).text


def test_the_connect_form_redirects_and_then_shows_the_token(season):
    season.team()
    reply = (browser := Client()).post(f"{season.site}connect/", {"token": season.tokens["Red"]})
    assert reply.status_code == 302
    assert f"Bearer {season.tokens['Red']}" in browser.get(reply.url).text
    browser.post(f"{season.site}sign-out/")
    assert season.tokens["Red"] not in browser.get(reply.url).text


def test_joining_a_team_of_a_draft_redirects(event):
    Competition.objects.update(is_draft=True)
    reply = event.account("ana").post(event.team().invitation_path(), follow=True)
    assert (len(reply.redirect_chain), "You are in" in reply.text) == (1, True)


@pytest.mark.parametrize("route", ["page", "api"])
def test_replacing_the_token_replaces_the_link_and_signs_other_browsers_out(event, route):
    other, old_link = event.browser(), link()
    if route == "page":
        press(event, event.browser(), "token", confirmed="1")
    else:
        event.client().post(f"{event.api}team/token/")
    assert event.account("eve").post(old_link).status_code == 404
    assert link() not in other.get(f"{event.site}team/").text


def test_a_link_that_is_replaced_during_a_request_admits_nobody(event):
    read_earlier = event.team()
    tokens.replace_tokens(event.team())
    with pytest.raises(Refusal, match="has been replaced"):
        registration.join(read_earlier, User.objects.create(username="eve"))


def test_a_removed_member_keeps_no_way_in(event):
    owner, intruder, old_link = event.browser(), event.account("eve"), link()
    intruder.post(old_link)
    intruder.post(f"{event.site}sign-in/", {"token": event.tokens["Red"]})
    [address] = re.findall(r'href="(\?confirm=token&amp;remove=\d+)"', owner.get(f"{event.site}team/").text)
    form = Form(owner.get(f"{event.site}team/{address.replace('&amp;', '&')}").text).values
    assert "remove" in form

    page = press(event, owner, "token", confirmed="1", remove=member_id("eve")).text

    assert (Member.objects.count(), bool(re.search(TOKEN, page))) == (0, True)
    assert (intruder.post(old_link).status_code, press(event, intruder, "token").status_code) == (404, 403)
    assert event.client().get(f"{event.api}team/").status_code == 401
    assert event.competition.audit.filter(what="Removed eve from the team Red.").exists()


def test_a_leaked_token_cannot_remove_the_founder_or_another_teams_member(event, founder):
    event.tokens["Red"] = tokens.issue_token(Team.objects.get())
    event.account("bo").post(event.team("Blue").invitation_path())
    before = digests()
    for name in ("ana", "bo"):
        reply = press(event, event.browser(), "token", confirmed="1", remove=member_id(name))
        assert (reply.status_code, Member.objects.count(), digests()) == (409, 2, before)


def test_an_intruder_cannot_remove_the_members_of_a_team_that_the_organizer_made(event):
    event.team()
    (ana := event.account("ana")).post(link())
    (eve := event.account("eve")).post(link())
    for intruder in (event.browser(), eve):
        assert press(event, intruder, "token", confirmed="1", remove=member_id("ana")).status_code == 409
    press(event, ana, "token", confirmed="1", remove=member_id("eve"))
    assert list(map(str, Member.objects.all())) == ["ana"]


def test_a_team_that_awaits_approval_removes_a_member_and_gets_no_token(event, founder):
    Team.objects.update(is_pending=True)
    event.account("eve").post(old_link := link())
    press(event, founder, "token", confirmed="1", remove=member_id("eve"))
    assert (Member.objects.count(), digests(), link() == old_link) == (1, [], False)


def test_a_member_who_is_removed_after_an_entry_needs_the_organizer_to_change_teams(event):
    event.submit(101)
    owner = event.browser()
    (bo := event.account("bo")).post(link())
    press(event, owner, "token", confirmed="1", remove=member_id("bo"))
    other_link = event.team("Blue").invitation_path()
    assert "Ask the organizer" in bo.post(other_link).text

    page = f"{ADMIN}team/{event.team().pk}/change/"
    event.organizer.post(
        page, Form(event.organizer.get(page).text).values | {"former_members-0-DELETE": "on"}
    )
    assert bo.post(other_link).status_code == 302


def test_the_last_member_is_asked_before_an_unused_team_is_deleted(event, founder):
    page = press(event, founder, "leave").text
    assert (Member.objects.count(), "team will be deleted" in page) == (1, True)
    press(event, founder, "leave", confirmed="1")
    assert not Team.objects.exists()


def test_a_published_answer_outlives_the_last_member(event, founder):
    messages.answer(messages.ask(Team.objects.get(), "Why?"), "Because.", is_public=True)
    press(event, founder, "leave", confirmed="1")
    assert (Member.objects.count(), "Because." in Client().get(f"{event.site}messages/").text) == (0, True)


def test_a_token_goes_on_working_after_the_last_member_leaves(event, founder):
    event.tokens["Red"] = tokens.issue_token(Team.objects.get())
    press(event, founder, "leave", confirmed="1")
    assert (
        Client(headers={"Authorization": f"Bearer {event.tokens['Red']}"}).get("/api/v1/team/").status_code
        == 200
    )


def test_the_upgrade_marks_the_first_member_of_a_registered_team_as_its_founder(event, founder):
    event.account("bo").post(link())
    event.account("cy").post(event.team("Blue").invitation_path())
    Team.objects.filter(name="Blue").update(people="From a roster")
    Member.objects.update(is_founder=False)
    run_data_migration("team_members")
    assert [str(each) for each in Member.objects.filter(is_founder=True)] == ["ana"]
