"""Template tags for the header of a competition's admin pages."""

from django import template
from django.db.models import Model
from django.urls import reverse
from django.utils import timezone

from competitions.models import Competition, Submission, Team

register = template.Library()


@register.filter
def state(competition: Competition) -> str:
    return competition.state(timezone.now())


@register.simple_tag
def competition_tabs(competition: Competition) -> list[tuple[str, str, str]]:
    """Return the name, label and URL of each tab."""

    from competitions.admin.scope import list_url  # Unfold loads template tags while it is being imported

    def page(name: str, label: str = "") -> tuple[str, str, str]:
        return name, label or name.capitalize(), reverse(f"admin:competition-{name}", args=[competition.slug])

    def listing(name: str, model: type[Model]) -> tuple[str, str, str]:
        return name, name.capitalize(), list_url(model, competition)

    settings_url = reverse("admin:podium_competitions_competition_change", args=[competition.pk])
    return [
        page("checklist"),
        ("settings", "Settings", settings_url),
        listing("teams", Team),
        page("room", "Control room"),
        page("controls"),
        page("messages"),
        listing("submissions", Submission),
        page("rejudge"),
        page("standings"),
        page("afterwards"),
        page("audit", "Audit log"),
    ]
