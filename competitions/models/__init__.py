from competitions.models.competition import Competition, Phase, Problem
from competitions.models.ledger import Ledger, Result, Ruling
from competitions.models.run import Artifact, HeldReview, Run, Seat
from competitions.models.submission import Submission
from competitions.models.team import Team, Token

__all__ = [
    "Artifact",
    "Competition",
    "HeldReview",
    "Ledger",
    "Phase",
    "Problem",
    "Result",
    "Ruling",
    "Run",
    "Seat",
    "Submission",
    "Team",
    "Token",
]
