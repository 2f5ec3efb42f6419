"""All that a plugin needs from Podium. Importing it loads neither Django nor numba."""

from challenges.contracts.arena import Arena
from challenges.contracts.challenge import Challenge, Game, Imported, Play, Replayed, Steps
from challenges.contracts.faults import (
    ChallengeError,
    CompileError,
    EntryFault,
    EntryLost,
    EntryRejected,
    EntryTimedOut,
    ReplayError,
)
from challenges.contracts.requests import (
    Artifact,
    Ask,
    Assign,
    Assignment,
    Audience,
    Compile,
    Dialogue,
    Dismiss,
    Execute,
    Executed,
    Grade,
    Interact,
    Job,
    JobPair,
    Judgement,
    Restart,
    RunEntry,
    Turn,
)
from challenges.contracts.submission_kind import Aftermath, DataPlayer, Entry, Player, SubmissionKind
from challenges.files.sheet import Sheet, SheetError, read_sheet
from challenges.kinds.agent_zip.kind import AgentZip
from challenges.kinds.program.kind import SourceProgram
from challenges.kinds.python_file.kind import PythonFile
from challenges.languages.source import Source
from challenges.runtime.driver import Report, evaluate
from competitions.schedules.contract import Candidate, PlannedRun, Priority, Purpose, Schedule, Situation
from formats.cases.contracts.agents import AgentChallenge, Feedback, agent_metrics
from formats.cases.contracts.case import Case, CaseError, Split
from formats.cases.contracts.challenge import CaseChallenge, Proof
from formats.cases.contracts.schedule import CaseSchedule
from formats.lab.contracts.challenge import Check, ClaimChallenge, Shelf
from formats.lab.contracts.values import Answer, Brief, BriefError, Bundle, Claim, Criterion, Exhibit
from formats.ladder.contracts import Draw, Lobby, RoundSchedule
from formats.season.contracts.challenge import ToolChallenge
from formats.season.contracts.schedule import CalendarSchedule, PlannedSubRound, PlannedWindow
from formats.season.contracts.watermarks import Marks
from formats.season.contracts.world import Agent, Json, Line, Moves, Tool, ToolError, Verdict, World
from podium.plugin.conformance import Breach, ConformanceCheck, conformance_checks, sandbox_cases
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
    "Compile",
    "CompileError",
    "ConformanceCheck",
    "Criterion",
    "DataPlayer",
    "Dialogue",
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
    "Imported",
    "Interact",
    "Job",
    "JobPair",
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
    "RunEntry",
    "Sandbox",
    "SandboxFailure",
    "Schedule",
    "Scoring",
    "SettingsError",
    "Sheet",
    "SheetError",
    "Shelf",
    "Situation",
    "Source",
    "SourceProgram",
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
    "agent_metrics",
    "choose_sandbox",
    "conformance_checks",
    "evaluate",
    "is_record",
    "put_record",
    "read_sheet",
    "sandbox_cases",
]
