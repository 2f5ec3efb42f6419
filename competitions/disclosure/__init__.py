"""Decides who may see what, and from when. Pages, the API, sockets and downloads all use this package.

Nothing returned from here contains an unrevealed seed, so no route can show one by accident.
"""

from competitions.disclosure.lineage import Relative, children, parent_links, parents, readable
from competitions.disclosure.progress import BEFORE_THE_FINAL, Progress, progress
from competitions.disclosure.runs import Output, ShownArtifact, artifacts, status_of
from competitions.disclosure.submissions_and_teams import (
    LATEST,
    ShownRun,
    ShownSubmission,
    active_entry,
    baseline_summaries,
    latest_mentions,
    may_read_source,
    mentions,
    show,
    submission_artifacts,
    submissions,
    teams,
)
from competitions.disclosure.viewer import VISITOR, Viewer, has_started, messages
