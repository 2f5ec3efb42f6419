"""A competition keeps an organizer, and the server keeps a superuser."""

from django.contrib.auth.models import User

from competitions.models import Maintainer, Organizer
from tests.support.admin import ADMIN, Form

USERS = "/admin/auth/user/"


def delete_all(client, listing, records):
    form = {"action": "delete_selected", "_selected_action": [each.pk for each in records], "post": "yes"}
    return client.post(listing, form, follow=True)


def test_the_last_organizer_cannot_be_removed(event):
    client = event.organizer
    event.account("bo", "organizers")
    assert "last organizer" in delete_all(client, f"{ADMIN}organizer/", Organizer.objects.all()).text
    first, second = Organizer.objects.all()
    client.post(f"{ADMIN}organizer/{second.pk}/delete/", {"post": "yes"})
    reply = client.post(f"{ADMIN}organizer/{first.pk}/delete/", {"post": "yes"})
    assert (list(Organizer.objects.all()), "last organizer" in reply.text) == ([first], True)


def test_an_inactive_account_does_not_count_as_an_organizer(event):
    client = event.organizer
    event.account("bo", "organizers")
    User.objects.filter(username="bo").update(is_active=False)
    client.post(f"{ADMIN}organizer/{Organizer.objects.first().pk}/delete/", {"post": "yes"})
    assert Organizer.objects.count() == 2


def test_the_accounts_of_the_last_organizer_and_the_last_superuser_stay(event, admin_client, admin_user):
    event.account("bo", "organizers")
    for user in (User.objects.get(username="bo"), admin_user):
        assert "is the last" in delete_all(admin_client, USERS, [user]).text
    page = f"{USERS}{admin_user.pk}/change/"
    values = Form(admin_client.get(page).text).values
    for box in ("is_superuser", "is_active"):
        assert "last superuser" in admin_client.post(page, {k: v for k, v in values.items() if k != box}).text
    assert User.objects.filter(is_superuser=True, is_active=True).count() == 1
    page = f"{USERS}{User.objects.get(username='bo').pk}/change/"
    values = Form(admin_client.get(page).text).values
    del values["is_active"]
    assert "last organizer" in admin_client.post(page, values).text


def test_a_maintainers_form_that_was_opened_earlier_does_not_drop_a_team(event):
    event.account("bo", "maintainers")
    page = f"{ADMIN}maintainer/{(maintainer := Maintainer.objects.get()).pk}/change/"
    values = Form(event.organizer.get(page).text).values
    maintainer.teams.add(event.team())
    event.organizer.post(page, values)
    assert maintainer.teams.count() == 1
