"""The admin's page on which an organizer seeds the stages, and reveals their matches."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse

from competitions.admin.competition_page import AdminVisit, competition_page
from competitions.refusal import Refusal
from formats.tournament import visibility
from formats.tournament.models import Stage, stage_of
from formats.tournament.pages import chosen_stage
from formats.tournament.services import drawing, revealing
from formats.tournament.stages.values import Match

MAX_LISTED = 64
DISCARDING = (
    "Unless its phase is paused, the stage is drawn again at once, from the current ranks and seeds.",
    "A game stands only if the new draw has the same entries in the same match. The others do not count.",
)


@competition_page("stages/", "stages")
def stages_page(visit: AdminVisit) -> HttpResponse:
    phase = chosen_stage(visit.competition, visit.request.GET.get("phase"))
    if (stage := stage_of(phase)) is None:
        raise Http404
    names, address = (
        dict(visit.competition.teams.values_list("pk", "name")),
        f"{visit.request.path}?phase={phase.slug}",
    )
    typed = visit.request.POST.get("seeds")
    if typed is not None:
        try:
            drawing.choose_seeds(phase, typed.splitlines())
            return visit.done(f"Saved the seeds of {phase}.", address)
        except Refusal as refusal:  # show the page again, so that the list is not lost
            messages.warning(visit.request, str(refusal))
    elif visit.action == "discard":
        drawing.discard(phase)
        visit.confirm(f"Discard the draw of {phase}?", *DISCARDING, button="Discard the draw", is_grave=True)
        return visit.done(f"Discarded the draw of {phase}.", address)
    elif visit.action == "reveal":
        slots = [
            int(each)
            for each in visit.request.POST.get("slots", "").split()
            if each.isascii() and each.isdigit() and len(each) < 9
        ]
        [first, *others] = revealing.reveal(phase, slots)
        what = f"{len(others) + 1} matches" if others else _title(first, names)
        return visit.done(f"Revealed {what} in {phase}.", address)
    return visit.render(
        "stages",
        "Stages",
        phase=phase,
        stages=visibility.stage_phases(visit.competition),
        stage=stage,
        typed="\n".join(names[team] for team in stage.chosen_seeds if team in names)
        if typed is None
        else typed,
        seeds=[
            (names[team], number) for team, number in stage.entries or drawing.seeded_entries(stage).items()
        ],
        obstacle="" if stage.drawn_at else drawing.obstacle(stage),
        **_revealing(stage, names),
    )


def _revealing(stage: Stage, names: dict[int, str]) -> dict[str, Any]:
    ready = revealing.revealable(stage) if stage.schedule.hold_results else []
    whole_round = [each for each in ready if each.round == ready[0].round]
    return {
        "ready": [(each.slot, _title(each, names)) for each in ready[:MAX_LISTED]],
        "round": len(whole_round) > 1 and (ready[0].round, " ".join(str(each.slot) for each in whole_round)),
    }


def _title(match: Match, names: dict[int, str]) -> str:
    return f"{match.name}: {' v '.join(names[team] for team in match.teams if team)}"
