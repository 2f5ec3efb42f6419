"""Submissions, and what an organizer can do to a selection of them."""

from zoneinfo import ZoneInfo

from django.contrib import admin, messages
from django.db import transaction
from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import urlencode

from competitions.admin.form_page import ReasonForm, ask_for_more, confirmed
from competitions.admin.scope import ReadOnlyAdmin
from competitions.judging import results, rulings, runs
from competitions.judging.rulings import set_aside
from competitions.models import Result, Ruling, Run, Submission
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
        own = (
            super()
            .get_queryset(request)
            .filter(is_upload=True)
            .select_related("competition", "phase", "team")
        )
        scored = Run.objects.filter(purpose=Purpose.SCORE, input_id=None).prefetch_related("seats")
        return own.prefetch_related(
            "runs__result__rulings", "team__rulings", Prefetch("runs", scored, to_attr="scored_runs")
        ).order_by("-id")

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
            self.message_user(request, "A rejudge is of one phase. Select fewer.", messages.WARNING)
            return None
        query = {
            "phase": str(selected[0].phase_id),
            "submissions": ", ".join(str(each.number) for each in selected),
        }
        return redirect(
            f"{reverse('admin:competition-rejudge', args=[selected[0].competition.slug])}?{urlencode(query)}"
        )

    @admin.action(description="Void their results")
    def void(self, request: HttpRequest, selected: QuerySet[Submission]) -> HttpResponse | None:
        effect = (
            "They stop counting, until you restore them. A submission without a verdict is cancelled too."
        )
        with transaction.atomic():
            question = self._rule(request, selected, Action.VOID, effect)
            if not question and selected.filter(status__in=Submission.UNDECIDED).exists():
                self.cancel(request, selected)  # or its later results would count
        return question

    @admin.action(description="Restore their results")
    def restore(self, request: HttpRequest, selected: QuerySet[Submission]) -> HttpResponse | None:
        return self._rule(
            request, selected, Action.RESTORE, "They count again. If one was cancelled, retry its run too."
        )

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
        own, title = (
            Result.objects.filter(run__submission__in=selected, run__purpose__in=results.COUNTING),
            action.capitalize(),
        )
        if not (form := ReasonForm(confirmed(request))).is_valid():
            intro = f"The {own.count()} result(s) of {selected.count()} submission(s). {effect}"
            return ask_for_more(self, request, form, title=title, intro=intro, button=title)
        made = (
            Ruling(action=action, result=each, author_id=request.user.pk, **form.cleaned_data) for each in own
        )
        self.message_user(request, f"Rulings made: {rulings.append_all(made)}.")
        return None
