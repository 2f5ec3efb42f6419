"""What a ruling costs in a large event, and what teams and organizers notice of it."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from functools import partial
from statistics import median
from threading import Event

from django.conf import settings
from django.contrib.auth.models import User
from django.test import Client as Browser
from django.utils import timezone

from benchmarks.figure import Figure, interleaved
from benchmarks.large.event import RESULTS, wait_for_boards
from benchmarks.large.pages import visit_uncached
from benchmarks.services import until
from benchmarks.warehouse import IDLE
from challenges.contracts.submission_kind import Entry
from competitions.judging import rulings
from competitions.models import Competition, Result, Ruling
from competitions.phases import controls
from competitions.teams.registration import create_team
from leaderboards.models import Tally
from podium.client import Client

ROUNDS = 5
WARM_UP = 10
UPLOAD_PAUSE_SECONDS = 0.25


def figures(address: str, competition: Competition) -> Iterator[Figure]:
    admin, is_over = User.objects.get(is_superuser=True), Event()
    results = list(competition.results.all()[: 2 * ROUNDS])
    work, whole = map(median, zip(*(_seconds_to_void(each, admin) for each in results[:ROUNDS]), strict=True))
    yield Figure(f"recomputing {RESULTS:,} results after a ruling: median", work, "s", at_most=5)
    yield Figure("  with the wait for its process to start", whole, "s")
    tokens = [create_team(competition, f"Uploader {number}")[1] for number in range(50)]
    for token in tokens[:WARM_UP]:  # a web process loads much for its first upload
        with closing(Client(address, competition.slug, token)) as client:
            client.submit(IDLE)
    with ThreadPoolExecutor(1) as pool:
        uploads = pool.submit(_upload_times, address, competition.slug, tokens, is_over)
        try:
            busy = median(_seconds_to_void(each, admin)[1] for each in results[ROUNDS:])
        finally:
            is_over.set()
    yield Figure("  the same while teams upload three times a second", busy, "s")
    waits = uploads.result()
    yield Figure(f"{len(waits)} uploads meanwhile, from request to reply: median", median(waits), "s")
    yield Figure("  the longest", max(waits), "s", at_most=0.25)
    yield from _standings(competition, admin)


def _seconds_to_void(result: Result, admin: User) -> tuple[float, float]:
    """Return the time until the server has swapped the new board in: from its draft, and from the ruling."""
    started = time.perf_counter()
    rulings.append(Ruling(action="void", result=result, reason="A benchmark.", author=admin))
    draft = until(Tally.objects.filter(state=Tally.State.DRAFT).first)
    assert draft
    assert draft.due_at
    begun_at = draft.due_at - timedelta(seconds=settings.PODIUM_LEASE_SECONDS)
    wait_for_boards()
    seconds = (timezone.now() - begun_at).total_seconds(), time.perf_counter() - started
    retired = Tally.objects.filter(state=Tally.State.RETIRED)
    retired.update(due_at=timezone.now())  # uploads must meet the deletion of the old rows too
    until(lambda: not retired.exists())
    return seconds


def _upload_times(address: str, slug: str, tokens: list[str], is_over: Event) -> list[float]:
    clients, times = [Client(address, slug, token) for token in tokens], list[float]()
    while not is_over.wait(UPLOAD_PAUSE_SECONDS):
        entry, started = Entry("idle.py", IDLE.read_bytes() + b"# %d" % len(times)), time.perf_counter()
        clients[len(times) % len(clients)].send(entry)
        times.append(time.perf_counter() - started)
    for client in clients:
        client.close()
    return times


def _standings(competition: Competition, admin: User) -> Iterator[Figure]:
    (organizer := Browser(SERVER_NAME="localhost")).force_login(admin)
    own = partial(visit_uncached, f"/admin/desk/{competition.slug}/standings/", organizer)
    for label in ("the organizer's standings", "  while the board is frozen"):
        own()
        wait_for_boards()
        public, private = map(
            median, interleaved(15, partial(visit_uncached, competition.get_absolute_url()), own)
        )
        yield Figure(
            f"{label}: {1000 * private:.0f} ms, over the public page", private / public, "x", at_most=2
        )
        if not (phase := competition.phases.get()).hidden_from:
            controls.freeze_board(phase)
