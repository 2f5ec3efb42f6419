"""A competition in the test database, with real sandboxes and the worker's own code."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import cached_property

from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.utils import timezone

from competitions import tasks
from competitions.models import Submission
from competitions.plugins.plugin_set import Choice
from competitions.setup import definitions
from competitions.setup.competition_file import Definition, PhaseDefinition, ProblemDefinition
from competitions.setup.definitions import create_competition
from competitions.submissions import intake
from competitions.teams import registration
from tests.support.entries import claiming


class Event:
    """By default the frontier preset, on a challenge whose score the entry chooses, and with no cooldown."""

    def __init__(
        self,
        slug="event",
        challenge="claim",
        settings=None,
        scoring=None,
        kind=None,
        schedule=None,
        preset="frontier",
        **phase,
    ):
        definition = Definition.load(preset)
        definition.slug = slug
        definition.problems = [ProblemDefinition(slug="task", plugin=challenge, settings=settings or {})]
        definition.scoring = Choice(**scoring) if scoring else definition.scoring
        definition.schedule = Choice(**schedule) if schedule else definition.schedule
        definition.submission = Choice(plugin="python-file", settings=kind or {})
        definition.phases = [
            PhaseDefinition(
                **{**dict(definition.phases[0]), "cooldown_seconds": 0, "seed_count": None, **phase}
            )
        ]
        self.open(create_competition(definition))

    def open(self, competition):
        self.competition = competition
        self.api = f"/api/v1/competitions/{competition.slug}/"
        self.site = f"/competitions/{competition.slug}/"
        self.tokens = {}

    @property
    def phase(self):
        return self.competition.phases.first()

    def team(self, name="Red"):
        if name not in self.tokens:
            self.tokens[name] = registration.create_team(self.competition, name)[1]
        return self.competition.teams.get(name=name, is_house=False)

    def client(self, name="Red"):
        self.team(name)
        return Client(headers={"Authorization": f"Bearer {self.tokens[name]}"})

    def browser(self, name="Red"):
        self.team(name)
        client = Client()
        client.post(f"{self.site}sign-in/", {"token": self.tokens[name]})
        return client

    def account(self, name, role=None):
        """A browser that is signed in, as one of the competition's "organizers" or "maintainers", if so."""
        client, user = Client(), User.objects.get_or_create(username=name)[0]
        if role:
            getattr(self.competition, role).get_or_create(user=user)
        client.force_login(user)
        return client

    @cached_property
    def organizer(self):
        return self.account(f"organizer-of-{self.competition.slug}", "organizers")

    def press(self, page, action, **fields):
        """A button on a competition's admin page, confirmed. Gives the text of the page that follows."""
        address = f"/admin/desk/{self.competition.slug}/{page}"
        return self.organizer.post(address, {"action": action, "confirmed": "1", **fields}, follow=True).text

    def act_on(self, records, action, **fields):
        """An action on a list of the admin, with what it then asks for."""
        form = {
            "action": action,
            "_selected_action": [each.pk for each in records],
            "confirmed": "1",
            **fields,
        }
        return self.organizer.post(
            f"/admin/podium_competitions/{records[0]._meta.model_name}/", form, follow=True
        )

    def configure(self, **settings):
        """Change the challenge's settings."""
        problem = self.competition.problems.get()
        self.competition.problems.update(settings=problem.settings | settings)
        definitions.complete(self.competition, "A change.")

    def add_blind_final(self):
        """After the only phase, which then ends in an hour."""
        start = timezone.now() + timedelta(hours=1)
        self.competition.phases.update(ends_at=start)
        audience = self.phase.source_audience
        self.competition.phases.create(
            slug="final", title="Final", starts_at=start, is_blind=True, source_audience=audience
        )
        definitions.complete(self.competition, "A final.")
        return self.competition.phases.last()

    def upload(self, entry, team="Red", **options):
        file = SimpleUploadedFile(entry.filename, entry.content)
        return self.client(team).post(f"{self.api}submissions/", {"file": file}, **options)

    def submit(self, entry, team="Red"):
        return intake.submit(self.team(team), claiming(entry) if isinstance(entry, int) else entry)[0]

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


class Preset(Event):
    def __init__(self, name, **changes):
        self.open(
            create_competition(
                Definition.model_validate(Definition.load(name).model_dump() | changes), is_demo=True
            )
        )


def work():
    while tasks.work():
        pass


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
