"""The list of submissions, and each submission's page."""

from http import HTTPStatus

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST, require_safe

from competitions import disclosure, extensions
from competitions.models import Submission
from competitions.phases import finals
from competitions.refusal import Refusal
from competitions.submissions import intake
from leaderboards import replays
from leaderboards.snapshot import PAGE_ROWS
from podium.web.visit import Visit


@require_safe
def submissions(request: HttpRequest, slug: str) -> HttpResponse:
    visit = Visit(request, slug)
    visible = disclosure.submissions(visit.viewer, visit.competition)
    page = Paginator(visible, PAGE_ROWS).get_page(request.GET.get("page"))
    return visit.render("submissions", page=page, submissions=disclosure.show(visit.viewer, list(page)))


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
    can_be_final = is_own and found.is_scored and finals.has_choice(found.phase)
    problems = visit.competition.plugins.measures.problems
    return visit.render(
        "submission",
        final_entry=finals.choice(found.phase, found.team) if can_be_final else None,
        may_cancel=is_own and shown.status == Submission.Status.QUEUED,
        submission=shown,
        is_unfinished=shown.status in Submission.UNFINISHED,
        source=entry and visit.competition.plugins.kind.text(entry),
        filename=entry and entry.filename,
        replays=list(filter(None, [replays.of_submission(shown)])),
        parents=disclosure.parents(visit.viewer, visit.competition, [number])[number],
        children=disclosure.children(visit.viewer, found, PAGE_ROWS),
        is_sealed=found.is_sealed,
        active=disclosure.active_entry(visit.viewer, visit.phase, found.team),
        decimals={metric.name: metric.decimals for metrics in problems.values() for metric in metrics},
    )


@require_POST
def act(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    """Cancel the team's own submission, or pick it for the final."""
    visit = Visit(request, slug)
    if (team := visit.viewer.team) is None:
        return redirect("podium:sign-in", slug)
    own = get_object_or_404(disclosure.submissions(visit.viewer, visit.competition), team=team, number=number)
    try:
        if "cancel" in request.POST:
            intake.cancel_own(own, team)
        else:
            finals.pick(own.phase, team, None if "default" in request.POST else number)
    except Refusal as refusal:
        return visit.render("refused", HTTPStatus.CONFLICT, message=str(refusal), back=own)
    return redirect(own)
