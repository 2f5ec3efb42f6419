"""Terms, registration questions, and what an account can do with its own data."""

import json
import re

import pytest
from django.contrib.auth.models import User
from django.test import Client

from competitions import audit
from competitions.models import Acceptance, AuditEntry, Competition, Member, Team
from competitions.setup import definitions, exports
from competitions.setup.competition_file import Definition
from competitions.teams import acceptance
from tests.support.admin import change
from tests.support.entries import claiming
from tests.support.receivers import member

QUESTIONS = {"questions-TOTAL_FORMS": 2, "questions_0_text": "Student?", "questions_0_choices": "Yes\r\nNo"}
QUESTIONS |= {"questions_0_is_required": "on", "questions_1_text": "Diet"}


@pytest.fixture
def public(event):
    assert (
        change(
            event.organizer, event.competition, registration="open", terms="Be *fair*.", **QUESTIONS
        ).status_code
        == 302
    )
    event.competition.refresh_from_db()
    first, second = event.competition.questions.all()
    event.filled = {"terms": "1", f"answer-{first.pk}": "Yes", f"answer-{second.pk}": "=Nuts"}
    return event


def register(event, name="ada", **changes):
    form = {"register": "", "name": "Red", **event.filled, **changes}
    return (browser := event.account(name)), browser.post(f"{event.site}team/", form)


def obstacle(event):
    return (event.client().get(f"{event.api}team/").json()["obstacle"] or {}).get("message")


def test_registering_needs_the_terms_and_the_answers_and_keeps_what_was_typed(public):
    required = list(public.filled)[1]
    for changes, cause in (
        ({"terms": ""}, "Accept the terms"),
        ({"terms": "0"}, "just changed"),
        ({required: ""}, "Answer this"),
        ({required: "Maybe"}, "Choose one of"),
    ):
        page = register(public, **changes)[1].text
        assert (cause in page, "=Nuts" in page, Team.objects.exists()) == (True, True, False)
    register(public)
    [row] = json.loads(public.organizer.get("/admin/desk/event/downloads/members.json").getvalue())["rows"]
    assert (row["answer/Student?"], row["terms_version"], bool(row["accepted_at"])) == ("Yes", "1", True)
    assert b"'=Nuts" in public.organizer.get("/admin/desk/event/downloads/members.csv").getvalue()
    page = f"/admin/podium_competitions/team/{Team.objects.get().pk}/change/"
    assert "=Nuts" in public.organizer.get(page).text
    joiner, link = public.account("bo"), Team.objects.get().invitation_path()
    assert "=Nuts" not in joiner.get(link).text
    assert (joiner.post(link).status_code, joiner.post(link, public.filled).status_code) == (409, 302)
    assert "=Nuts" not in joiner.get(f"{public.site}team/").text


def test_changed_terms_stop_a_team_until_each_member_accepts_unless_the_change_is_minor(public):
    one, other = member(public, "ada"), member(public, "bo")
    for browser in (one, other):
        browser.post(f"{public.site}terms/", {"terms": "1"})
    change(public.organizer, public.competition, terms="Be fair!", are_terms_minor="on")
    assert obstacle(public) is None
    change(public.organizer, public.competition, terms="Be very fair.")
    assert one.post(f"{public.site}terms/", {"terms": "2"}).status_code == 409
    one.post(f"{public.site}terms/", {"terms": "3"})
    public.browser().post(f"{public.site}terms/", {"terms": "3"})  # a token cannot accept for a member
    refused = public.upload(claiming(110))
    assert (refused.status_code, refused.json()["error"]["message"][:8]) == (403, "bo must ")
    other.post(f"{public.site}terms/", {"terms": "3"})
    assert public.upload(claiming(110)).status_code == 201
    accepted = Acceptance.objects.filter(user__username="ada").values_list("version__text", flat=True)
    assert list(accepted) == ["Be *fair*.", "Be very fair."]


def test_a_team_without_accounts_accepts_with_its_token_and_a_visitor_cannot(public):
    assert Client().post(f"{public.site}terms/", {"terms": "1"}).status_code == 403
    assert obstacle(public).startswith("Your team must")
    public.browser().post(f"{public.site}terms/", {"terms": "1"})
    assert obstacle(public) is None


def test_a_bot_joins_no_wave_before_the_terms_are_accepted(season):
    Competition.objects.update(terms="Be fair.")
    definitions.complete(Competition.objects.get(), "Terms.")
    season.go(season.round().opens_at)
    assert season.call("ck_join", round_id=season.round().key)["code"] == "terms_not_accepted"
    season.browser().post(f"{season.site}terms/", {"terms": "1"})
    assert "attempt_token" in season.call("ck_join", round_id=season.round().key)


def test_with_mail_a_stranger_must_confirm_an_address_first(public, mailbox):
    assert ("Confirm your email" in register(public)[1].text, Team.objects.exists()) == (True, False)


def test_a_file_keeps_the_terms_questions_and_divisions(public):
    public.competition.divisions.create(slug="students", title="Students")
    text = exports.export(public.competition).to_toml().replace('slug = "event"', 'slug = "copy"')
    copy = definitions.create_competition(Definition.parse(text.encode()))
    assert [(each.options, each.is_required) for each in copy.questions.all()] == [
        (["Yes", "No"], True),
        ([], False),
    ]
    assert (copy.terms_versions.get().text, copy.divisions.get().title) == ("Be *fair*.", "Students")


def test_a_rehearsals_examples_need_not_accept_the_terms(public):
    rehearsed = definitions.create_hurried(
        exports.export(public.competition).model_copy(update={"slug": "copy"}), 1
    )
    assert acceptance.refusal(rehearsed.teams.create(name="Example")) is None


def delete(browser):
    """As an account with no password, which is not asked for one again."""
    user = User.objects.get(pk=browser.session["_auth_user_id"])
    user.set_unusable_password()
    user.save()
    browser.force_login(user)
    return browser.post("/accounts/delete/", follow=True).text


def test_an_account_exports_its_own_data_and_deleting_it_keeps_the_teams_results(event, mailbox):
    browser = member(event, "ada-l")
    member(event, "bo-m")
    Member.objects.filter(user__username="bo-m").update(answers={"Diet": "Hush"})
    Team.objects.update(people="Ada <ADA-L@example.org>\nBo")
    browser.post(f"{event.site}team/tokens/", {"name": "Laptop", "days": ""})
    event.play(110)
    text = browser.get("/accounts/data/").getvalue().decode()
    data = json.loads(text)
    assert (data["addresses"][0]["email"], len(data["teams"][0]["submissions"])) == ("ada-l@example.org", 1)
    assert not any(each in text for each in ("Hush", "bo-m", "password"))
    assert Client().get("/accounts/data/").status_code == 302
    assert "has been deleted" in delete(browser)
    assert (event.standings("score"), event.team().people) == ([("Red", 110)], "Bo")
    assert "ada-l" not in str([*AuditEntry.objects.values(), *User.objects.values()])


def test_deleting_forgets_an_earlier_address_its_invitation_and_a_removal_but_no_strangers_address(
    event, mailbox
):
    Team.objects.filter(pk=event.team().pk).update(people="Rita Real <old@example.org>")
    Team.objects.filter(pk=event.team("Blue").pk).update(people="other@example.org")
    event.press("notifications/", "invite")
    browser = event.account("rita")
    User.objects.filter(username="rita").update(email="old@example.org")
    browser.post(event.team().invitation_path())
    User.objects.filter(username="rita").update(email="other@example.org")  # and never confirmed
    audit.note(event.competition.pk, "admin", "Changed the team Blue: Removed rita; Removed ritas")
    delete(browser)
    assert list(Team.objects.values_list("people", flat=True)) == ["", "other@example.org"]
    assert not event.competition.deliveries.filter(address="old@example.org").exists()
    assert re.findall(r"rita\w*", str(list(AuditEntry.objects.values()))) == ["ritas"]


def test_an_organizer_who_has_ruled_is_emptied_and_the_last_one_stays(event):
    event.act_on([event.team()], "disqualify", reason="So")
    assert "last organizer" in delete(event.organizer)
    event.account("next", "organizers")
    assert "has been deleted" in delete(event.organizer)
    author = event.competition.rulings.get().author
    assert (author.username, author.is_active) == (f"Deleted account {author.pk}", False)
    assert list(map(str, event.competition.organizers.all())) == ["next"]


def test_deleting_asks_for_the_password_again(event):
    User.objects.create_user("ada", password="x9-lemon-Q")
    assert "reauthenticate" in event.account("ada").post("/accounts/delete/").url
    assert User.objects.filter(username="ada").exists()
