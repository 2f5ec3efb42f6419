"""Token cards, and a team's form."""

import re

from competitions.models import Member, Team, Token
from competitions.teams import tokens
from tests.support.admin import ADMIN, Form

TOKEN = r"podium_[\w-]{43}"


def opened(event):
    """Return the URL of Red's form, and the form's values."""
    page = f"{ADMIN}team/{event.team().pk}/change/"
    return page, Form(event.organizer.get(page).text).values


def test_reloading_the_cards_replaces_no_token(event):
    form = {"action": "replace_tokens", "_selected_action": [event.team().pk], "confirmed": "1"}
    reply = event.organizer.post(f"{ADMIN}team/", form)
    assert reply.status_code == 302
    [token] = {re.search(TOKEN, event.organizer.get(reply.url).text)[0] for _ in range(2)}
    assert Token.objects.get().digest == tokens.token_digest(token)


def test_a_new_teams_card_is_shown_only_to_the_browser_that_added_it(event):
    reply = event.organizer.post(
        f"{ADMIN}team/add/",
        {
            "competition": event.competition.pk,
            "name": "Red",
        },
    )
    assert reply.status_code == 302
    assert re.search(TOKEN, event.organizer.get(reply.url).text)
    elsewhere = event.account("bo", "organizers").get(reply.url, follow=True).text
    assert (re.search(TOKEN, elsewhere), "can no longer be shown" in elsewhere) == (None, True)


def test_a_form_that_was_opened_before_a_grant_does_not_undo_it(event):
    page, values = opened(event)
    event.act_on([event.team()], "grant", count=3)
    reply = event.organizer.post(page, values | {"affiliation": "Typed"})
    assert event.team().extra_entries == 3
    assert ("Nothing was saved" in reply.text, 'value="Typed"' in reply.text) == (True, True)

    event.organizer.post(page, opened(event)[1] | {"affiliation": "Typed"})
    assert Team.objects.values_list("affiliation", "extra_entries").get() == ("Typed", 3)


def test_a_member_whom_the_organizer_removes_cannot_join_again_with_the_old_link(event):
    (eve := event.account("eve")).post(link := event.team().invitation_path())
    page, values = opened(event)
    event.organizer.post(page, values | {"members-0-DELETE": "on"})
    assert (Member.objects.count(), eve.post(link).status_code) == (0, 404)
