"""The template filters and tags of the public site."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any
from urllib.parse import unquote, urlsplit

import nh3
from django import template
from django.conf import settings
from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from competitions import extensions
from competitions.disclosure import ShownSubmission
from competitions.judging import workers
from competitions.models import Competition, Phase, Submission
from competitions.phases.local_times import format_time
from competitions.setup.images import safe_name
from competitions.submissions import starter_kit
from competitions.submissions.cooldown_and_limits import format_duration
from leaderboards.number_format import figure
from leaderboards.snapshot import PAGE_ROWS
from leaderboards.team_colours import hue
from podium.web import charts, client_package, highlighting
from scoring.plugin import Plugin
from scoring.problem_columns import PREFIX
from scoring.values import Metric

register = template.Library()
register.filter(figure)
register.filter(hue)
register.filter("duration", format_duration)
register.filter("bar", charts.bar)
register.filter("steps", charts.steps)
register.filter("highlighted", highlighting.highlighted)


@register.filter
def when(moment: datetime | str | None, style: str = "full") -> str:
    """Format a time or its ISO text in the current zone, in one of `local_times.STYLES`."""
    moment = datetime.fromisoformat(moment) if moment and isinstance(moment, str) else moment
    return format_time(moment, timezone.get_current_timezone(), style) if moment else ""


@register.filter
def signed(change: float) -> str:
    return f"{change:+,}" if isinstance(change, int) else f"{change:+z,.1f}"


@register.filter
def at(mapping: Mapping[str, Any], key: str) -> Any:
    return mapping.get(key)


@register.filter
def is_past(moment: str) -> bool:
    return datetime.fromisoformat(moment) <= timezone.now()


@register.filter
def metric_label(name: str) -> str:
    return Metric(name).label


@register.filter
def status_label(status: str) -> str:
    return Submission.Status(status).label


@register.filter
def badge(submission: ShownSubmission) -> tuple[str, str]:
    """Return the class and the text of a submission's badge. Being judged on cases is not yet a success."""
    if submission.set_aside:
        return "error", "Does not count"
    if submission.status == Submission.Status.SUCCEEDED and submission.claim_status:
        return submission.claim_status, submission.claim_status.capitalize()
    if submission.status == Submission.Status.SUCCEEDED and submission.progress:
        return ("scored", "Scored") if submission.progress.passed else ("failed", "No case passed")
    if submission.status == Submission.Status.SUCCEEDED and submission.grade and not submission.subject:
        return submission.grade, outcome_label(submission.grade)
    return submission.status, status_label(submission.status)


@register.filter
def outcome_label(outcome: str) -> str:
    return outcome.replace("_", " ").capitalize()


@register.filter
def state_label(state: str) -> str:
    labels = {"between": "Between phases", "frozen": "Uploads frozen", "blind": "Blind final"}
    return labels.get(state, state.capitalize())


@register.filter
def last_line(text: str) -> str:
    """Return the last line, which in a traceback is the error."""
    return text.strip().rpartition("\n")[2][:300]


@register.filter
def may_administer(request: HttpRequest) -> bool:
    return admin.site.has_permission(request)


@register.filter
def is_wide(board: Mapping[str, Any]) -> bool:
    """Return whether the board's tables also need the width of the side column."""
    return any(
        len(table["columns"]) + len(table["interval"]) > 7 or table["grouped"]
        for table in board["tables"].values()
    )


@register.filter
def tone(row: Mapping[str, Any], key: str) -> str:
    """Return the CSS class that colours a cell, with a space before it, or ""."""
    return f" tone-{value}" if (value := row.get(f"{key}/tone")) else ""


@register.filter
def wall_columns(table: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """Return the columns that the projector shows: the first four, and that of each problem."""
    shown = (
        each for index, each in enumerate(table["columns"]) if index < 4 or each["key"].startswith(PREFIX)
    )
    return [each for each in shown if each["key"] not in table["interval"]]


@register.filter
def has_problem_columns(table: Mapping[str, Any]) -> bool:
    return any(each["key"].startswith(PREFIX) for each in table["columns"])


@register.filter
def has_next_page(board: Mapping[str, Any]) -> bool:
    return any(table["count"] > board["page"] * PAGE_ROWS for table in board["tables"].values())


@register.filter
def settings_of(plugin: Plugin) -> list[tuple[str, Any, str | None]]:
    fields = plugin.setting_fields()
    return [(name, value, fields[name].description) for name, value in plugin.settings().items()]


@register.filter
def markdown(text: str, competition: Competition | None = None) -> SafeString:
    """Render Markdown. With a competition, an image's address may be the name of one of its images."""

    def address(tag: str, attribute: str, value: str) -> str:
        if (tag, attribute) == ("img", "src") and competition and (name := unquote(value)) == safe_name(name):
            return reverse("podium:image", args=[competition.slug, name])
        return value

    scrollable = {tag: {"tabindex": "0"} for tag in ("pre", "table")}  # by keyboard too
    html = MarkdownIt("js-default").render(text)
    return mark_safe(nh3.clean(html, attribute_filter=address, set_tag_attribute_values=scrollable))


@register.simple_block_tag
def copyable(content: SafeString) -> SafeString:
    """Add a Copy button to a `pre` element."""
    return format_html('<div class="copyable">{}<button type="button">Copy</button></div>', content)


@register.simple_tag(takes_context=True)
def client_source(context: template.Context, server: str = "") -> str:
    """Return what pip needs to install the command line."""
    server = server or context["request"].build_absolute_uri("/").rstrip("/")
    return settings.PODIUM_CLIENT_SOURCE or server + reverse(
        "podium:client", args=[client_package.filename()]
    )


@register.simple_tag
def starter(phase: Phase) -> str:
    """Return the path of the starter entry, once the kit has been unpacked."""
    return f"{starter_kit.folder(phase)}/{starter_kit.starter_name(phase.plugins) or 'YOUR_ENTRY'}"


@register.simple_tag
def dot(team_id: int, colour: str = "") -> SafeString:
    if colour:
        return format_html('<i class="dot" style="--team: {}"></i>', colour)
    return format_html('<i class="dot team" style="--hue: {}"></i>', hue(team_id))


@register.filter
def host(address: str) -> str:
    return urlsplit(address).hostname or ""


@register.filter
def percent(share: float) -> str:
    return f"{share:.0%}"


@register.filter
def is_record(board: Mapping[str, Any], submission: int) -> bool:
    """Return whether the submission had the best score when it was scored."""
    return any(each["submission"] == submission for each in (board["records"] or {}).get("steps", ()))


@register.filter
def leading(board: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return the board's official table, which decides the winner."""
    return dict(board["tables"][board["official"]])


@register.simple_tag(takes_context=True)
def is_unsandboxed(context: template.Context) -> bool:
    """Return whether entries run with no sandbox. The 500 page has no request, and must skip the database."""
    if settings.PODIUM_SANDBOX == "none" or "request" not in context:
        return bool(settings.PODIUM_SANDBOX == "none")
    known = getattr(context.get("competition"), "has_unsandboxed_workers", None)  # from `Visit`
    return workers.unsandboxed().exists() if known is None else bool(known)


@register.simple_tag(takes_context=True)
def slot(context: template.Context, name: str) -> SafeString:
    """Render each extension's template EXTENSION/slots/NAME. A board's slots get only `board` as context."""
    assert context.template
    competition, parts = context.get("competition"), []
    for extension in extensions.of(competition) if competition else extensions.installed():
        try:
            found = context.template.engine.get_template(f"{extension.name}/slots/{name}")
        except template.TemplateDoesNotExist:
            continue
        parts.append(found.render(context).strip())
    return mark_safe("\n".join(filter(None, parts)))
