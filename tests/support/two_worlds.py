"""A secret is kept if two worlds that differ only in it give a role the same bytes, everywhere."""

import itertools
import re

from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver

from competitions.models import Artifact, Submission
from tests.support.routes import body_of, other_formats_routes, unpacked
from tests.support.sockets import first_message

SOCKETS = [
    "ws/competitions/<slug:slug>/",
    "ws/competitions/<slug:slug>/messages/",
    "ws/competitions/<slug:slug>/team/",
]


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
        "id": sorted(
            {1, 2, own.first().number if own else 1, event.team().pk, *getattr(event, "numbers", ())}
        ),
        "artifact_id": [each.key for each in Artifact.objects.filter(audience="public").order_by("-id")[:2]],
    }
    foreign = other_formats_routes(event)
    paths = [
        re.sub("<.*?>", "{}", route).format(*chosen)
        for space, name, route in named_routes()
        if space in ("podium", "podium-api")
        for chosen in itertools.islice(
            itertools.product(*(values[name] for name in re.findall(r"<\w+:(\w+)>", route))),
            1 if route in foreign else None,
        )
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
