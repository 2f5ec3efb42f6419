"""The page that starts a rejudge, and the page of a batch of runs."""

import re
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from unfold import widgets
from unfold.widgets import UnfoldAdminSelectWidget as Select

from competitions.admin.competition_page import AdminVisit, competition_page
from competitions.admin.form_page import ReasonForm
from competitions.admin.team_field import TeamField
from competitions.judging import fresh_seeds, rejudge_previews, rejudging, runs
from competitions.judging.ruling_reports import RulingReport
from competitions.models import BackgroundJob, Batch, Competition, Run, Seat, Submission
from competitions.refusal import Refusal
from competitions.wording import counted
from scoring.values import Status

MAX_NUMBERS = 10_000
MAX_LINES = 200
RETRYABLE = (Run.State.BROKEN, Run.State.CANCELLED)


class NumbersField(forms.CharField):
    widget = widgets.UnfoldAdminTextInputWidget

    def to_python(self, value: Any) -> Any:
        numbers: list[int] = []
        for part in filter(None, re.split(r"[,;\s]+", re.sub(r"\s*[-\u2013]\s*", "-", value or ""))):
            if not (span := re.fullmatch(r"#?([0-9]{1,9})(?:-([0-9]{1,9}))?", part)):
                raise ValidationError(f"{part!r} is neither a number nor a range such as 7-12.")
            first, last = sorted([int(span[1]), int(span[2] or span[1])])
            if len(numbers) + last - first >= MAX_NUMBERS:
                raise ValidationError(f"Name at most {MAX_NUMBERS:,}, or leave it empty for all.")
            numbers += range(first, last + 1)
        return numbers


class SelectionForm(ReasonForm):
    """Each field that is filled in narrows the selection."""

    phase: Any = forms.ModelChoiceField(None, empty_label=None, widget=Select)
    problem: Any = forms.ModelChoiceField(None, required=False, empty_label="All", widget=Select)

    submissions = NumbersField(required=False, help_text="Such as 3, 7-12. Empty means all.")
    # Named "matches", it would hide the form's own `matches` method from scripts.
    match_numbers = NumbersField(
        label="Matches", required=False, help_text="Such as 3, 7-12. Empty means all."
    )
    outcome = forms.ChoiceField(
        choices=[("", "Any"), ("succeeded", "Succeeded"), ("failed", "Rejected, failed or timed out")],
        required=False,
        widget=Select,
    )
    outdated = forms.BooleanField(
        label="Only what was played with other settings, or by another version of the challenge",
        required=False,
        widget=widgets.UnfoldBooleanWidget,
    )
    field_order = [
        "phase",
        "problem",
        "team",
        "submissions",
        "match_numbers",
        "outcome",
        "outdated",
        "reason",
    ]

    def __init__(self, competition: Competition, data: Any, initial: dict[str, Any]) -> None:
        super().__init__(data, initial={"phase": competition.current_phase(timezone.now()), **initial})
        self.competition = competition
        fields: dict[str, Any] = self.fields
        fields["phase"].queryset = competition.phases.all()
        fields["problem"].queryset = competition.problems.all()
        fields["team"] = TeamField(competition, empty="All")
        self.order_fields(self.field_order)
        unused = {
            "problem": len(competition.plugins.challenges) == 1,
            "match_numbers": competition.plugins.measures.seats == 1,
        }
        self.fields = {name: field for name, field in self.fields.items() if not unused.get(name)}

    def selection(self) -> QuerySet[Run]:
        data = self.cleaned_data
        candidates = (rejudging.outdated if data["outdated"] else rejudging.judged)(self.competition)
        seated = Seat.objects.filter(submission__competition=self.competition)
        statuses = [Status.SUCCEEDED] if data["outcome"] == "succeeded" else Submission.FAILURES
        conditions = {
            "problem": Q(problem=data.get("problem")),
            "team": Q(pk__in=seated.filter(submission__team=data["team"]).values("run")),
            "submissions": Q(pk__in=seated.filter(submission__number__in=data["submissions"]).values("run")),
            "match_numbers": Q(match__in=data.get("match_numbers")),
            "outcome": Q(status__in=statuses),
        }
        return candidates.filter(*(condition for name, condition in conditions.items() if data.get(name)))


@competition_page("rejudge/", "rejudge")
def rejudge(visit: AdminVisit) -> HttpResponse:
    form = SelectionForm(visit.competition, visit.request.POST or None, visit.request.GET.dict())
    if form.is_valid():
        try:
            batch = rejudging.start(form.cleaned_data["phase"], form.selection(), form.cleaned_data["reason"])
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            return visit.done(
                f"Started {batch}, of {counted(batch.runs.count(), 'run')}. Reason: {batch.reason}", batch
            )
    earlier = Batch.objects.filter(phase__competition=visit.competition, kind=Batch.Kind.REJUDGE)
    batches = earlier.annotate(size=Count("runs")).order_by("-id")
    return visit.render("rejudge", "Rejudge", form=form, batches=batches)


@competition_page("batches/<int:id>/", "batch")
def batch_page(visit: AdminVisit, id: int) -> HttpResponse:
    batches = Batch.objects.exclude(kind=Batch.Kind.REFERENCES)
    batch = get_object_or_404(batches, phase__competition=visit.competition, pk=id)
    batch.phase.competition, is_rejudge = visit.competition, batch.kind == Batch.Kind.REJUDGE
    if visit.action:
        return _act(visit, batch, is_rejudge)
    counts = dict(batch.runs.order_by().values_list("state").annotate(Count("pk")))
    unfinished = sum(counts.get(state, 0) for state in Run.UNFINISHED)
    is_open = batch.state == Batch.State.OPEN
    can_preview = is_rejudge and is_open and not unfinished
    preview = batch.changes or (rejudge_previews.preview(batch) if can_preview else None)
    job, changes = (preview, None) if isinstance(preview, BackgroundJob) else (None, preview)
    return visit.render(
        "batch",
        f"{batch}, in {batch.phase}",
        tab="rejudge" if is_rejudge else "afterwards",
        batch=batch,
        total=sum(counts.values()),
        done=counts.get(Run.State.DONE, 0),
        left=unfinished,
        stuck=list(batch.runs.filter(state__in=RETRYABLE)[:5]) if is_open else [],
        job=job,
        changes=changes,
        lines=changes and changes["results"][:MAX_LINES],
        fresh=None if is_rejudge else fresh_seeds.comparisons(batch),
    )


def _act(visit: AdminVisit, batch: Batch, is_rejudge: bool) -> HttpResponse:
    match visit.action:
        case "retry":
            count = sum(map(runs.retry, batch.runs.filter(state__in=RETRYABLE)))
            return visit.done(f"Queued {counted(count, 'run')} of {batch} again.")
        case "preview":
            visit.competition.jobs.filter(state=BackgroundJob.State.FAILED).delete()
        case "discard":
            rejudging.discard(batch)
            return visit.done(f"Discarded {batch}.")
        case "apply" if is_rejudge:
            effect = "Each new result replaces the old result on the board, and teams see their new scores."
            if "confirmed" not in visit.request.POST:
                consequences = rejudge_previews.consequences(batch)
                visit.confirm(f"Apply {batch}?", effect, *consequences, button="Apply")
            report = RulingReport(visit.competition)
            rejudge_previews.apply(batch, visit.user_id)
            messages.success(visit.request, " ".join([f"Applied {batch}.", *report.board_changes()]))
        case "publish" | "unpublish" if not is_rejudge:
            is_public = visit.action == "publish"
            fresh_seeds.publish(batch, is_public=is_public)
            if is_public:
                effect = "Everybody sees each team's score on the fresh seeds. The standings do not change."
                visit.confirm(f"Publish {batch}?", effect, button="Publish")
            return visit.done(f"{batch} is {'now' if is_public else 'no longer'} on the board's page.")
    return redirect(batch)
