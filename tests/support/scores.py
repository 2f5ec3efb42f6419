"""Gives teams scores through the real queue and ledger, without playing anything."""

from challenges.runtime.driver import Report
from competitions.judging import runs
from scoring.values import Outcome


def start(event, team):
    """Submit an entry, and return its scoring run, which is running."""
    event.submit(0, team)
    while (run := runs.claim()).purpose != "score":
        runs.finish(run, Report())
    return run


def finish(run, value):
    runs.finish(run, Report(outcome=Outcome(value=value)))


def score(event, value, team):
    finish(start(event, team), value)
