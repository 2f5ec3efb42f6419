"""The list of submissions, and each submission's page."""

from http import HTTPStatus

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_safe

from competitions import disclosure, extensions
from competitions.models import Submission
from competitions.phases import finals
from competitions.refusal import Refusal
from competitions.submissions import intake, lineage
from leaderboards import replays
from leaderboards.snapshot import PAGE_ROWS
from podium.web.paging import page_of
from podium.web.visit import Visit


@require_safe
def submissions(request: HttpRequest, slug: str) -> HttpResponse:
    visit = Visit(request, slug)
    visible = disclosure.submissions(visit.viewer, visit.competition)
    page = page_of(request, visible, "number")
    shown = disclosure.show(visit.viewer, page.items)
    has_points = any(each.points is not None for each in shown)
    return visit.render("submissions", page=page, submissions=shown, has_points=has_points)


@require_safe
def submission(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    visit = Visit(request, slug)
    found = disclosure.submissions(visit.viewer, visit.competition).filter(number=number).first()
    if found is None:
        return visit.render("unpublished", HTTPStatus.NOT_FOUND, number=number)
    for extension in extensions.of(visit.competition):
        if replacement := extension.submission_page(request, found):
            return replacement
    [shown] = disclosure.show(visit.viewer, [found])
    entry = found.entry() if shown.has_source else None
    is_own = visit.viewer.team == found.team
    can_be_final = is_own and found.is_scored and not shown.set_aside and finals.has_choice(found.phase)
    problems = visit.competition.plugins.in_phase(found.phase.slug).measures.problems
    return visit.render(
        "submission",
        final_entry=finals.choice(found.phase, found.team, found.problem) if can_be_final else None,
        may_cancel=is_own and shown.status == Submission.Status.QUEUED,
        submission=shown,
        is_own=is_own,
        is_unfinished=shown.status in Submission.UNFINISHED,
        source=entry and visit.competition.plugins.kind.text(entry),
        filename=entry and entry.filename,
        replays=list(filter(None, [replays.of_submission(visit.competition, shown)])),
        parents=disclosure.parents(visit.viewer, visit.competition, [number])[number],
        children=disclosure.children(visit.viewer, found, PAGE_ROWS),
        is_sealed=found.is_sealed,
        active=disclosure.active_entry(visit.viewer, visit.phase, found.team),
        metric_labels={metric.name: metric.title for metrics in problems.values() for metric in metrics},
        decimals={metric.name: metric.decimals for metrics in problems.values() for metric in metrics},
    )


@require_http_methods(["GET", "HEAD", "POST"])
def act(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    """Build on a submission, cancel it, or pick it for the final."""
    if request.method != "POST":
        return redirect("podium:submission", slug, number)
    visit = Visit(request, slug)
    if (team := visit.viewer.team) is None:
        return redirect("podium:sign-in", slug)
    visible = disclosure.submissions(visit.viewer, visit.competition)
    found = get_object_or_404(
        visible if "build" in request.POST else visible.filter(team=team), number=number
    )
    try:
        if "build" in request.POST:
            lineage.choose_parent(team, number)
            return redirect(reverse("podium:own-team", args=[slug], fragment="build"))
        if "cancel" in request.POST:
            intake.cancel_own(found, team)
        else:
            finals.mark(found, is_picked="default" not in request.POST)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect(found)
