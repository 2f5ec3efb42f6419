"""A season in the test database, on a clock that the test sets."""

from datetime import UTC, datetime, timedelta

from django.test import Client, TestCase

from competitions.judging import rulings
from competitions.models import Ruling, Team
from competitions.plugins.registry import CHALLENGES
from competitions.setup.competition_file import Definition, PhaseDefinition
from competitions.setup.definitions import create_competition
from formats.season.models import Attempt, SubRound
from formats.season.services import fair_play_flags
from formats.season.tools.dispatch import dispatch
from tests.support.clock import tick
from tests.support.event import Event, work

START = datetime(2031, 3, 1, 10, tzinfo=UTC)
INSTANT = timedelta(microseconds=1)
INBOX, INVOICES, WEEK = "s0-1-1-inbox", "s0-1-1-invoices", "s0-1-1-week"


class Season(Event):
    """The preset, with two windows of two waves. Red and Blue are registered, and nothing is open yet."""

    def __init__(self, clock, phases=None, **schedule):
        self.clock, self.tokens = clock, {}
        clock.move_to(START, tick=False)
        definition = Definition.load("season")
        definition.schedule.settings.update({"window_count": 2, "waves": 2, **schedule})
        definition.phases = [PhaseDefinition(**each) for each in phases] if phases else definition.phases
        self.competition = create_competition(definition)
        self.api, self.site = "/api/v1/competitions/season/", "/competitions/season/"
        self.team("Red")
        self.team("Blue")

    def round(self, key=INBOX):
        return SubRound.objects.get(key=key)

    def go(self, moment):
        """Set the clock, and let the server do all that is then due."""
        self.clock.move_to(moment, tick=False)
        tick()
        fair_play_flags.examine_finished()
        work()

    def call(self, tool, team="Red", **arguments):
        with TestCase.captureOnCommitCallbacks(execute=True):  # or each call would replay all earlier ones
            return dispatch(Team.objects.get(pk=self.team(team).pk), tool, arguments)

    def join(self, key=INBOX, team="Red"):
        """At its opening."""
        self.go(self.round(key).opens_at)
        return Bot(self, team, key)

    def play(self, key=INBOX, team="Red", agent="careful"):
        return self.join(key, team).play(agent)

    def rule(self, author, action, **subject):
        rulings.append(Ruling(action=action, reason="test", author=author, **subject))

    def shown(self, bot, client=None):
        return (client or Client()).get(f"{self.api}attempts/{bot.joined['attempt_id']}/").json()


class Bot:
    def __init__(self, season, team, key):
        self.season, self.team = season, team
        self.joined = season.call("ck_join", team, round_id=key)
        assert "error" not in self.joined, self.joined

    def __call__(self, tool="list_items", **arguments):
        arguments = arguments or ({"app": "mail"} if tool == "list_items" else {})
        return self.season.call(tool, self.team, attempt_token=self.joined["attempt_token"], **arguments)

    @property
    def attempt(self):
        return Attempt.objects.get(pk=self.joined["attempt_id"])

    def play(self, agent="careful", *, submit=True):
        moves = CHALLENGES.load(self.joined["challenge"])().example_agents()[agent](self.joined)
        try:
            tool, arguments = next(moves)
            while True:
                tool, arguments = moves.send(self(tool, **arguments))
        except StopIteration as end:
            self.receipt = submit and self("ck_submit", final_note=end.value)
        return self
