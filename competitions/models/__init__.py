from competitions.models.attempt import Attempt, Call
from competitions.models.audit import AuditEntry
from competitions.models.baseline import Baseline
from competitions.models.batch import Batch
from competitions.models.calendar import SubRound, Window
from competitions.models.case import Case
from competitions.models.claim import Brief, Claim
from competitions.models.competition import Competition, Phase, Problem
from competitions.models.edition import Edition
from competitions.models.finalist import Finalist
from competitions.models.ledger import Ledger, Result, Ruling
from competitions.models.lineage import Descent, Sketch
from competitions.models.message import Message
from competitions.models.page import Page
from competitions.models.people import FormerMember, Maintainer, Member, Organizer
from competitions.models.playbook import Playbook
from competitions.models.round import Round
from competitions.models.run import Artifact, HeldReview, Run, Seat
from competitions.models.signal import Signal
from competitions.models.submission import Submission
from competitions.models.team import ProviderKey, Team, Token
from competitions.models.worker import Worker

__all__ = [
    "Artifact",
    "Attempt",
    "AuditEntry",
    "Baseline",
    "Batch",
    "Brief",
    "Call",
    "Case",
    "Claim",
    "Competition",
    "Descent",
    "Edition",
    "Finalist",
    "FormerMember",
    "HeldReview",
    "Ledger",
    "Maintainer",
    "Member",
    "Message",
    "Organizer",
    "Page",
    "Phase",
    "Playbook",
    "Problem",
    "ProviderKey",
    "Result",
    "Round",
    "Ruling",
    "Run",
    "Seat",
    "Signal",
    "Sketch",
    "SubRound",
    "Submission",
    "Team",
    "Token",
    "Window",
    "Worker",
]
