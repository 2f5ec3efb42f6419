"""How a claim's files appear on a page. No file is ever served as a document of the site's origin."""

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
class ShownFile:
    exhibit: Exhibit
    url: str = ""  # empty if the viewer may not download it
    picture: str = ""  # for an <img>, in which an SVG's scripts never run
    play: str = ""
    text: str | None = None

    @property
    def filename(self) -> str:
        return PurePosixPath(self.exhibit.location).name


def claim_context(claim: ShownClaim) -> dict[str, Any]:
    """Return the template context for a claim: its artifacts, and each criterion with its evidence."""
    bytes_left, files = MAX_TEXT_BYTES_PER_PAGE, []
    for exhibit in claim.exhibits:
        files.append(shown := _show_file(claim, exhibit, bytes_left))
        bytes_left -= len(shown.text or "") + len(shown.picture)
    artifacts = files[: len(claim.content.artifacts)]
    evidence = {each.exhibit.id: each for each in files[len(artifacts) :]}
    cited: set[str] = set()
    criteria = []
    for criterion in claim.brief.criteria:
        answer = claim.content.answers[criterion.id]
        # A long text is shown once, however often it is cited.
        own = [_cited(evidence[id]) if id in cited else evidence[id] for id in dict.fromkeys(answer.evidence)]
        cited.update(answer.evidence)
        criteria.append((criterion, answer, claim.checks.get(criterion.id), own))
    return {
        "claim": claim,
        "artifacts": artifacts,
        "criteria": criteria,
        "uncited": [each for id, each in evidence.items() if id not in cited],
        "poster": poster(claim),
        "manifest_url": claim.file_url(claim.manifest),
    }


def poster(claim: ShownClaim) -> str:
    """Return the URL of a picture for the claim's card, or "" if the viewer may see none."""
    exhibits = claim.exhibits if claim.has_files else ()
    if picture := next((each for each in exhibits if each.kind in PICTURES), None):
        return claim.file_url(picture.sha256)
    drawing = next((each for each in exhibits if each.kind == "svg"), None)
    return _show_file(claim, drawing, MAX_TEXT_BYTES).picture if drawing else ""


def _show_file(claim: ShownClaim, exhibit: Exhibit, bytes_left: int) -> ShownFile:
    if not (exhibit.sha256 and claim.has_files):
        return ShownFile(exhibit=exhibit)
    url = claim.file_url(exhibit.sha256)
    if exhibit.kind in PICTURES:
        return ShownFile(exhibit=exhibit, url=url, picture=url)
    content = blobs.read(exhibit.sha256)
    is_drawn = exhibit.kind == "svg" and len(content) <= min(MAX_SVG_BYTES, bytes_left)
    is_read = len(content) <= min(MAX_TEXT_BYTES, bytes_left) and media_of(content) == "text"
    place = [claim.competition, claim.number, exhibit.sha256]
    return ShownFile(
        exhibit=exhibit,
        url=url,
        picture=f"data:image/svg+xml;base64,{base64.b64encode(content).decode()}" if is_drawn else "",
        play=reverse("podium:play", args=place) if exhibit.kind == "html" else "",
        text=as_text(content) if is_read else None,
    )


def _cited(shown: ShownFile) -> ShownFile:
    is_long = len(shown.text or "") > MAX_TEXT_BYTES // 64
    return ShownFile(exhibit=shown.exhibit, url=shown.url) if is_long else shown
