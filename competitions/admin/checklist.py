"""The checklist, from which an organizer opens a draft."""

from django.http import HttpResponse
from django.urls import reverse
from django.utils import timezone

from competitions.admin.competition_page import AdminVisit, competition_page
from competitions.phases import timing
from competitions.phases.local_times import format_time
from competitions.setup import checklist


@competition_page("checklist/", "checklist")
def checklist_page(visit: AdminVisit) -> HttpResponse:
    competition = visit.competition
    if visit.action == "check":
        checklist.run_references(competition)
        return visit.done("The reference entries are being run.")
    items, phases = checklist.items(competition), list(competition.phases.all())
    unready = [item.text for item in items if item.state in ("failed", "waiting")]
    if visit.action == "open":
        return _open(visit, unready)
    return visit.render(
        "checklist",
        "Checklist",
        items=items,
        runs=checklist.stored_reference_runs(competition),
        phases=phases,
        is_late=phases[0].starts_at < timezone.now(),
        is_clear=not unready,
    )


def _open(visit: AdminVisit, unready: list[str]) -> HttpResponse:
    competition = visit.competition
    timing.open_competition(competition, starts_now="starts_now" in visit.request.POST)
    first, zone = competition.phases.all()[0], competition.time_zone
    start = "now" if first.starts_at <= timezone.now() else f"on {format_time(first.starts_at, zone)}"
    end = f"ends on {format_time(first.ends_at, zone)}" if first.ends_at else "has no end"
    audience = "Its teams" if competition.is_private else "Everybody"
    effects = [f"{audience} can see it at once. {first} starts {start}, and {end}."]
    effects += (f"Not ready: {text}" for text in unready)
    visit.confirm(f"Open {competition}?", *effects, button="Open the competition")
    room_url = reverse("admin:competition-room", args=[competition.slug])
    return visit.done(f"Opened {competition}. {first} starts {start}, and {end}.", room_url)
