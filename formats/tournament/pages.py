"""The pages of a tournament's stages."""

from typing import Any

from django.conf import settings
from django.core.cache import caches
from django.http import Http404, HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.safestring import mark_safe
from django.views.decorators.http import require_safe

from competitions.disclosure import VISITOR
from competitions.models import Competition, Phase
from formats.tournament import layout, visibility
from formats.tournament.stages.schedule import StageSchedule
from formats.tournament.stages.swiss import Swiss
from formats.tournament.stages.tables import TIE_BREAKS
from podium.web.visit import Visit


def chosen_stage(competition: Competition, slug: str | None) -> Phase:
    """Return the stage with this slug, or else the last that has started, or the first. Raises Http404."""
    phases = [each for each in visibility.stage_phases(competition) if each.slug == (slug or each.slug)]
    if not phases:
        raise Http404
    return next((each for each in reversed(phases) if each.starts_at <= timezone.now()), phases[0])


@require_safe
def bracket(request: HttpRequest, slug: str) -> HttpResponse:
    visit = Visit(request, slug)
    return visit.render("tournament/bracket", **_context(visit))


@require_safe
def projector(request: HttpRequest, slug: str) -> HttpResponse:
    visit = Visit(request, slug)
    visit.viewer = VISITOR
    return visit.render("tournament/projector", **_context(visit))


@require_safe
def series(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    visit = Visit(request, slug)
    visit.phase = chosen_stage(visit.competition, request.GET.get("phase"))
    for match in visibility.show(visit.phase).matches:
        if match.id == number:
            return visit.render("tournament/series", match=match)
    raise Http404


def _context(visit: Visit) -> dict[str, Any]:
    visit.phase = phase = chosen_stage(visit.competition, visit.request.GET.get("phase"))
    stage, schedule = visibility.show(phase), phase.plugins.schedule
    assert isinstance(schedule, StageSchedule)

    def rendered() -> str:
        context: dict[str, Any] = {"competition": visit.competition, "phase": phase, "stage": stage}
        if schedule.is_bracket:
            context["brackets"] = list(layout.brackets(stage))
        else:
            context["by_round"] = isinstance(schedule, Swiss)
            context["tables"] = list(layout.cross_tables(stage, context["by_round"]))
            context["tie_breaks"] = [each for each in schedule.columns() if each.key in TIE_BREAKS]
        return render_to_string("tournament/_stage.html", context)

    key = f"podium-stage-{phase.pk}-{stage.version}-html"
    html = caches["boards"].get_or_set(key, rendered, settings.PODIUM_BOARD_KEPT_SECONDS)
    return {
        "stage": stage,
        "drawing": mark_safe(str(html)),
        "stages": visibility.stage_phases(visit.competition),
    }
