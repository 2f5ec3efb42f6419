"""A tournament in the test database, on a challenge in which the higher bid wins."""

from django.test import Client

from competitions.phases import timing
from competitions.setup.competition_file import Definition
from competitions.setup.definitions import create_competition
from formats.tournament.services.playing import advance_stages
from tests.support.event import Event, work
from tests.support.ladder import bidding


def stage(plugin, admits=0, **settings):
    return {
        "slug": plugin,
        "title": plugin.capitalize(),
        "minutes": 60,
        "admits": admits,
        "schedule": {"plugin": plugin, "settings": settings},
    }


class Cup(Event):
    def __init__(self, *stages, **bids):
        document = Definition.load("tournament").model_dump(exclude_unset=True)
        document["problems"] = [{"slug": "task", "plugin": "auction", "settings": {"seats": 2}}]
        document["schedule"]["settings"] = {"trial": False}
        document["phases"] = [document["phases"][0], *stages]
        self.open(create_competition(Definition.model_validate(document)))
        for team, bid in bids.items():
            self.submit(bidding(bid), team)
        work()

    def stage(self, slug):
        return self.competition.phases.get(slug=slug)

    def begin(self, slug):
        timing.end_now(self.stage(slug).previous())
        timing.begin_now(self.stage(slug))
        self.competition = type(self.competition).objects.get(pk=self.competition.pk)
        advance_stages()

    def play_on(self):
        """Work, and move the stages on, until nothing is left to play."""
        advance_stages()
        while self.competition.phases.filter(runs__state="queued").exists():
            work()
            advance_stages()

    def bracket(self, slug=""):
        return Client().get(f"{self.api}bracket/?phase={slug}").json()

    def results(self, slug=""):
        """Each match's name, teams and winner."""
        return [
            (
                match["name"],
                *(side["team"] for side in match["sides"]),
                next((side["team"] for side in match["sides"] if side["winner"]), None),
            )
            for match in self.bracket(slug)["matches"]
        ]
