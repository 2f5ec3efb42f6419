"""The pages of submissions."""

from http import HTTPStatus

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST, require_safe

from competitions import disclosure, extensions
from competitions.models import Submission
from competitions.phases import finals
from competitions.refusal import Refusal
from competitions.submissions import intake as service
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
    record = disclosure.submissions(visit.viewer, visit.competition).filter(number=number).first()
    if record is None:
        return visit.render("unpublished", HTTPStatus.NOT_FOUND, number=number)
    for extension in extensions.of(visit.competition):
        if replacement := extension.submission_page(request, record):
            return replacement
    [shown] = disclosure.show(visit.viewer, [record])
    entry = record.entry() if shown.has_source else None
    is_own = visit.viewer.team == record.team
    may_stand = is_own and record.is_scored and finals.has_choice(record.phase)
    return visit.render(
        "submission",
        final_entry=finals.choice(record.phase, record.team) if may_stand else None,
        may_cancel=is_own and shown.status == Submission.Status.QUEUED,
        submission=shown,
        is_unfinished=shown.status in Submission.UNFINISHED,
        source=entry and visit.competition.plugins.kind.text(entry),
        filename=entry and entry.filename,
        replays=list(filter(None, [replays.of_submission(shown)])),
        parents=disclosure.parents(visit.viewer, visit.competition, [number])[number],
        heirs=disclosure.heirs(visit.viewer, record, PAGE_ROWS),
        is_sealed=record.is_sealed,
        active=disclosure.active_entry(visit.viewer, visit.phase, record.team),
        decimals={
            metric.name: metric.decimals
            for each in visit.competition.plugins.measures.problems.values()
            for metric in each
        },
    )


@require_POST
def act(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    """A team cancels its submission, or picks it for the final."""
    visit = Visit(request, slug)
    if (team := visit.viewer.team) is None:
        return redirect("podium:sign-in", slug)
    own = get_object_or_404(disclosure.submissions(visit.viewer, visit.competition), team=team, number=number)
    try:
        if "cancel" in request.POST:
            service.cancel_own(own, team)
        else:
            finals.pick(own.phase, team, None if "default" in request.POST else number)
    except Refusal as refusal:
        return visit.render("refused", HTTPStatus.CONFLICT, message=str(refusal), back=own)
    return redirect(own)
