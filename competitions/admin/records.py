"""What has happened. It can be read, and answered with a ruling or a retry, but never edited."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.contrib import admin
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html_join

from competitions.admin.scope import ReadOnlyAdmin
from competitions.models import Result, Round, Ruling, Run
from competitions.services import rounds, rulings, runs
from scoring.ledger import CLAIM_ACTIONS, Action
from scoring.plugin import SettingsError


@admin.register(Round)
class RoundAdmin(ReadOnlyAdmin):
    list_display = ("__str__", "competition", "phase", "started_at")
    list_select_related = ("phase__competition",)
    fields = (
        "phase",
        "number",
        "started_at",
        "draw",
        "seed",
        "schedule",
        "settings",
        "seats",
        "house",
        "strengths",
    )
    readonly_fields = ("draw",)

    @admin.display(description="The draw, repeated now")
    def draw(self, round_: Round) -> str:
        played = rounds.played(round_)
        if rounds.drawn(round_) == played:
            return f"It gives the lobbies, seats and seeds of the round's matches ({len(played)})."
        return "It gives other matches than the round had. The schedule's code or the record has changed."


@admin.register(Run)
class RunAdmin(ReadOnlyAdmin):
    list_display = ("key", "competition", "state", "status", "case", "grade", "version", "verdict")
    list_filter = ("state", "purpose")
    list_select_related = ("case", "problem")
    fields = (
        *(
            "key",
            "state",
            "status",
            "grade",
            "verdict",
            "detail",
            "trouble",
            "seats",
            "submission",
            "match",
            "case",
        ),
        *("attempt", "batch", "phase", "problem", "version", "settings", "attempts", "worker", "seconds"),
    )
    actions = ("retry", "cancel")
    readonly_fields = ("seats", "version")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Run]:
        """Prefetched, the rows share their competition, and so its format."""
        return super().get_queryset(request).prefetch_related("phase__competition")

    def version(self, run: Run) -> str:
        with suppress(SettingsError):
            return f"{run.challenge_version}{' (outdated)' * run.is_outdated}"
        return run.challenge_version

    def seats(self, run: Run) -> str:
        rows = ((seat.submission, seat.submission.team, seat.metrics, seat.log) for seat in run.seats.all())
        return format_html_join("", '<p>{} by {}: {}</p><pre class="desk-log">{}</pre>', rows)

    @admin.action(description="Retry those that are broken, held or cancelled")
    def retry(self, request: HttpRequest, selected: QuerySet[Run]) -> None:
        self._step(request, selected, runs.retry, "queued again")

    @admin.action(description="Cancel those that are not done, with their submissions")
    def cancel(self, request: HttpRequest, selected: QuerySet[Run]) -> None:
        self._step(request, selected, runs.cancel, "cancelled")

    @transaction.atomic
    def _step(
        self, request: HttpRequest, selected: QuerySet[Run], step: Callable[[Run], bool], done: str
    ) -> None:
        for run in (stepped := list(filter(step, selected))):
            self.note(request, run, f"The run {run} is {done}.")
        self.message_user(request, f"Runs {done}: {len(stepped)}.")


@admin.register(Result)
class ResultAdmin(ReadOnlyAdmin):
    list_display = ("__str__", "competition", "status", "challenge_version", "replaces", "recorded_at")
    list_filter = ("status",)
    search_fields = ("run__seats__submission__team__name", "=run__submission__number", "=match")
    exclude = ("seeds",)


@admin.register(Ruling)
class RulingAdmin(ReadOnlyAdmin):
    list_display = ("__str__", "competition", "action", "subject", "phase", "reason", "author")
    list_filter = ("action",)
    fields = ("action", "result", "attempt", "team", "phase", "reason")
    autocomplete_fields = ("result", "attempt", "team")

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        field = super().formfield_for_foreignkey(db_field, request, **options)
        if db_field.name == "phase":
            field.label_from_instance = lambda phase: f"{phase.competition}: {phase}"
        return field

    def formfield_for_choice_field(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        choices = [
            each
            for each in db_field.choices
            if each[0] not in (Action.APPROVE, Action.REJECT, Action.REJUDGE, *CLAIM_ACTIONS)
        ]
        elsewhere = (
            "Held reviews are ruled on from their own page, and records from theirs, by a listed maintainer."
        )
        options |= {"choices": choices, "error_messages": {"invalid_choice": elsewhere}}
        return super().formfield_for_choice_field(db_field, request, **options)

    has_add_permission = ReadOnlyAdmin.has_view_permission

    def log_addition(self, request: HttpRequest, obj: Any, message: Any) -> None:
        """Appending it has noted it."""

    def save_model(self, request: HttpRequest, obj: Ruling, form: Any, change: bool) -> None:
        obj.author_id = request.user.pk
        rulings.append(obj)
