"""The admin's pages of one submission and of one run."""

from typing import Any

from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from competitions import disclosure
from competitions.admin.competition_page import AdminVisit, competition_page
from competitions.api.downloads import artifact_download
from competitions.models import Run

ORGANIZER = disclosure.Viewer(is_organizer=True)
MAX_CASE_RUNS = 500


def submission_page(visit: AdminVisit, number: int) -> HttpResponse:
    submission = disclosure.submissions(ORGANIZER, visit.competition).get(number=number)
    [shown] = disclosure.show(ORGANIZER, [submission])
    is_readable = shown.has_source and not visit.competition.stoppage
    own = Run.objects.filter(submission=submission).select_related("problem").prefetch_related("input")
    return visit.render(
        "submission",
        f"{submission} by {submission.team}",
        tab="submissions",
        submission=submission,
        shown=shown,
        source=is_readable and visit.competition.plugins.kind.text(submission.entry()),
        runs=[_details(visit, run) for run in own.filter(input_id=None)],
        case_runs=own.exclude(input_id=None)[:MAX_CASE_RUNS],
    )


def run_page(visit: AdminVisit, run: Run) -> HttpResponse:
    return visit.render("run", run.description, result=getattr(run, "result", None), **_details(visit, run))


def _details(visit: AdminVisit, run: Run) -> dict[str, Any]:
    def path(key: int) -> str:
        return reverse("admin:competition-artifact", args=[visit.competition.slug, key])

    seats = run.seats.select_related("submission__team")
    return {"run": run, "seats": seats, "artifacts": disclosure.artifacts(ORGANIZER, run, path)}


@competition_page("artifacts/<int:key>/", "artifact")
def artifact(visit: AdminVisit, key: int) -> FileResponse:
    run = get_object_or_404(Run, phase__competition=visit.competition, artifacts__key=key)
    return artifact_download(disclosure.artifacts(ORGANIZER, run, str), key, f"run-{run.pk}")
