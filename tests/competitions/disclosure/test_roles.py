"""The list of all routes, and what the admin and the account pages show to each role."""

import itertools
import re

import pytest
from django.apps import apps
from django.contrib import admin
from django.test import Client
from django.utils import timezone

from competitions.admin.scope import competition_of
from competitions.judging import rejudging
from competitions.models import Competition, Run, Team
from formats.cases.models import Baseline
from formats.season.models import Playbook
from podium.web.urls import socket_urlpatterns
from tests.support.contest import shouting
from tests.support.lab import bundle
from tests.support.tournament import stage
from tests.support.two_worlds import SOCKETS, named_routes

KNOWN = {
    "podium": """home board rules page messages own-team invitation sign-in sign-out submissions
        submission act case cases decide play compare gallery queue briefs brief matches match
        team schedule connect attempts attempt playbook viewer overview projector lineage diff image
        report client token-sign-in problems problem problem-file data
        bracket bracket-projector series practice practice-match tokens terms embedded embedding
        notifications unsubscribe consent""",
    "podium-api": """competitions competition team token archive messages submissions submission cancellation
        source artifact submission-cases kit final-entry provider-key briefs briefs-zip records
        record withdrawal record-file matches match match-artifact schedule schedule-ics
        attempts attempt model tools tool leaderboard cases team-profile team-of-token unknown
        problems dataset data data-file bracket practice practice-matches practice-match practice-artifact""",
    "": "api-schema api-docs health readiness metrics",  # the last is for operators: see test_rates.py
    "accounts": """account_login account_logout account_signup account_inactive account_reauthenticate
        account_change_password account_set_password account_reset_password
        socialaccount_login_cancelled socialaccount_login_error socialaccount_signup
        socialaccount_connections github_login github_callback openid_connect_login
        openid_connect_callback openid_connect_logout openid_connect_logout_callback
        openid_connect_backchannel_logout account account-export account-delete account_email
        account_confirm_email account_reset_password_done account_reset_password_from_key
        account_reset_password_from_key_done""",
    "admin": """index login logout search autocomplete jsi18n password_change password_change_done
        app_list auth_user_password_change podium_case_download podium_team_cards competition-room
        competition-checklist competition-artifact competition-messages competition-roster
        competition-rejudge competition-batch competition-problems competition-resources competition-answers
        competition-standings competition-download competition-afterwards competition-audit
        competition-stages competition-notifications competition-job""",
}
LISTS = """user group competition organizer maintainer team submission run result ruling round
        heldreview subround attempt fairplayflag playbook case baseline brief"""
COMPETITION_PAGES = [
    "",
    "checklist/",
    "problems/",
    "resources/",
    "messages/",
    "roster/",
    "rejudge/",
    "standings/",
    "afterwards/",
    "audit/",
    "notifications/",
]
COMPETITION_PAGES += [
    "batches/1/",
    "jobs/1/",
    *(
        f"downloads/{name}"
        for name in ("teams.csv", "members.csv", "submissions.json", "standings.csv", "competition.toml")
    ),
]


def test_every_route_is_known_to_these_tests():
    """Add a new one to KNOWN once `addresses`, or the admin's walk, reaches it with real objects."""
    found = {
        (space, name) for space, name, route in named_routes() if name or space not in ("admin", "accounts")
    }
    lists = {name.split("_")[-2] for space, name in found if name and name.endswith("_changelist")}
    of_lists = re.compile(rf"\w+_({'|'.join(lists)})_(changelist|add|change|delete|history)")
    assert lists == set(LISTS.split())
    assert {each for each in found if not of_lists.fullmatch(each[1] or "")} == {
        (space, name) for space, names in KNOWN.items() for name in names.split()
    }
    assert [str(each.pattern) for each in socket_urlpatterns] == SOCKETS


@pytest.mark.slow
def test_the_admin_shows_and_changes_nothing_for_those_who_do_not_organize(
    season, make_event, make_ladder, make_contest, make_lab, make_cup
):
    season.play()
    season.go(season.round().results_at)
    ladder, contest, lab, other = make_ladder(), make_contest(), make_lab(), make_event("elsewhere")
    make_cup(stage("swiss"), Red=1)
    ladder.enter(Red=50)
    ladder.play_round()
    lab.verified(bundle())
    ladder.act_on([ladder.team()], "disqualify", reason="Hush")
    rejudging.start(ladder.phase, rejudging.judged(ladder.competition), "Hush")
    Run.objects.filter(pk=contest.submit(shouting()).runs.get().pk).update(state="held")
    attempt = season.team().attempts.get()
    attempt.signals.create(kind="canary", other=attempt.team)
    Playbook.objects.create(phase=season.phase, team=attempt.team, due_at=timezone.now())
    Baseline.objects.create(submission=contest.phase.submissions.get())
    Competition.objects.exclude(slug="elsewhere").update(title="Hush")
    Team.objects.filter(name="Red").update(name="Hush")

    pages = [
        "/admin/",
        "/admin/podium_competitions/",
        "/admin/search/?s=Hush&extended=1",
        "/admin/auth/user/",
        "/admin/podium_competitions/team/cards/",
    ]
    pages += [f"/admin/desk/event/{page}" for page in COMPETITION_PAGES]
    pages += [
        "/admin/desk/event/answers/",
        "/admin/desk/tournament/stages/",
        f"/admin/desk/season/artifacts/{attempt.run.artifacts.get().key}/",
    ]
    pages += [
        f"/admin/autocomplete/?app_label=podium_competitions&model_name=ruling&field_name={name}"
        for name in ("team", "result", "attempt")
    ]
    for model in (each for each in admin.site._registry if each._meta.app_label == "podium_competitions"):
        records = (
            model.objects.filter(state="held") if model.__name__ == "HeldReview" else model.objects.all()
        )
        record = next(each for each in records if competition_of(each).slug != "elsewhere")
        base = f"/admin/podium_competitions/{model._meta.model_name}/"
        pages += [
            base,
            f"{base}add/",
            *(f"{base}{record.pk}/{page}/" for page in ("change", "delete", "history", "download")),
        ]

    def dump():
        return [
            list(model.objects.values()) for model in apps.get_app_config("podium_competitions").get_models()
        ]

    clients = {"visitor": Client(), "maintainer": lab.maintainer, "another organizer": other.organizer}
    before, form = (
        dump(),
        {"post": "yes", "action": "apply", "decision": "approve", "reason": "x", "_selected_action": 1},
    )
    for (role, client), page in itertools.product(clients.items(), pages):
        replies = [client.get(page), client.post(page, form)]
        assert all(each.status_code < 500 and b"Hush" not in each.getvalue() for each in replies), (
            role,
            page,
        )
        assert role == "another organizer" or {each.status_code for each in replies} == {302}
    assert dump() == before
    ladder.competition.jobs.create(pk=1, title="File", arguments=[], due_at=timezone.now())
    for page in COMPETITION_PAGES:
        assert ladder.organizer.get(f"/admin/desk/event/{page}").status_code == 200, page


@pytest.mark.parametrize("has_mail", [False, True])
def test_the_pages_of_accounts_answer_every_role_and_name_no_competition(event, request, has_mail):
    if has_mail:
        request.getfixturevalue("mailbox")
    paths = [re.sub("<.*?>", "sso", route) for space, _, route in named_routes() if space == "accounts"]
    for client, path in itertools.product((Client(), event.browser(), event.organizer), paths):
        reply = client.get(path)
        assert (reply.status_code < 500, event.competition.title.encode() in reply.getvalue()) == (
            True,
            False,
        ), path
