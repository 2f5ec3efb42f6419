"""How a record's files appear on a page. None is ever given to the browser as a document of the site."""

import base64
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from django.urls import reverse

from competitions import blobs
from formats.lab.contracts.values import Exhibit, as_text, media_of
from formats.lab.visibility import ShownClaim

MAX_TEXT_BYTES = 256 * 1024
MAX_SVG_BYTES = 2 * 1024 * 1024
MAX_TEXT_BYTES_PER_PAGE = 2 * 1024 * 1024
PICTURES = ("png", "screenshot")


@dataclass(frozen=True, kw_only=True)
class Shown:
    exhibit: Exhibit
    url: str = ""  # empty where the viewer may not have it
    picture: str = ""  # for an <img>, in which an SVG's scripts never run
    play: str = ""
    text: str | None = None

    @property
    def filename(self) -> str:
        return PurePosixPath(self.exhibit.location).name


def of_record(record: ShownClaim) -> dict[str, Any]:
    """Its artifacts, and each criterion with the evidence that it cites."""
    room, files = MAX_TEXT_BYTES_PER_PAGE, []
    for exhibit in (*record.claim.artifacts, *record.claim.evidence):
        files.append(shown := _shown(record, exhibit, room))
        room -= len(shown.text or "") + len(shown.picture)
    artifacts = files[: len(record.claim.artifacts)]
    evidence = {each.exhibit.id: each for each in files[len(artifacts) :]}
    cited: set[str] = set()
    criteria = []
    for criterion in record.brief.criteria:
        answer = record.claim.answers[criterion.id]
        # A long text stands once, however often it is cited.
        own = [_again(evidence[id]) if id in cited else evidence[id] for id in dict.fromkeys(answer.evidence)]
        cited.update(answer.evidence)
        criteria.append((criterion, answer, record.checks.get(criterion.id), own))
    return {
        "record": record,
        "artifacts": artifacts,
        "criteria": criteria,
        "uncited": [each for id, each in evidence.items() if id not in cited],
        "poster": poster(record),
        "manifest_url": _url(record, record.manifest),
    }


def poster(record: ShownClaim) -> str:
    """A picture that stands for the record, if the viewer may see one."""
    exhibits = (*record.claim.artifacts, *record.claim.evidence) if record.has_files else ()
    if picture := next((each for each in exhibits if each.kind in PICTURES), None):
        return _url(record, picture.sha256)
    drawing = next((each for each in exhibits if each.kind == "svg"), None)
    return _shown(record, drawing, MAX_TEXT_BYTES).picture if drawing else ""


def _shown(record: ShownClaim, exhibit: Exhibit, room: int) -> Shown:
    if not (exhibit.sha256 and record.has_files):
        return Shown(exhibit=exhibit)
    url = _url(record, exhibit.sha256)
    if exhibit.kind in PICTURES:
        return Shown(exhibit=exhibit, url=url, picture=url)
    content = blobs.read(exhibit.sha256)
    is_drawn = exhibit.kind == "svg" and len(content) <= min(MAX_SVG_BYTES, room)
    is_read = len(content) <= min(MAX_TEXT_BYTES, room) and media_of(content) == "text"
    place = [record.competition, record.number, exhibit.sha256]
    return Shown(
        exhibit=exhibit,
        url=url,
        picture=f"data:image/svg+xml;base64,{base64.b64encode(content).decode()}" if is_drawn else "",
        play=reverse("podium:play", args=place) if exhibit.kind == "html" else "",
        text=as_text(content) if is_read else None,
    )


def _again(shown: Shown) -> Shown:
    is_long = len(shown.text or "") > MAX_TEXT_BYTES // 64
    return Shown(exhibit=shown.exhibit, url=shown.url) if is_long else shown


def _url(record: ShownClaim, digest: str) -> str:
    return reverse("podium-api:record-file", args=[record.competition, record.number, digest])
