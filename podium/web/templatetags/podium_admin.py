"""The template filters and tags of a competition's admin pages."""

from typing import Any

from django import template
from django.db.models import Model
from django.urls import reverse
from django.utils import timezone
from django.utils.safestring import SafeString, mark_safe

from competitions import extensions
from competitions.disclosure import ShownArtifact
from competitions.models import Competition, Run, Submission, Team
from competitions.phases.countdown import Moment
from leaderboards import replays

register = template.Library()


@register.filter
def state(competition: Competition) -> str:
    return Moment.of(competition.current_phase(now := timezone.now()), now).state


@register.simple_tag
def competition_tabs(competition: Competition) -> list[tuple[str, str, str]]:
    """Return the name, label and URL of each tab."""

    from competitions.admin.scope import list_url  # Unfold loads template tags while it is being imported

    def page(name: str, label: str = "") -> tuple[str, str, str]:
        return name, label or name.capitalize(), reverse(f"admin:competition-{name}", args=[competition.slug])

    def listing(name: str, model: type[Model]) -> tuple[str, str, str]:
        return name, name.capitalize(), list_url(model, competition)

    settings_url = reverse("admin:podium_competitions_competition_change", args=[competition.pk])
    plugins, added = None if competition.stoppage else competition.plugins, []
    for extension in extensions.of(competition) if plugins else ():
        added += [(label.lower(), label, url) for label, url in extension.admin_tabs(competition)]
    return [
        page("checklist"),
        ("settings", "Settings", settings_url),
        listing("teams", Team),
        page("room", "Control room"),
        page("messages"),
        *([] if plugins and not plugins.kind.takes_uploads else [listing("submissions", Submission)]),
        *added,
        page("rejudge"),
        page("standings"),
        page("afterwards"),
        page("audit", "Audit log"),
    ]


@register.inclusion_tag("podium/admin/_control.html", takes_context=True)
def control(context: template.Context, name: str, look: str = "") -> dict[str, Any]:
    """Render the button of one of the control room's controls."""
    form = context["form"]
    chosen = form.controls[name]
    return {
        "action": name,
        "label": chosen.label,
        "look": look,
        "field": chosen.number and form[chosen.number[0]],
    }


@register.filter
def qr_code(text: str) -> SafeString:
    import segno  # only the token cards need it

    # Trying all eight masks would take seconds for a large roster.
    code = segno.make(text, micro=False, mask=2)
    return mark_safe(code.svg_inline(omitsize=True, light="#fff", title="Scan to sign in"))


@register.simple_tag
def replays_of(run: Run, artifacts: list[ShownArtifact]) -> list[replays.Replay]:
    names = [seat.submission.team.name for seat in run.seats.all()]
    found = replays.find_replay(artifacts, run.problem.challenge, run.title, names)
    return [found] if found else []
