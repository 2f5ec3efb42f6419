"""The head of a competition's pages in the admin."""

from django import template
from django.urls import reverse
from django.utils import timezone

from competitions.models import Competition

register = template.Library()


@register.filter
def state(competition: Competition) -> str:
    return competition.state(timezone.now())


@register.simple_tag
def desk_tabs(competition: Competition) -> list[tuple[str, str, str]]:
    """Each has a name, a label and an address."""

    def page(name: str, label: str = "") -> tuple[str, str, str]:
        return name, label or name.capitalize(), reverse(f"admin:desk-{name}", args=[competition.slug])

    def listing(name: str, model: str) -> tuple[str, str, str]:
        address = reverse(f"admin:podium_competitions_{model}_changelist")
        return name, name.capitalize(), f"{address}?competition__id__exact={competition.pk}"

    return [
        page("checklist"),
        (
            "settings",
            "Settings",
            reverse("admin:podium_competitions_competition_change", args=[competition.pk]),
        ),
        listing("teams", "team"),
        page("room", "Control room"),
        page("controls"),
        page("messages"),
        listing("submissions", "submission"),
        page("rejudge"),
        page("standings"),
        page("afterwards"),
        page("audit", "Audit log"),
    ]
