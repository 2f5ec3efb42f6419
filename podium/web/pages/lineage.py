"""Which entry built on which, and what changed between any two."""

import re

from django.db.models import Count, F
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from competitions import disclosure
from competitions.models import Submission
from leaderboards import replays
from podium.web import highlighting, lineage_graph
from podium.web.paging import page_of
from podium.web.visit import Visit

MAX_INFLUENTIAL_ENTRIES = 5
INFLUENCE_WINDOW = 500  # only the latest entries count as built on others


@require_safe
def lineage(request: HttpRequest, slug: str) -> HttpResponse:
    visit = Visit(request, slug)
    if not visit.has_lineage:
        raise Http404
    viewer, competition = visit.viewer, visit.competition
    scored = disclosure.readable(viewer, competition).filter(Submission.SCORED)
    page = page_of(request, scored, "number")
    shown = disclosure.show(viewer, page.items)
    numbers = [each.number for each in shown]
    parents = disclosure.parents(viewer, competition, numbers)
    graph = lineage_graph.lay_out(numbers, parents)
    latest = list(scored.values_list("pk", flat=True)[:INFLUENCE_WINDOW])
    links = disclosure.parent_links(viewer, competition).filter(submission__in=latest)
    influential = (
        links.exclude(submission__team=F("parent__team"))
        .values(number=F("parent__number"), team=F("parent__team__name"), team_id=F("parent__team"))
        .annotate(teams=Count("submission__team", distinct=True))
        .order_by("-teams", "number")[:MAX_INFLUENTIAL_ENTRIES]
    )
    rows = [(each, parents[each.number], node) for each, node in zip(shown, graph.nodes, strict=True)]
    window = INFLUENCE_WINDOW if len(latest) == INFLUENCE_WINDOW else None
    return visit.render("lineage", page=page, graph=graph, rows=rows, influential=influential, window=window)


@require_safe
def diff(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    """Compare a submission with `?with=NUMBER`, or else with its parent, or else with the previous entry."""
    visit = Visit(request, slug)
    viewer, competition = visit.viewer, visit.competition
    visible = disclosure.submissions(viewer, competition).filter(subject="")
    later = get_object_or_404(visible, number=number)
    asked = request.GET.get("with", "").strip().removeprefix("#")[:20]
    if not asked:
        parents = disclosure.parents(viewer, competition, [number])[number]
        before = visible.filter(Submission.SCORED, number__lt=number).values_list("number", flat=True)
        asked = str(parents[0].number if parents else before.first() or "")
    earlier = visible.filter(number=asked).first() if re.fullmatch("[0-9]{1,9}", asked) else None
    if earlier is None:
        return visit.render("diff", number=number, asked=asked)
    shown = disclosure.show(viewer, [earlier, later])
    old, new = (
        competition.plugins.kind.text(submission.entry()) if each.has_source else None
        for submission, each in zip((earlier, later), shown, strict=True)
    )
    return visit.render(
        "diff",
        number=number,
        asked=asked,
        sides=shown,
        has_sources=old is not None and new is not None,
        diff=None if old is None or new is None else highlighting.diff(old, new, later.filename),
        replays=list(filter(None, (replays.of_submission(competition, each) for each in shown))),
    )
