"""The admin's list of submissions, and its actions."""

from zoneinfo import ZoneInfo

from django.contrib import admin, messages
from django.db import transaction
from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from competitions.admin.form_page import confirm_rulings
from competitions.admin.scope import ReadOnlyAdmin
from competitions.judging import results, runs
from competitions.judging.rulings import set_aside
from competitions.models import Result, Run, Submission
from competitions.schedules.contract import Purpose
from scoring.ledger import Action


@admin.register(Submission)
class SubmissionAdmin(ReadOnlyAdmin):
    list_display = ("__str__", "competition", "phase", "team", "status", "score", "set_aside", "submitted")
    list_filter = ("status",)
    search_fields = ("team__name", "digest", "=number")
    actions = ("rejudge", "void", "restore", "cancel")
    tab = "submissions"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Submission]:
        uploads = super().get_queryset(request).select_related("competition", "phase", "team")
        scored = Run.objects.filter(purpose=Purpose.SCORE, input_id=None).prefetch_related("seats")
        related = ("runs__result__rulings", "team__rulings", Prefetch("runs", scored, to_attr="scored_runs"))
        return uploads.filter(is_upload=True).prefetch_related(*related).order_by("-id")

    def set_aside(self, submission: Submission) -> str:
        return set_aside(submission)

    def score(self, submission: Submission) -> str:
        scores = (run.seats.all()[0].score for run in submission.scored_runs)  # type: ignore[attr-defined]
        return ", ".join(f"{score:,.10g}" for score in scores if score is not None)

    @admin.display(ordering="submitted_at")
    def submitted(self, submission: Submission) -> str:
        local = submission.submitted_at.astimezone(ZoneInfo(submission.competition.time_zone))
        return f"{local:%d %b, %H:%M:%S %Z}"

    @admin.action(description="Rejudge")
    def rejudge(self, request: HttpRequest, selected: QuerySet[Submission]) -> HttpResponse | None:
        if len({each.phase_id for each in selected}) > 1:
            self.message_user(request, "A Select submissions from one phase only.", messages.WARNING)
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
            self.note(request, submission, f"Cancelled {submission}.")
        self.message_user(request, f"Submissions cancelled: {len(cancelled)}.")

    def _rule(
        self, request: HttpRequest, selected: QuerySet[Submission], action: Action, effect: str
    ) -> HttpResponse | None:
        counting = Result.objects.filter(run__submission__in=selected, run__purpose__in=results.COUNTING)
        intro = f"The {counting.count()} result(s) of {selected.count()} submission(s). {effect}"
        return confirm_rulings(self, request, action, intro, "result", counting)
