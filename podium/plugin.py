"""All that a plugin needs from Podium. Importing it loads neither Django nor numba."""

from challenges.agent_zip.kind import AgentZip
from challenges.arena import Arena
from challenges.cases.agents import AgentChallenge, Feedback
from challenges.cases.case import Case, CaseError, Split
from challenges.cases.challenge import CaseChallenge, Proof
from challenges.claims.challenge import Check, ClaimChallenge, Shelf
from challenges.claims.values import Answer, Brief, BriefError, Bundle, Claim, Criterion, Exhibit
from challenges.contract import Challenge, Game, Play, Replayed, Steps
from challenges.driver import Report, evaluate
from challenges.faults import ChallengeError, EntryFault, EntryLost, EntryRejected, EntryTimedOut, ReplayError
from challenges.python_file.kind import PythonFile
from challenges.requests import (
    Artifact,
    Ask,
    Assign,
    Assignment,
    Audience,
    Dismiss,
    Execute,
    Executed,
    Grade,
    Judgement,
    Restart,
    Turn,
)
from challenges.sheet import Sheet, SheetError, read_sheet
from challenges.submission import Aftermath, DataPlayer, Entry, Player, SubmissionKind
from challenges.tools.challenge import ToolChallenge
from challenges.tools.marks import Marks
from challenges.tools.world import Agent, Json, Line, Moves, Tool, ToolError, Verdict, World
from competitions.schedules.calendar import CalendarSchedule, PlannedSubRound, PlannedWindow
from competitions.schedules.contract import (
    Candidate,
    CaseSchedule,
    Draw,
    Lobby,
    PlannedRun,
    Priority,
    Purpose,
    RoundSchedule,
    Schedule,
    Situation,
)
from podium.conformance import Breach, ConformanceCheck, conformance_checks, sandbox_cases
from sandboxing.backends import choose as choose_sandbox
from sandboxing.contract import Effort, Exit, Limit, Limits, Process, Program, Sandbox, SandboxFailure
from sandboxing.files import Executable, Files
from scoring.board import Board, Cell, Column, Row, Table
from scoring.contract import FINAL, HISTORY, RECORDS, RESULTS, STANDINGS, CaseCounts, Measures, Scoring
from scoring.ledger import Action, ClaimStatus, Division, Performance, Result, Ruling
from scoring.plugin import Plugin, SettingsError
from scoring.records import is_record, put_record
from scoring.subtotals import Subtotal
from scoring.values import Metric, Metrics, Outcome, Status

__all__ = [
    "FINAL",
    "HISTORY",
    "RECORDS",
    "RESULTS",
    "STANDINGS",
    "Action",
    "Aftermath",
    "Agent",
    "AgentChallenge",
    "AgentZip",
    "Answer",
    "Arena",
    "Artifact",
    "Ask",
    "Assign",
    "Assignment",
    "Audience",
    "Board",
    "Breach",
    "Brief",
    "BriefError",
    "Bundle",
    "CalendarSchedule",
    "Candidate",
    "Case",
    "CaseChallenge",
    "CaseCounts",
    "CaseError",
    "CaseSchedule",
    "Cell",
    "Challenge",
    "ChallengeError",
    "Check",
    "Claim",
    "ClaimChallenge",
    "ClaimStatus",
    "Column",
    "ConformanceCheck",
    "Criterion",
    "DataPlayer",
    "Dismiss",
    "Division",
    "Draw",
    "Effort",
    "Entry",
    "EntryFault",
    "EntryLost",
    "EntryRejected",
    "EntryTimedOut",
    "Executable",
    "Execute",
    "Executed",
    "Exhibit",
    "Exit",
    "Feedback",
    "Files",
    "Game",
    "Grade",
    "Json",
    "Judgement",
    "Limit",
    "Limits",
    "Line",
    "Lobby",
    "Marks",
    "Measures",
    "Metric",
    "Metrics",
    "Moves",
    "Outcome",
    "Performance",
    "PlannedRun",
    "PlannedSubRound",
    "PlannedWindow",
    "Play",
    "Player",
    "Plugin",
    "Priority",
    "Process",
    "Program",
    "Proof",
    "Purpose",
    "PythonFile",
    "ReplayError",
    "Replayed",
    "Report",
    "Restart",
    "Result",
    "RoundSchedule",
    "Row",
    "Ruling",
    "Sandbox",
    "SandboxFailure",
    "Schedule",
    "Scoring",
    "SettingsError",
    "Sheet",
    "SheetError",
    "Shelf",
    "Situation",
    "Split",
    "Status",
    "Steps",
    "SubmissionKind",
    "Subtotal",
    "Table",
    "Tool",
    "ToolChallenge",
    "ToolError",
    "Turn",
    "Verdict",
    "World",
    "choose_sandbox",
    "conformance_checks",
    "evaluate",
    "is_record",
    "put_record",
    "read_sheet",
    "sandbox_cases",
]
