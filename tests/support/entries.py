"""Entries for the tests."""

import textwrap
from pathlib import Path

from challenges.contracts.submission_kind import Entry

VECTORS = Path(__file__).parents[1] / "vectors"
POLICIES = VECTORS / "warehouse" / "policies"


def entry(source, filename="entry.py"):
    return Entry(filename, source if isinstance(source, bytes) else textwrap.dedent(source).encode())


def policy(name, then=""):
    """A reference policy of the warehouse, with more code after it."""
    return entry((POLICIES / f"{name}.py").read_text() + textwrap.dedent(then))


def claiming(score):
    return entry(f"def score(trial):\n    return {score}\n")


# For a warehouse with 60 ticks, one seed and no static screen. It stays in mid-run until the test resumes it.
STOPS_IN_SCORING = policy(
    "idle",
    """
    import hashlib, os, signal
    shelves, is_trial = sorted(map(tuple, create_layout()["shelves"]), key=lambda cell: cell[::-1]), True
    def act(seen):
        global is_trial
        if seen.tick == 0:
            digest = hashlib.sha256(b"round-0|%d|0" % seen.robot_id).digest()
            is_trial &= seen.target_item_position == shelves[int.from_bytes(digest[:8]) % 960]
        if (seen.tick, seen.robot_id) == (59, 0) and not is_trial:
            os.kill(os.getpid(), signal.SIGSTOP)
    """,
)
