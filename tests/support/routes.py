"""Fetches every route in the URL table, so that a new one is covered from the day that it is added."""

import gzip
import itertools
import re
from collections import defaultdict

from asgiref.sync import async_to_sync
from django.apps import apps
from django.urls import URLResolver, get_resolver

from challenges.files.archive import LARGE_ARCHIVE, Archive
from competitions.models import Artifact, Submission, Team
from formats.cases.models import Case
from formats.lab.models import Brief
from formats.season.models import Attempt, Playbook


def routes(patterns, prefix=""):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield f"/{prefix}{pattern.pattern}"


def other_formats_routes(event):
    """The routes of formats none of whose lists the organizer can open. One address of each is enough."""
    by_format = defaultdict(set)

    def walk(patterns, prefix):
        for pattern in patterns:
            if isinstance(pattern, URLResolver):
                walk(pattern.url_patterns, f"{prefix}{pattern.pattern}")
            elif pattern.lookup_str.startswith("formats."):
                by_format[pattern.lookup_str.split(".")[1]].add(f"{prefix}{pattern.pattern}")

    def is_unused(own):
        paths = [each.replace("<slug:slug>", event.competition.slug) for each in own]
        lists = [each for each in paths if each.startswith(event.site) and "<" not in each]
        return lists and all(event.organizer.get(each).status_code == 404 for each in lists)

    walk(get_resolver().url_patterns, "/")
    return {route for own in by_format.values() if is_unused(own) for route in own}


def everything(client, event, only_pages=False, only_api=False, allowed=None):
    """The headers and bodies of the whole site and API, as one text.

    Pages ignore a token, so `only_api` is enough for a token's client if a visitor is tried too.
    """
    numbers = range(1, Submission.objects.count() + 1)
    keys = (
        key
        for model in (Team, Attempt, Brief, Playbook)
        for key in model.objects.values_list("pk", flat=True)
    )
    # An artifact is asked for under its match, each submission that played, and number 1 as a foreign one.
    owners = defaultdict(lambda: {1})
    for key, *own in Artifact.objects.values_list(
        "key", "run__seats__submission__number", "run__match", "run__original__match"
    ):
        owners[key].update(own)
    values = {
        "slug": [event.competition.slug],
        "challenge": [event.competition.problems.first().challenge],
        "name": ["ck_status", *getattr(event, "file_names", ())],
        "problem": [event.competition.problems.first().slug],
        "code": ["none"],
        "label": [case.label for case in Case.objects.all()] or ["D1"],
        "digest": sorted(getattr(event, "digests", ["0"])),
        "id": sorted({*numbers, *keys}),
        "number": numbers,
        "artifact_id": list(owners),
    }
    foreign = other_formats_routes(event)
    paths = (
        re.sub("<.*?>", "{}", route).format(*chosen)
        for route in routes(get_resolver().url_patterns)
        if not route.startswith(
            ("/admin/", "/accounts/", "/api/schema/", "/readyz", "/metrics", *["/api/"] * only_pages)
        )
        if route.startswith("/api/") or not only_api
        for names in [re.findall(r"<\w+:(\w+)>", route)]
        # Beside another, an id is a submission's or a match's number.
        for chosen in itertools.islice(
            itertools.product(*(numbers if name == "id" and names[2:] else values[name] for name in names)),
            1 if route in foreign else None,
        )
        if "artifact_id" not in names or chosen[1] in owners[chosen[2]]
    )
    return fetched(client, paths, allowed)


def whole_admin(client, allowed=None):
    """Each list, and each record's pages."""
    paths = []
    for model in (each for each in apps.get_models() if each._meta.app_label.startswith("podium")):
        paths.append(base := f"/admin/{model._meta.app_label}/{model._meta.model_name}/")
        paths += [
            f"{base}{record.pk}/{page}/" for record in model.objects.all() for page in ("change", "history")
        ]
    return fetched(client, paths, allowed)


def fetched(client, paths, allowed=None):
    content = b""
    for path in paths:
        reply = client.get(path)
        assert reply.status_code < 500 or reply.status_code == allowed, path
        content += str(reply.headers).encode() + unpacked(body_of(reply))
    return content.decode(errors="replace")


def body_of(reply):
    async def streamed():
        return b"".join([each async for each in reply.streaming_content])

    return async_to_sync(streamed)() if getattr(reply, "is_async", False) else reply.getvalue()


def unpacked(body):
    if body.startswith(b"PK"):
        return b"".join(name.encode() + each for name, each in Archive(body, LARGE_ARCHIVE).items())
    return gzip.decompress(body) if body[:1] == b"\x1f" else body
