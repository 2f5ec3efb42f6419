"""Admin lists of runs, results and rulings. An organizer can retry or add a ruling, but never edit."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from challenges.files.cache import digest_of
from competitions import extensions
from competitions.admin import run_pages
from competitions.admin.competition_page import AdminVisit
from competitions.admin.scope import ReadOnlyAdmin, competition_of
from competitions.judging import rulings, runs
from competitions.judging.ruling_reports import RulingReport, consequences
from competitions.models import Result, Ruling, Run
from competitions.models.extension_bases import RulingTarget
from competitions.wording import listed
from scoring.ledger import CLAIM_ACTIONS, Action
from scoring.plugin import SettingsError

RunAction = Callable[[Run], bool]


@admin.register(Run)
class RunAdmin(ReadOnlyAdmin):
    sidebar_icon = "play_circle"
    list_display = ("run", "competition", "teams", "state", "status", "grade_label", "version", "verdict")
    list_filter = ("state", "purpose")
    list_select_related = ("problem", "submission", "batch")
    search_fields = ("seats__submission__team__name",)
    number_fields = ("submission__number", "match")
    actions = ("retry", "cancel")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Run]:
        """Prefetch the competition, so that the rows share one instance and its loaded plugins."""
        return (
            super()
            .get_queryset(request)
            .prefetch_related("phase__competition", "input", "cause", "seats__submission__team")
        )

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **options: Any) -> HttpResponse:
        run = self.get_to_show(request, object_id)
        return run_pages.run_page(AdminVisit(request, run.phase.competition), run)

    def run(self, run: Run) -> str:
        return run.description

    def teams(self, run: Run) -> str:
        return listed(seat.submission.team for seat in run.seats.all())

    @admin.display(description="Grade", ordering="grade")
    def grade_label(self, run: Run) -> str:
        return run.grade.replace("_", " ").capitalize()

    def version(self, run: Run) -> str:
        with suppress(SettingsError):
            return f"{run.challenge_version}{' (outdated)' * run.is_outdated}"
        return run.challenge_version

    @admin.action(description="Retry those that are broken, held or cancelled")
    def retry(self, request: HttpRequest, selected: QuerySet[Run]) -> None:
        self._apply(request, selected, runs.retry, "Queued again")

    @admin.action(description="Cancel those that are not done, with their submissions")
    def cancel(self, request: HttpRequest, selected: QuerySet[Run]) -> None:
        self._apply(request, selected, runs.cancel, "Cancelled")

    @transaction.atomic
    def _apply(self, request: HttpRequest, selected: QuerySet[Run], action: RunAction, outcome: str) -> None:
        for run in (changed := list(filter(action, selected))):
            self.note(request, run, f"{outcome}: {run.description}.")
        names = listed(run.title.lower() for run in changed)
        self.message_user(request, f"{outcome}: {names}." if changed else "That applies to none of them.")


@admin.register(Result)
class ResultAdmin(ReadOnlyAdmin):
    sidebar_icon = "scoreboard"
    list_display = ("__str__", "competition", "status", "challenge_version", "replaces", "recorded_at")
    list_filter = ("status",)
    search_fields = ("run__seats__submission__team__name",)
    number_fields = ("run__submission__number", "match")
    exclude = ("seeds", "input_type", "input_id")


class RulingForm(forms.ModelForm):  # type: ignore[type-arg]
    """A ruling's form. Each field that an extension adds can choose the ruling's target."""

    # The consequences that the form last showed. The organizer confirms them by saving again.
    shown = forms.CharField(required=False, widget=forms.HiddenInput)

    def clean(self) -> None:
        super().clean()
        targets = [value for value in self.cleaned_data.values() if isinstance(value, RulingTarget)]
        if len(targets) > 1:
            raise ValidationError("Choose only one thing to rule on.")
        self.instance.target = next(iter(targets), None)

    def full_clean(self) -> None:
        super().full_clean()
        if not self.is_bound or self.errors:
            return
        ruling = self.instance
        lines = consequences(competition_of(ruling.result or ruling.team or ruling.target), [ruling])
        if lines and self.cleaned_data["shown"] != (digest := digest_of(*lines)):
            self.data = self.data.copy()  # type: ignore[attr-defined]
            self.data["shown"] = digest
            self.consequences = lines
            self.add_error(None, "Nothing has changed yet. To accept the consequences above, save again.")


@admin.register(Ruling)
class RulingAdmin(ReadOnlyAdmin):
    sidebar_icon = "gavel"
    change_form_before_template = "podium/admin/_ruling_consequences.html"
    list_display = ("__str__", "competition", "action", "subject", "phase", "reason", "author")
    list_filter = ("action",)
    autocomplete_fields = ("result", "team")

    def get_fields(self, request: HttpRequest, obj: Ruling | None = None) -> list[str]:
        subjects = ["subject"] if obj else ["result", *self._target_fields(request), "team"]
        return ["action", *subjects, "phase", "reason", *["shown"] * (not obj)]

    def get_form(self, request: HttpRequest, obj: Ruling | None = None, **options: Any) -> Any:
        form = type("RulingForm", (RulingForm,), {} if obj else self._target_fields(request))
        return super().get_form(request, obj, **options, form=form)

    def _target_fields(self, request: HttpRequest) -> dict[str, forms.Field]:
        installed = extensions.installed()
        return {name: field for each in installed for name, field in each.ruling_fields(request).items()}

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        field = super().formfield_for_foreignkey(db_field, request, **options)
        if db_field.name == "phase":
            field.label_from_instance = lambda phase: f"{phase.competition}: {phase}"
        return field

    def formfield_for_choice_field(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        excluded = (Action.APPROVE, Action.REJECT, Action.REJUDGE, Action.MERGE, *CLAIM_ACTIONS)
        choices = [each for each in db_field.choices if each[0] not in excluded]
        elsewhere = "Held reviews and claims are decided on their own pages, claims by a listed maintainer."
        options |= {"choices": choices, "error_messages": {"invalid_choice": elsewhere}}
        return super().formfield_for_choice_field(db_field, request, **options)

    has_add_permission = ReadOnlyAdmin.has_view_permission

    def log_addition(self, request: HttpRequest, obj: Any, message: Any) -> None:
        """Log nothing, because `rulings.append` has already written to the audit log."""

    def save_model(self, request: HttpRequest, obj: Ruling, form: Any, change: bool) -> None:
        obj.author_id = request.user.pk
        report = RulingReport(competition_of(obj.result or obj.team or obj.target))  # type: ignore[arg-type]
        rulings.append(obj)
        self.message_user(request, report.text([obj]))

    def response_add(self, request: HttpRequest, obj: Ruling, *args: Any, **options: Any) -> Any:
        return self.response_post_save_add(request, obj)
