"""The pages of the problems, and the tables of cases on a submission's page."""

import mimetypes
from typing import Any

import nh3
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe
from django.views.decorators.http import require_safe

from challenges.problem_package.metadata import NAME
from challenges.problem_package.results import JUDGES_FILE, TEAM_FILE, Judged
from competitions import blobs
from competitions.disclosure import ShownSubmission
from formats.programs.problems import Packaged, visible
from podium.web.visit import Visit
from sandboxing.files import read_file, walk

MATH_TAGS = {
    *(
        "math",
        "mrow",
        "mi",
        "mn",
        "mo",
        "ms",
        "mtext",
        "mspace",
        "mfrac",
        "msqrt",
        "mroot",
        "mstyle",
        "mpadded",
    ),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd", "mphantom"),
}
MATH_ATTRIBUTES = {
    "display",
    "displaystyle",
    "mathvariant",
    "stretchy",
    "fence",
    "form",
    "accent",
    "linethickness",
    "width",
}
INLINE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/svg+xml", "application/pdf")
INDEX = "statement.json"


@require_safe
def problems(request: HttpRequest, slug: str) -> HttpResponse:
    visit = Visit(request, slug)
    return visit.render("programs/problems", problems=visible(visit.viewer, visit.competition))


@require_safe
def problem(request: HttpRequest, slug: str, problem: str) -> HttpResponse:
    visit = Visit(request, slug)
    found = _find(visit, problem)
    return visit.render("programs/problem", problem=found, text=safe_html(found.statement.html))


@require_safe
def file(request: HttpRequest, slug: str, problem: str, name: str) -> FileResponse:
    """Send a picture, a PDF, a sample or an attachment. A script in an SVG cannot run."""
    paths = dict(walk(_find(Visit(request, slug), problem).public_folder))
    if name == INDEX or name not in paths:
        raise Http404
    is_inline = (kind := mimetypes.guess_type(name)[0]) in INLINE_TYPES
    content_type = kind if is_inline else "application/octet-stream"
    response = FileResponse(paths[name].open("rb"), as_attachment=not is_inline, content_type=content_type)
    if kind != "application/pdf":  # browsers show no PDF in a sandbox
        response["Content-Security-Policy"] = "sandbox; default-src 'none'; style-src 'unsafe-inline'"
    return response


def safe_html(html: str) -> SafeString:
    attributes = {**nh3.ALLOWED_ATTRIBUTES, **dict.fromkeys(MATH_TAGS, MATH_ATTRIBUTES)}
    scrollable = {tag: {"tabindex": "0"} for tag in ("pre", "table")}
    tags = nh3.ALLOWED_TAGS | MATH_TAGS
    return mark_safe(nh3.clean(html, tags=tags, attributes=attributes, set_tag_attribute_values=scrollable))


def kit_files(problem: Packaged) -> dict[str, bytes]:
    """Return the problem's folder in the starter kit."""
    files = {name: read_file(path) for name, path in walk(problem.public_folder) if name != INDEX}
    context = {"problem": problem, "text": safe_html(problem.statement.html)}
    files["statement.html"] = render_to_string("programs/kit_statement.html", context).encode()
    if NAME in files:  # until the limit has been derived, a generous one lets teams try the samples
        files[".timelimit"] = f"{problem.challenge.time_limit_seconds or 10:g}\n".encode()
    return files


def case_tables(submission: ShownSubmission) -> dict[str, Any]:
    """Return the verdicts of each run, from the fullest of its files that the viewer may download."""
    tables = []
    for run in submission.runs:
        digests = {each.name: each.digest for each in run.artifacts}
        if digest := digests.get(JUDGES_FILE) or digests.get(TEAM_FILE):
            tables.append((run.purpose, Judged.model_validate_json(blobs.read(digest))))
    return {"case_tables": tables}


def _find(visit: Visit, slug: str) -> Packaged:
    for each in visible(visit.viewer, visit.competition):
        if each.slug == slug:
            return each
    raise Http404
