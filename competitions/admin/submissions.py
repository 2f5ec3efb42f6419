"""The admin's list of submissions, and its actions."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin, messages
from django.db import transaction
from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from competitions.admin import run_pages
from competitions.admin.competition_page import AdminVisit
from competitions.admin.form_page import confirm_rulings
from competitions.admin.scope import ReadOnlyAdmin
from competitions.boards import board_store
from competitions.judging import results, runs
from competitions.judging.rulings import refresh_boards, set_aside
from competitions.models import Result, Run, Submission
from competitions.models.submission import DESCRIPTION
from competitions.schedules.contract import Purpose
from competitions.wording import counted, listed
from scoring.ledger import Action


class DuplicateFilter(admin.SimpleListFilter):
    title, parameter_name = "flag", "flag"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("duplicate", "The same file as a rival's")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Submission]) -> QuerySet[Submission]:
        return queryset.exclude(same_as=None) if self.value() else queryset


@admin.register(Submission)
class SubmissionAdmin(ReadOnlyAdmin):
    list_display = (
        "__str__",
        "competition",
        "phase",
        "team",
        "status",
        "score",
        "points",
        "set_aside",
        "duplicate",
        "submitted_at",
    )
    list_filter = ("status", DuplicateFilter)  # type: ignore[assignment]
    search_fields = ("team__name", "^digest")
    number_fields = ("number",)
    search_help_text = "A team, a number, or the start of a SHA-256"
    actions = ("rejudge", "void", "restore", "cancel", "dismiss", "remove_description")
    tab = "submissions"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Submission]:
        uploads = super().get_queryset(request).select_related("competition", "phase", "team")
        scored = Run.objects.filter(purpose=Purpose.SCORE, input_id=None).prefetch_related("seats")
        related = ("runs__result__rulings", "team__rulings", Prefetch("runs", scored, to_attr="scored_runs"))
        return uploads.filter(is_upload=True).prefetch_related(*related).order_by("-id")

    def set_aside(self, submission: Submission) -> str:
        return set_aside(submission)

    @admin.display(description="Flag")
    def duplicate(self, submission: Submission) -> str:
        if not submission.same_as:
            return ""
        return (
            f"The same file as {_names(submission.competition.submissions.filter(number=submission.same_as))}"
        )

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        changelist = super().get_changelist_instance(request)
        cells = board_store().cells(list(changelist.result_list))
        for submission in changelist.result_list:
            submission.cells = cells.get(submission.pk, {})
        return changelist

    def score(self, submission: Any) -> str:
        scores = [run.seats.all()[0].score for run in submission.scored_runs] or [
            submission.cells.get("score")
        ]
        return ", ".join(f"{score:,.10g}" for score in scores if score is not None)

    def points(self, submission: Any) -> str:
        if submission.is_scored and submission.phase.hides(submission.submitted_at):
            return "Hidden"
        return "" if (points := submission.cells.get("points")) is None else f"{points:,}"

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **options: Any) -> HttpResponse:
        submission = self.get_to_show(request, object_id)
        return run_pages.submission_page(AdminVisit(request, submission.competition), submission.number)

    @admin.action(description="Rejudge")
    def rejudge(self, request: HttpRequest, selected: QuerySet[Submission]) -> HttpResponse | None:
        if len({each.phase_id for each in selected}) > 1:
            self.message_user(request, "Select submissions from one phase only.", messages.WARNING)
            return None
        first, numbers = selected[0], ", ".join(str(each.number) for each in selected)
        query = {"phase": str(first.phase_id), "submissions": numbers}
        return redirect(reverse("admin:competition-rejudge", args=[first.competition.slug], query=query))

    @admin.action(description="Void their results")
    def void(self, request: HttpRequest, selected: QuerySet[Submission]) -> HttpResponse | None:
        effect = "They stop counting until you restore them. A submission without a verdict is cancelled too."
        with transaction.atomic():
            page = self._rule(request, selected, Action.VOID, effect)
            if not page and selected.filter(status__in=Submission.UNDECIDED).exists():
                self.cancel(request, selected)  # otherwise their later results would count
        return page

    @admin.action(description="Restore their results")
    def restore(self, request: HttpRequest, selected: QuerySet[Submission]) -> HttpResponse | None:
        effect = "They count again. If one was cancelled, retry its run too."
        return self._rule(request, selected, Action.RESTORE, effect)

    @admin.action(description="Cancel those without a verdict")
    @transaction.atomic
    def cancel(self, request: HttpRequest, selected: QuerySet[Submission]) -> None:
        undecided = selected.filter(status__in=Submission.UNDECIDED)
        cancelled = [each for each in undecided if runs.cancel(each.runs.all()[0])]
        for submission in cancelled:
            self.note(request, submission, f"Cancelled {_names([submission])}.")
        self.message_user(request, f"Cancelled {_names(cancelled)}." if cancelled else "All have a verdict.")

    @admin.action(description="Dismiss their flags")
    @transaction.atomic
    def dismiss(self, request: HttpRequest, selected: QuerySet[Submission]) -> None:
        for each in (flagged := list(selected.exclude(same_as=None))):
            self.note(request, each, f"Dismissed the flag that {_names([each])} repeats No. {each.same_as}.")
        selected.update(same_as=None)
        self.message_user(request, f"Dismissed {counted(len(flagged), 'flag')}.")

    @admin.action(description="Remove their method, note and link")
    @transaction.atomic
    def remove_description(self, request: HttpRequest, selected: QuerySet[Submission]) -> None:
        for each in (chosen := list(selected)):
            text = " ".join(each.description.values())
            self.note(request, each, f"Removed the description of {_names([each])}: {text}")
        selected.update(**dict.fromkeys(DESCRIPTION, ""))
        for competition in {each.competition_id for each in chosen}:
            refresh_boards(competition)
        self.message_user(request, f"Removed the description of {_names(chosen)}.")

    def _rule(
        self, request: HttpRequest, selected: QuerySet[Submission], action: Action, effect: str
    ) -> HttpResponse | None:
        counting = Result.objects.filter(run__submission__in=selected, run__purpose__in=results.COUNTING)
        intro = f"This is about {_names(selected)}, with {counted(counting.count(), 'result')}. {effect}"
        return confirm_rulings(self, request, action, intro, "result", counting)


def _names(submissions: Iterable[Submission]) -> str:
    return listed(f"submission {each.number} by {each.team}" for each in submissions)
