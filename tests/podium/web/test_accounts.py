"""Accounts, registration, invitations, and who may organize what."""

import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from django.contrib.auth.models import Permission, User
from django.test import Client

from competitions.models import Competition, Member, Team
from competitions.refusal import Refusal
from competitions.teams import registration
from podium.web.sign_in_providers import sign_in_providers
from tests.support.admin import ADMIN
from tests.support.entries import claiming
from tests.support.event import at_once
from tests.support.http_servers import in_background
from tests.support.sockets import first_message

PASSWORD = "a-long-enough-password"


def signed_up(name):
    (client := Client()).post(
        "/accounts/signup/", {"username": name, "password1": PASSWORD, "password2": PASSWORD}
    )
    return client


def register(event, client, name):
    return client.post(f"{event.site}team/", {"register": "", "name": name}, follow=True)


def new_token(event, client):
    page = client.post(f"{event.site}team/", {"token": "", "confirmed": "1"}, follow=True)
    return re.search(r"podium_[\w-]{43}", page.text)[0]


def test_people_register_a_team_invite_others_up_to_the_cap_and_enter(event):
    Competition.objects.update(registration="open", team_size=2)
    ana, bo, cy = map(signed_up, ("ana", "bo", "cy"))
    link = re.search(r"/invitations/\w+/", register(event, ana, " Ñandú ").text)[0]
    assert "already has a team of that name" in register(event, cy, "ñANDÚ").text
    assert "Make an account" in Client().post(link).text
    assert "<bdi>ana</bdi>, <bdi>bo</bdi>" in bo.post(link, follow=True).text
    assert "is full" in cy.post(link).text
    assert "One person has one team" in register(event, bo, "Other").text
    bo.post(f"{event.site}team/", {"leave": "", "confirmed": "1"})
    ana.post(f"{event.site}team/", {"invitation": ""})
    assert (cy.post(link).status_code, Member.objects.count(), Team.objects.count()) == (404, 1, 1)

    event.tokens["Ñandú"] = new_token(event, ana)
    assert event.upload(claiming(101), "Ñandú").status_code == 201
    assert [each.get(f"{event.site}submissions/1/").status_code for each in (ana, bo)] == [200, 404]
    assert "has entered already" in ana.post(f"{event.site}team/", {"leave": "", "confirmed": "1"}).text


@pytest.mark.django_db(transaction=True)
def test_the_last_place_in_a_team_goes_to_one_of_those_who_ask_at_once(event):
    Competition.objects.update(team_size=1)
    team = Team.objects.get(pk=event.team().pk)

    def join(user):
        try:
            return registration.join(team, user)
        except Refusal as refusal:
            return refusal.code

    users = [User.objects.create(username=name) for name in "abcd"]
    assert at_once([lambda user=user: join(user) for user in users]).count("team_full") == 3


def test_an_applicant_has_no_token_until_it_is_approved_and_invite_only_takes_none(event):
    ana = event.account("ana")
    assert "by invitation" in register(event, ana, "Red").text
    Competition.objects.update(registration="approved")
    assert "awaits the organizer" in register(event, ana, "Red").text
    assert ana.post(f"{event.site}team/", {"token": ""}).status_code == 403
    assert "Teams that await approval" in event.organizer.get("/admin/desk/event/").text
    event.act_on([Team.objects.get()], "approve")
    event.tokens["Red"] = new_token(event, ana)
    assert event.upload(claiming(101)).status_code == 201


def test_a_new_token_ends_the_old_ones_but_not_the_browser_that_asked(event):
    old, browser, other = event.client(), event.browser(), event.browser()
    event.tokens["Red"] = new_token(event, browser)
    assert ["Sign out" in each.get(event.site).text for each in (browser, other)] == [True, False]
    newest = event.client().post(f"{event.api}team/token/").json()["token"]
    tried = (old, event.client(), Client(headers={"Authorization": f"Bearer {newest}"}))
    assert [each.get(f"{event.api}team/").status_code for each in tried] == [401, 401, 200]


def test_a_private_competition_looks_like_none_to_outsiders(make_event):
    event, other = make_event(), make_event("other")
    Competition.objects.filter(slug="event").update(is_private=True, title="Secret")
    member = event.account("ana")
    member.post(event.team().invitation_path())
    socket = "/ws/competitions/event/"
    for client in (Client(), other.browser(), other.organizer):
        for path in (
            "/competitions/{}/",
            "/competitions/{}/sign-in/",
            "/api/v1/competitions/{}/leaderboard/",
        ):
            private, absent = (
                re.sub(r'(value|now)="[\w.]+"|event|never', "", client.get(path.format(slug)).text)
                for slug in ("event", "never")
            )
            assert private == absent
        assert (
            "Secret" in client.get("/").text + client.get("/api/v1/competitions/").text,
            first_message(socket, client),
        ) == (False, None)
    assert (other.client().get(event.api).status_code, first_message(socket, token=other.tokens["Red"])) == (
        404,
        None,
    )
    for client in (member, event.browser(), event.organizer, event.account("bo", "maintainers")):
        assert ("Secret" in client.get("/").text, client.get(event.site).status_code) == (True, 200)
        assert first_message(socket, client)["type"] == "snapshot"
    assert "Secret" in event.client().get("/api/v1/competitions/").text
    assert first_message(socket, member, origin="http://elsewhere.test") is None


def test_rights_are_given_by_name_for_one_competition(make_event):
    event, other = make_event(), make_event("other")
    helper = event.account("Helper")

    def listing(role, competition, **more):
        form = {"competition": competition.pk, "user": "helper", **more}
        return event.organizer.post(f"{ADMIN}{role}/add/", form, follow=True).text

    assert helper.get("/admin/", follow=True).status_code == 403
    assert "No account has that name" in listing("organizer", event.competition, user="nobody")
    assert "Select a valid choice" in listing("organizer", other.competition)
    assert "Select a valid choice" in listing("maintainer", event.competition, teams=[other.team().pk])
    listing("organizer", event.competition)
    assert "already exists" in listing("organizer", event.competition)
    assert [helper.get(f"/admin/desk/{slug}/").status_code for slug in ("event", "other")] == [200, 404]
    assert [helper.get(page).status_code for page in ("/admin/auth/user/", f"{ADMIN}competition/add/")] == [
        403,
        403,
    ]
    User.objects.get(username="Helper").user_permissions.add(
        Permission.objects.get(codename="add_competition")
    )
    assert (
        "Select a valid choice"
        in helper.post(f"{ADMIN}competition/add/", {"preset": "clone:other", "title": "X"}).text
    )
    assert (
        helper.post(f"{ADMIN}competition/add/", {"preset": "ladder", "title": "Own"}, follow=True).status_code
        == 200
    )


def test_guessing_a_password_is_slowed_and_signing_up_can_be_shut(event, settings):
    signed_up("ana")
    replies = [
        Client().post("/accounts/login/", {"login": "ana", "password": each})
        for each in (PASSWORD, *"abcde", PASSWORD)
    ]
    assert (replies[0].status_code, "Too many failed login attempts" in replies[-1].text) == (302, True)
    settings.PODIUM_SIGN_UP = False
    signed_up("bo")
    assert list(User.objects.values_list("username", flat=True)) == ["ana"]


def test_a_new_password_lifts_the_lockout_and_no_provider_is_offered_if_there_is_none(make_event):
    def sign_in(password):
        return Client().post("/accounts/login/", {"login": "Ana", "password": password}, follow=True).text

    user = User.objects.create_user("ana", password="old")
    assert "Too many failed" in [sign_in("wrong") for _ in range(5)][-1] + sign_in("old")
    user.set_password("new")
    user.save()
    assert "Sign out" in sign_in("new")
    (client := Client()).force_login(user)
    assert "Other ways" not in client.get("/accounts/password/change/").text


class Issuer(BaseHTTPRequestHandler):
    """As much of OpenID Connect as signing in takes."""

    def do_GET(self):
        base = f"http://127.0.0.1:{self.server.server_port}"
        endpoints = {f"{name}_endpoint": f"{base}/{name}" for name in ("authorization", "token", "userinfo")}
        is_known = self.path == "/userinfo" and self.headers["Authorization"] == "Bearer granted"
        self._reply({"sub": "7", "preferred_username": "ana"} if is_known else {"issuer": base, **endpoints})

    def do_POST(self):
        sent = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self._reply({"access_token": "granted"} if sent["code"] == ["right"] else {})

    def _reply(self, document):
        self.send_response(200 if document else 400)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())

    def log_message(self, *arguments):
        pass


def test_people_sign_in_with_the_providers_that_the_operator_has_set(db, settings, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    assert "GitHub" not in Client().get("/accounts/login/").text
    with pytest.raises(ValueError, match="PODIUM_GITHUB_SECRET is not"):
        sign_in_providers({"PODIUM_GITHUB_ID": "a"})
    with in_background(ThreadingHTTPServer(("127.0.0.1", 0), Issuer)) as issuer:
        names = (f"PODIUM_{provider}_{name}" for provider in ("GITHUB", "OIDC") for name in ("ID", "SECRET"))
        given = {**dict.fromkeys(names, "x"), "PODIUM_OIDC_URL": f"http://127.0.0.1:{issuer.server_port}"}
        settings.SOCIALACCOUNT_PROVIDERS, client = sign_in_providers(given), Client()
        page = client.get("/accounts/login/").text
        assert ("GitHub" in page, "Single sign-on" in page) == (True, True)
        assert client.post("/accounts/github/login/").url.startswith(
            "https://github.com/login/oauth/authorize?"
        )
        for code in ("wrong", "right"):
            asked = parse_qs(urlsplit(client.post("/accounts/oidc/sso/login/").url).query)
            client.get(asked["redirect_uri"][0], {"code": code, "state": asked["state"][0]})
            assert ("<bdi>ana</bdi>" in client.get("/").text) == (code == "right")
