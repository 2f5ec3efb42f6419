"""A competition in the test database, with real sandboxes and the worker's own code."""

import threading
from concurrent.futures import ThreadPoolExecutor

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.utils import timezone

from competitions import tasks
from competitions.definition import Definition, PhaseDefinition, ProblemDefinition
from competitions.format import Choice
from competitions.models import Run, Submission
from competitions.services import submissions, teams
from competitions.services.definitions import create_competition
from tests.entries import claiming


class Event:
    """The frontier preset, by default on a challenge whose score the entry chooses, and with no cooldown."""

    def __init__(self, slug="event", challenge="claim", settings=None, scoring=None, kind=None, **phase):
        definition = Definition.load("frontier")
        definition.slug = slug
        definition.problems = [ProblemDefinition(slug="task", plugin=challenge, settings=settings or {})]
        definition.scoring = Choice(**scoring) if scoring else definition.scoring
        definition.submission = Choice(plugin="python-file", settings=kind or {})
        definition.phases = [
            PhaseDefinition(
                **{**dict(definition.phases[0]), "cooldown_seconds": 0, "seed_count": None, **phase}
            )
        ]
        self.competition = create_competition(definition)
        self.api = f"/api/v1/competitions/{slug}/"
        self.site = f"/competitions/{slug}/"
        self.tokens = {}

    @property
    def phase(self):
        return self.competition.phases.get()

    def team(self, name="Red"):
        if name not in self.tokens:
            self.tokens[name] = teams.create_team(self.competition, name)[1]
        return self.competition.teams.get(name=name)

    def client(self, name="Red"):
        self.team(name)
        return Client(headers={"Authorization": f"Bearer {self.tokens[name]}"})

    def browser(self, name="Red"):
        self.team(name)
        client = Client()
        client.post(f"{self.site}sign-in/", {"token": self.tokens[name]})
        return client

    def upload(self, entry, team="Red", **options):
        file = SimpleUploadedFile(entry.filename, entry.content)
        return self.client(team).post(f"{self.api}submissions/", {"file": file}, **options)

    def submit(self, entry, team="Red"):
        return submissions.submit(self.team(team), claiming(entry) if isinstance(entry, int) else entry)[0]

    def play(self, entry, team="Red"):
        """Submit an entry, or a score, and work until it has its verdict."""
        submission = self.submit(entry, team)
        work()
        return Submission.objects.get(pk=submission.pk)

    def read(self, submission, team="Red"):
        return self.client(team).get(f"{self.api}submissions/{submission.number}/").json()

    def board(self):
        return Client().get(f"{self.api}leaderboard/").json()

    def standings(self, *columns):
        rows = self.board()["tables"]["standings"]["rows"]
        return [(row["team"], *(row[column] for column in columns or ["points"])) for row in rows]


def work():
    while Run.objects.filter(state="queued", due_at__lte=timezone.now()).exists():
        tasks.work()


def at_once(calls):
    """Start all the calls at the same moment, each on a database connection of its own."""
    barrier = threading.Barrier(len(calls))

    def call(function):
        barrier.wait()
        try:
            return function()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(call, calls))
