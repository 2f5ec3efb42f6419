"""The part of a rehearsal that is about claims."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from competitions.models import Competition
from leaderboards.export import export
from podium.client import Client
from podium.server.rehearsal.waiting import RehearsalFailed


def visit_gallery(visitor: Client, competition: Competition, say: Callable[[str], None]) -> None:
    for page in ("gallery/", "briefs/", "review/"):
        visitor.get(f"{competition.get_absolute_url()}{page}")
    records = visitor.read("records/?displayed=true")
    for url in filter(None, (each["url"] for record in records["results"] for each in record["exhibits"])):
        visitor.get(url)
    with tempfile.TemporaryDirectory(prefix="podium-") as folder:
        export(competition, Path(folder))
        if (pages := len(list(Path(folder).glob("record-*.html")))) != records["count"]:
            raise RehearsalFailed(f"The gallery has {records['count']} records, but its export has {pages}.")
    say(f"The gallery and its export have {pages} records")
