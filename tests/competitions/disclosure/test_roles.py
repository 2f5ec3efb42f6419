"""Walks every route as every role.

A secret is kept if two worlds that differ only in it give a role the same bytes, on each route and socket.
"""

import itertools
import re
from datetime import timedelta

import pytest
from django.apps import apps
from django.contrib import admin
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver
from django.utils import timezone

from competitions.admin.scope import competition_of
from competitions.judging import rejudging, runs
from competitions.models import Artifact, Competition, Run, Submission, Team
from competitions.phases import controls
from competitions.teams import messages
from formats.cases.models import Baseline
from formats.ladder.controls import run_round
from formats.season.models import Playbook
from podium.web.urls import socket_urlpatterns
from tests.support.clock import tick
from tests.support.contest import shouting
from tests.support.entries import entry
from tests.support.event import work
from tests.support.lab import bundle
from tests.support.ladder import deliver
from tests.support.ml import LABELS, answers, predictions
from tests.support.routes import body_of, unpacked
from tests.support.sockets import first_message

KNOWN = {
    "podium": """home board rules page messages own-team invitation sign-in sign-out submissions
        submission act case cases decide play compare gallery queue briefs brief matches match
        team schedule connect attempts attempt playbook viewer overview projector lineage diff image
        report client token-sign-in problems problem problem-file data""",
    "podium-api": """competitions competition team token archive messages submissions submission cancellation
        source artifact submission-cases kit final-entry provider-key briefs briefs-zip records
        record withdrawal record-file matches match match-artifact schedule schedule-ics
        attempts attempt model tools tool leaderboard cases team-profile team-of-token unknown
        problems dataset data data-file""",
    "": "api-schema api-docs health readiness metrics",  # the last is for operators: see test_rates.py
    "accounts": """account_login account_logout account_signup account_inactive account_reauthenticate
        account_change_password account_set_password account_reset_password
        socialaccount_login_cancelled socialaccount_login_error socialaccount_signup
        socialaccount_connections github_login github_callback openid_connect_login
        openid_connect_callback openid_connect_logout openid_connect_logout_callback
        openid_connect_backchannel_logout""",
    "admin": """index login logout search autocomplete jsi18n password_change password_change_done
        app_list auth_user_password_change podium_case_download podium_team_cards competition-room
        competition-checklist competition-artifact competition-messages competition-roster
        competition-rejudge competition-batch competition-problems competition-resources competition-answers
        competition-standings competition-download competition-afterwards competition-audit""",
}
LISTS = """user group competition organizer maintainer team submission run result ruling round
        heldreview subround attempt fairplayflag playbook case baseline brief"""
SOCKETS = [
    "ws/competitions/<slug:slug>/",
    "ws/competitions/<slug:slug>/messages/",
    "ws/competitions/<slug:slug>/team/",
]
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
]
COMPETITION_PAGES += [
    "batches/1/",
    *(f"downloads/{name}" for name in ("teams.csv", "submissions.json", "standings.csv", "competition.toml")),
]
OUTSIDERS = ("visitor", "rival", "rival's program", "another organizer")


def named_routes(patterns=None, prefix="/", space=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = f"{prefix}{pattern.pattern}"
        if isinstance(pattern, URLResolver):
            yield from named_routes(
                pattern.url_patterns,
                route,
                pattern.namespace or space or "accounts" * (route == "/accounts/"),
            )
        else:
            yield space, pattern.name, route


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


def addresses(event):
    """Every route of the site and the API, for every object that exists."""
    own = Submission.objects.filter(competition=event.competition, is_upload=True)
    values = {
        "slug": [event.competition.slug],
        "challenge": ["warehouse"],
        "name": getattr(event, "file_names", ["ck_status"]),
        "problem": ["task"],
        "code": ["none"],
        "label": ["D1", "V1", "V2"],
        "digest": getattr(event, "digests", ["0"]),
        "number": sorted({1, 2, *own.values_list("number", flat=True)}),
        "id": sorted({1, 2, own.first().number if own else 1, event.team().pk}),
        "artifact_id": [each.key for each in Artifact.objects.filter(audience="public").order_by("-id")[:2]],
    }
    paths = [
        re.sub("<.*?>", "{}", route).format(*chosen)
        for space, name, route in named_routes()
        if space in ("podium", "podium-api")
        for chosen in itertools.product(*(values[name] for name in re.findall(r"<\w+:(\w+)>", route)))
    ]
    boards = (
        event.site,
        f"{event.api}leaderboard/",
        f"{event.api}cases/",
        f"{event.api}teams/{event.team().pk}/",
    )
    return [
        *paths,
        *(f"{path}?phase={phase.slug}" for path in boards for phase in event.competition.phases.all()),
    ]


def seen(event, client, paths):
    found, token = {}, client.defaults.get("HTTP_AUTHORIZATION", "").removeprefix("Bearer ")
    for path in (path for path in paths if path.startswith("/api/") or not token):  # pages ignore a token
        reply = client.get(path)
        assert (reply.status_code < 500, "no-store" in reply["Cache-Control"]) == (True, True), path
        found[path] = (
            reply.status_code,
            re.sub(rb'csrfmiddlewaretoken" value="\w+', b"", unpacked(body_of(reply))),
        )
    for route, form in itertools.product(SOCKETS, ("json", "html", "projector")):
        address = f"/{route.replace('<slug:slug>', event.competition.slug)}?format={form}"
        found[address] = first_message(address, client, token)
    return found


def differing(event, make_event, act, roles, insiders=()):
    """By role, the addresses at which the world after `act(True)` differs from the one after `act(False)`.

    `insiders` may know the secret, and only show that there is one. They read just the submissions.
    """
    event.team("Red")
    clients = {"visitor": Client(), "team": event.browser("Red"), "team's program": event.client("Red")}
    clients |= {"rival": event.browser("Blue"), "rival's program": event.client("Blue")}
    clients |= {"another organizer": make_event("elsewhere").organizer, "organizer": event.organizer}
    paths, worlds = None, []
    for variant in (True, False):
        with transaction.atomic():
            act(variant)
            paths = paths or addresses(event)
            few = [path for path in paths if re.search(r"/submissions/\d+/$", path)]
            asked = dict.fromkeys(roles, paths) | dict.fromkeys(insiders, few)
            worlds.append({role: seen(event, clients[role], own) for role, own in asked.items()})
            transaction.set_rollback(True)
    return {
        role: {path for path in worlds[0][role] if worlds[0][role][path] != worlds[1][role][path]}
        for role in worlds[0]
    }


@pytest.fixture
def clock(time_machine):
    time_machine.move_to(timezone.now() + timedelta(seconds=5), tick=False)
    return time_machine


def freeze(event, clock):
    clock.shift(1)
    controls.freeze_board(event.phase)


@pytest.mark.slow
def test_in_an_open_phase_only_its_team_and_organizers_see_a_failure_or_a_question(event, make_event, clock):
    event.play(110, "Blue")

    def act(variant):
        event.play(entry(f"def score(trial):\n    print({variant})\n    return None"))
        messages.ask(event.team(), f"{variant}?")

    found = differing(event, make_event, act, OUTSIDERS, insiders=("team", "organizer"))
    assert [found[role] for role in OUTSIDERS] == [set()] * 4
    assert {f"{event.api}submissions/2/", "/ws/competitions/event/messages/?format=html"} <= found["team"]
    assert f"{event.site}submissions/2/" in found["organizer"]


def test_in_an_open_phase_everybody_sees_a_result(event, make_event, clock):
    found = differing(event, make_event, lambda variant: event.play(110 + variant), ["visitor"])["visitor"]
    assert {event.site, f"{event.api}leaderboard/", "/ws/competitions/event/?format=json"} <= found


@pytest.mark.slow
def test_under_a_freeze_a_team_sees_its_own_results_and_nobody_sees_a_rivals(event, make_event, clock):
    event.play(110, "Blue")
    freeze(event, clock)
    event.play(150, "Blue")

    def act(variant):
        if variant:
            assert (event.read(event.play(987))["score"], event.standings()) == (987, [("Blue", 55)])
            event.submit(988)

    found = differing(event, make_event, act, (*OUTSIDERS, "team"), insiders=["organizer"])
    assert [found[role] for role in OUTSIDERS] == [set()] * 4
    assert (
        f"{event.site}submissions/3/" in found["team"] & found["organizer"],
        event.site in found["team"],
    ) == (True, False)
    controls.reveal(event.phase)
    assert event.standings() == [("Blue", 1275)]


@pytest.mark.slow
def test_in_a_blind_final_only_organizers_see_anything(event, make_event, clock):
    final = event.add_blind_final()
    event.play(110)
    event.play(105, "Blue")
    clock.move_to(final.starts_at, tick=False)
    tick()
    found = differing(
        event,
        make_event,
        lambda variant: variant and work(),
        (*OUTSIDERS, "team", "team's program"),
        insiders=["organizer"],
    )
    assert f"{event.api}submissions/4/" in found.pop("organizer")
    assert list(found.values()) == [set()] * 6


@pytest.mark.parametrize("is_blind", [False, True])
@pytest.mark.slow
def test_hidden_matches_show_in_no_rating_history_or_record(ladder, make_event, clock, is_blind):
    final = is_blind and ladder.add_blind_final()
    ladder.enter(Red=50, Green=5)
    ladder.play_round()
    if is_blind:
        clock.move_to(final.starts_at, tick=False)
        tick()
        work()
    else:
        freeze(ladder, clock)

    def act(variant):
        if variant and not is_blind:
            ladder.enter(Red=60)
        run_round(final or ladder.phase)
        run = Run.objects.get(state="queued")
        teams = [seat.submission.team.name for seat in run.seats.all()]
        deliver(runs.claim(), [99 * ((team == "Red") == variant) for team in teams])

    found = differing(ladder, make_event, act, ("rival", "team"))
    assert (found["rival"], f"{ladder.api}matches/2/" in found["team"], bool(found["team"])) == (
        set(),
        not is_blind,
        not is_blind,
    )


@pytest.mark.slow
def test_hidden_cases_show_in_no_grid_or_progress(contest, make_event, clock):
    contest.play(shouting(4))
    freeze(contest, clock)

    def act(variant):
        if variant:
            assert contest.read(contest.play(shouting()))["score"] == 100
            assert contest.client().get(f"{contest.api}final-entry/").json()["submission"] == 2

    assert differing(contest, make_event, act, ["rival"]) == {"rival": set()}


@pytest.mark.slow
def test_private_answers_show_nowhere_until_the_private_board_is_published(predicting, make_event, clock):
    predicting.file_names = ["answers", "sample_submission.csv"]

    def act(variant):
        predicting.set_answers(answers(LABELS | {row: "a" for row in LABELS if row % 2 and variant}))
        predicting.configure(resamples=3)
        predicting.play(predictions(15))
        controls.freeze(predicting.phase)
        controls.start_final(predicting.phase)
        work()
        scores.append(Run.objects.get(purpose="final").seats.get().score)

    scores, roles = [], ("visitor", "team", "team's program")
    assert (differing(predicting, make_event, act, roles), scores) == (
        {role: set() for role in roles},
        [0.5, 1],
    )


@pytest.mark.slow
def test_hidden_attempts_show_in_no_division_or_tool(season, make_event):
    controls.freeze_board(season.phase)
    told = []

    def act(variant):
        bot = season.play(agent="careful" if variant else "gullible")
        season.go(season.round().window.closes_at)
        assert (season.shown(bot, season.client())["score"] == 100) == variant
        told.append([season.call(tool, "Blue") for tool in ("ck_status", "ck_schedule")])

    assert (differing(season, make_event, act, ["rival"]), told[0]) == ({"rival": set()}, told[1])


@pytest.mark.slow
def test_hidden_claims_show_in_no_gallery(lab, make_event, clock):
    lab.digests = [each["sha256"] for each in lab.record(lab.verified(bundle(), "Blue"))["exhibits"]][:1]
    freeze(lab, clock)
    assert differing(lab, make_event, lambda variant: variant and lab.verified(bundle()), ["rival"]) == {
        "rival": set()
    }


@pytest.mark.slow
def test_the_admin_shows_and_changes_nothing_for_those_who_do_not_organize(
    season, make_event, make_ladder, make_contest, make_lab
):
    season.play()
    season.go(season.round().results_at)
    ladder, contest, lab, other = make_ladder(), make_contest(), make_lab(), make_event("elsewhere")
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
    for page in COMPETITION_PAGES:
        assert ladder.organizer.get(f"/admin/desk/event/{page}").status_code == 200, page


def test_the_pages_of_accounts_answer_every_role_and_name_no_competition(event):
    paths = [re.sub("<.*?>", "sso", route) for space, _, route in named_routes() if space == "accounts"]
    for client, path in itertools.product((Client(), event.browser(), event.organizer), paths):
        reply = client.get(path)
        assert (reply.status_code < 500, event.competition.title in reply.text) == (True, False), path
