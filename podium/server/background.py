"""Starts a process for slow work when some is due. In a thread, that work would delay the clock's tasks."""

import subprocess
from collections.abc import Callable
from typing import Any

from django.db import connection
from django.db.models import QuerySet

from competitions import jobs
from leaderboards import rebuilding, refreshing
from podium.server.process import command


def periodic_tasks() -> dict[Callable[[], object], float]:
    return {rebuild_boards: 0.2, tidy_boards: 1, run_jobs: 1}


def rebuild_boards() -> None:
    _run_if_any(rebuilding.due(), "boards")


def run_jobs() -> None:
    _run_if_any(jobs.due(), "jobs")


def tidy_boards() -> None:
    refreshing.catch_up_for_organizers()
    rebuilding.delete_retired()


def _run_if_any(due: QuerySet[Any], role: str) -> None:
    """The process shares this one's group and standard input, so it ends with the clock."""
    if due.exists():
        connection.close()
        subprocess.run(command(role), check=True)
