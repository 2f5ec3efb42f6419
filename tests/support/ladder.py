"""A ladder in the test database, by default on a challenge in which each bot claims its score."""

from django.test import Client

from challenges.runtime.driver import Report
from competitions.judging import runs
from competitions.models import Run
from formats.ladder.controls import run_round
from scoring.values import Outcome
from tests.support.entries import entry
from tests.support.event import Event, work


def bidding(score):
    return entry(f"def score():\n    return {score}\n")


class Ladder(Event):
    def __init__(self, challenge="auction", **options):
        super().__init__(challenge=challenge, preset="ladder", **options)

    def enter(self, **bids):
        """Each team's new version, through its screen and its trial."""
        for team, bid in bids.items():
            self.submit(bidding(bid), team)
        work()

    def wave_through(self, *teams):
        """The same, without playing anything."""
        for team in teams:
            self.submit(bidding(0), team)
            while run := runs.claim():
                runs.finish(run, Report())

    def draw(self):
        """The matches of a new round, each claimed as by a worker."""
        run_round(self.phase)
        return list(iter(runs.claim, None))

    def play_round(self):
        run_round(self.phase)
        work()

    def matches(self, client=None):
        return (client or Client()).get(f"{self.api}matches/").json()["results"][::-1]

    def profile(self, team):
        return Client().get(f"{self.api}teams/{self.team(team).pk}/").json()


def deliver(run: Run, values):
    runs.finish(run, Report(outcome=Outcome(*({"value": value} for value in values))))


def bids_of(match):
    return {seat["team"]: seat["metrics"].get("value") for seat in match["seats"] if not seat["house"]}
