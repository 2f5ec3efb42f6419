"""Who may see what, and from when. Pages, the API, sockets and downloads all ask here.

No value here has a seed before it is revealed, so no route can show one by accident.
"""

from competitions.disclosure.cases import (
    Progress,
    ShownCase,
    ShownCaseRun,
    case_runs,
    cases,
    outcomes,
    progress,
    show_case,
    show_case_runs,
)
from competitions.disclosure.claims import ShownClaim, forerunners, gallery, show_claims, unreviewed
from competitions.disclosure.entries import (
    ShownRun,
    ShownSubmission,
    active_entry,
    may_read_source,
    mentions,
    show,
    submissions,
    teams,
)
from competitions.disclosure.lineage import Relative, descents, heirs, parents, readable
from competitions.disclosure.meetings import ShownMatch, ShownSeat, matches, show_matches
from competitions.disclosure.runs import Output, ShownArtifact
from competitions.disclosure.seasons import (
    ShownAttempt,
    ShownSubRound,
    attempts,
    playbooks,
    show_attempts,
    show_sub_round,
    sub_rounds,
)
from competitions.disclosure.viewer import VISITOR, Viewer, messages

__all__ = [
    "VISITOR",
    "Output",
    "Progress",
    "Relative",
    "ShownArtifact",
    "ShownAttempt",
    "ShownCase",
    "ShownCaseRun",
    "ShownClaim",
    "ShownMatch",
    "ShownRun",
    "ShownSeat",
    "ShownSubRound",
    "ShownSubmission",
    "Viewer",
    "active_entry",
    "attempts",
    "case_runs",
    "cases",
    "descents",
    "forerunners",
    "gallery",
    "heirs",
    "matches",
    "may_read_source",
    "mentions",
    "messages",
    "outcomes",
    "parents",
    "playbooks",
    "progress",
    "readable",
    "show",
    "show_attempts",
    "show_case",
    "show_case_runs",
    "show_claims",
    "show_matches",
    "show_sub_round",
    "sub_rounds",
    "submissions",
    "teams",
    "unreviewed",
]
