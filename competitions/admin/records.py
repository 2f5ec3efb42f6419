"""What has happened. It can be read, and answered with a ruling or a retry, but never edited."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from unfold.admin import ModelAdmin

from competitions.models import Result, Ruling, Run, Submission
from competitions.services import rulings, runs
from scoring.ledger import Action


class ReadOnlyAdmin(ModelAdmin):
    ordering = ("-id",)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


@admin.register(Submission)
class SubmissionAdmin(ReadOnlyAdmin):
    list_display = ("__str__", "competition", "team", "status", "submitted_at")
    list_filter = ("competition", "status")
    search_fields = ("team__name", "digest")


@admin.register(Run)
class RunAdmin(ReadOnlyAdmin):
    list_display = ("key", "competition", "state", "status", "attempts", "verdict")
    list_filter = ("phase__competition", "state", "purpose")
    list_select_related = ("phase__competition",)
    exclude = ("lease", "seeds")
    actions = ("retry",)

    def competition(self, run: Run) -> str:
        return run.phase.competition.title

    def has_retry_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("podium_competitions.change_run")

    @admin.action(description="Retry the selected broken or held runs", permissions=["retry"])
    def retry(self, request: HttpRequest, selected: QuerySet[Run]) -> None:
        self.message_user(request, f"Runs queued again: {sum(runs.retry(run) for run in selected)}.")


@admin.register(Result)
class ResultAdmin(ReadOnlyAdmin):
    list_display = ("__str__", "competition", "status", "recorded_at")
    list_filter = ("competition", "status")
    search_fields = ("run__seats__submission__team__name", "=run__seats__submission__number")
    exclude = ("seeds",)


@admin.register(Ruling)
class RulingAdmin(ReadOnlyAdmin):
    list_display = ("__str__", "competition", "action", "result", "team", "submission", "reason", "author")
    list_filter = ("competition", "action")
    fields = ("action", "result", "team", "reason")
    autocomplete_fields = ("result", "team")

    def formfield_for_choice_field(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        """Held reviews are ruled on from their own page."""
        choices = [choice for choice in db_field.choices if choice[0] not in (Action.APPROVE, Action.REJECT)]
        return super().formfield_for_choice_field(db_field, request, **options, choices=choices)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("podium_competitions.add_ruling")

    def save_model(self, request: HttpRequest, obj: Ruling, form: Any, change: bool) -> None:
        obj.author_id = request.user.pk  # type: ignore[assignment]
        rulings.append(obj)
