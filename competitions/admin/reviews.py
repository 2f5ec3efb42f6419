"""Admin pages for entries that await an organizer because the reviewing model gave no verdict."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from unfold.widgets import UnfoldAdminTextInputWidget

from competitions import disclosure
from competitions.admin.scope import ReadOnlyAdmin
from competitions.judging import held_reviews, runs
from competitions.models import Competition, HeldReview, Run, Submission
from competitions.refusal import Refusal
from scoring.ledger import Action


class DecisionForm(forms.Form):
    decision = forms.ChoiceField(choices=[(each, each) for each in ("approve", "reject", "retry")])
    reason = forms.CharField(required=False, max_length=500, widget=UnfoldAdminTextInputWidget)

    def clean(self) -> None:
        if self.cleaned_data.get("decision") == "reject" and self.cleaned_data.get("reason") == "":
            self.add_error("reason", "Tell the team why.")


@admin.register(HeldReview)
class HeldReviewAdmin(ReadOnlyAdmin):
    sidebar_icon = "pause_circle"
    list_display = ("submission", "competition", "team", "trouble")

    def is_used_by(self, competition: Competition) -> bool:
        return competition.plugins.replays_entries

    def get_queryset(self, request: HttpRequest) -> QuerySet[HeldReview]:
        return super().get_queryset(request).filter(state=Run.State.HELD)

    def submission(self, run: Run) -> Submission:
        assert run.submission
        return run.submission

    def team(self, run: Run) -> str:
        return self.submission(run).team.name

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **options: Any) -> HttpResponse:
        run = self.get_object(request, object_id)
        form = DecisionForm(request.POST or None)
        try:
            if run is None:
                raise Refusal("not_held", held_reviews.NOT_HELD)
            if not form.is_valid():
                return self._page(request, run, form)
            self.message_user(request, self._apply_decision(request, run, **form.cleaned_data))
        except Refusal as refusal:
            self.message_user(request, str(refusal), messages.WARNING)
        return redirect("admin:podium_competitions_heldreview_changelist")

    def _apply_decision(self, request: HttpRequest, run: Run, decision: str, reason: str) -> str:
        if decision == "retry":
            if not runs.retry(run):
                raise Refusal("not_held", held_reviews.NOT_HELD)
            self.note(request, run, message := f"{self.submission(run)} goes to the model again.")
            return message
        assert request.user.pk
        held_reviews.decide(run, Action(decision), reason, request.user.pk)
        return f"{self.submission(run)} is {'approved' if decision == 'approve' else 'rejected'}."

    def _page(self, request: HttpRequest, run: Run, form: DecisionForm) -> HttpResponse:
        submission, competition = self.submission(run), run.phase.competition
        may_read = disclosure.may_read_source(disclosure.Viewer(is_organizer=True), submission)
        context = {
            **self.admin_site.each_context(request),
            "title": f"{submission} is held",
            "run": run,
            "submission": submission,
            "source": may_read and competition.plugins.kinds[run.problem.slug].text(submission.entry()),
            "form": form,
        }
        return TemplateResponse(request, "podium/admin/held_review.html", context)
