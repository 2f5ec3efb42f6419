"""All that a plugin needs from Podium. Importing it loads neither Django nor numba."""

from challenges.contract import Challenge, Game, Play
from challenges.driver import Report, evaluate
from challenges.faults import ChallengeError, EntryFault, EntryRejected, EntryTimedOut
from challenges.python_file.kind import PythonFile
from challenges.requests import Artifact, Ask, Audience, Restart
from challenges.submission import Aftermath, Entry, Player, SubmissionKind
from competitions.schedules.contract import Candidate, PlannedRun, Purpose, Schedule, Situation
from sandboxing.backends import choose as choose_sandbox
from sandboxing.contract import Limits, Sandbox
from scoring.board import Board, Column, Row, Table
from scoring.contract import RESULTS, STANDINGS, Measures, Scoring
from scoring.ledger import Performance, Result
from scoring.plugin import SettingsError
from scoring.values import Metric, Outcome, Status

__all__ = [
    "RESULTS",
    "STANDINGS",
    "Aftermath",
    "Artifact",
    "Ask",
    "Audience",
    "Board",
    "Candidate",
    "Challenge",
    "ChallengeError",
    "Column",
    "Entry",
    "EntryFault",
    "EntryRejected",
    "EntryTimedOut",
    "Game",
    "Limits",
    "Measures",
    "Metric",
    "Outcome",
    "Performance",
    "PlannedRun",
    "Play",
    "Player",
    "Purpose",
    "PythonFile",
    "Report",
    "Restart",
    "Result",
    "Row",
    "Sandbox",
    "Schedule",
    "Scoring",
    "SettingsError",
    "Situation",
    "Status",
    "SubmissionKind",
    "Table",
    "choose_sandbox",
    "evaluate",
]
