"""The site's pages."""

import re
from http import HTTPStatus
from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from competitions import disclosure, visitors
from competitions.models import Competition, Submission
from competitions.plugins import CHALLENGES
from leaderboards.api import BoardQuerySerializer
from leaderboards.snapshot import PAGE_ROWS, chosen_phase, snapshot
from scoring.plugin import SettingsError


class Visit:
    """A request for one of a competition's pages."""

    def __init__(self, request: HttpRequest, slug: str) -> None:
        self.request = request
        self.competition = get_object_or_404(Competition, slug=slug)
        self.viewer = visitors.viewer_of(request, self.competition)
        self.phase = self.competition.current_phase(timezone.now())

    def render(self, name: str, status: int = HTTPStatus.OK, **context: Any) -> HttpResponse:
        context |= {"competition": self.competition, "viewer": self.viewer, "tab": name}
        context |= {"phase": self.phase, "phase_state": self.phase.state(timezone.now())}
        with timezone.override(self.competition.time_zone):
            return render(self.request, f"podium/{name}.html", context, status=status)


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    now = timezone.now()
    listed = [
        (each, each.current_phase(now).state(now)) for each in Competition.objects.prefetch_related("phases")
    ]
    return render(request, "podium/home.html", {"competitions": listed})


@require_safe
@never_cache
def board(request: HttpRequest, slug: str) -> HttpResponse:
    visit = Visit(request, slug)
    query = BoardQuerySerializer(data=request.GET)
    if not query.is_valid():
        raise Http404
    visit.phase = chosen_phase(visit.competition, query.validated_data.get("phase"))
    page = query.validated_data["page"]
    return visit.render("board", board=snapshot(visit.phase, page), page=page)


@require_safe
def rules(request: HttpRequest, slug: str) -> HttpResponse:
    visit = Visit(request, slug)
    chosen = visit.competition.format
    plugins = [("Scoring", chosen.scoring), ("Schedule", chosen.schedule)]
    for problem, challenge in chosen.challenges.items():
        plugins += [(f"Problem: {problem}", challenge), (f"Entries for {problem}", chosen.kinds[problem])]
    texts = [each.rules.read_text(encoding="utf-8") for each in chosen.challenges.values() if each.rules]
    return visit.render("rules", plugins=plugins, challenge_rules=dict.fromkeys(texts))


@require_safe
@never_cache
def submissions(request: HttpRequest, slug: str) -> HttpResponse:
    visit = Visit(request, slug)
    visible = disclosure.submissions(visit.viewer, visit.competition)
    page = Paginator(visible, PAGE_ROWS).get_page(request.GET.get("page"))
    return visit.render("submissions", page=page, submissions=disclosure.show(visit.viewer, list(page)))


@require_safe
@never_cache
def submission(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    visit = Visit(request, slug)
    record = disclosure.submissions(visit.viewer, visit.competition).filter(number=number).first()
    if record is None:
        return visit.render("unpublished", HTTPStatus.NOT_FOUND, number=number)
    [shown] = disclosure.show(visit.viewer, [record])
    kind = next(iter(visit.competition.format.kinds.values()))
    entry = record.entry() if shown.has_source else None
    replays = [
        (run, artifact)
        for run in shown.runs
        for artifact in run.artifacts
        if artifact.name.startswith("replay") and CHALLENGES.load(run.challenge).viewer
    ]
    return visit.render(
        "submission",
        submission=shown,
        is_unfinished=shown.status in Submission.UNFINISHED,
        source=entry and kind.text(entry),
        filename=entry and entry.filename,
        replay=replays[-1] if replays else None,
    )


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def sign_in(request: HttpRequest, slug: str) -> HttpResponse:
    visit = Visit(request, slug)
    if request.method != "POST":
        return visit.render("sign_in")
    if not visitors.sign_in(request, visit.competition, request.POST.get("token", "")):
        return visit.render("sign_in", HTTPStatus.FORBIDDEN, refused=True)
    if re.fullmatch("[0-9]{1,9}", wanted := request.GET.get("submission", "")):
        return redirect("podium:submission", slug, wanted)
    return redirect("podium:submissions", slug)


@require_POST
def sign_out(request: HttpRequest, slug: str) -> HttpResponse:
    visitors.sign_out(request, get_object_or_404(Competition, slug=slug))
    return redirect("podium:board", slug)


@require_safe
def viewer(request: HttpRequest, challenge: str) -> HttpResponse:
    """A challenge's replay viewer, which comes from its own package."""
    try:
        module = CHALLENGES.load(challenge).viewer
    except SettingsError:
        module = None
    if module is None:
        raise Http404
    return HttpResponse(module.read_bytes(), content_type="text/javascript; charset=utf-8")
