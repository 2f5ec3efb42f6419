"""A claim's page, on which a maintainer also reviews it, and its entrant can withdraw it."""

from http import HTTPStatus

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods

from competitions import disclosure
from competitions.admin.fields import TextField
from competitions.judging.rulings import claim_status
from competitions.models import Submission
from competitions.refusal import Refusal
from formats.lab import visibility
from formats.lab.pages import exhibits
from formats.lab.pages.gallery import LabVisit
from formats.lab.services import reports, verification
from formats.lab.services.verification import review, withdraw
from podium.web.visit import Visit
from scoring.ledger import CLAIM_ACTIONS, Action

MAX_TO_COMPARE = 12


class DecisionForm(forms.Form):
    action = forms.TypedChoiceField(choices=[(each.value,) * 2 for each in CLAIM_ACTIONS], coerce=Action)
    digest = forms.CharField(max_length=64)
    note = TextField(max_length=500, required=False)


class ReportForm(forms.Form):
    report = TextField(max_length=1000, required=False)
    last_seen = forms.IntegerField(required=False, min_value=1, max_value=2**62)


def page(visit: Visit, submission: Submission, status: int = 200, refusal: str = "") -> HttpResponse:
    [shown] = disclosure.show(visit.viewer, [submission])
    [claim] = visibility.show_claims(visit.viewer, visit.competition, [submission])
    visible = disclosure.submissions(visit.viewer, visit.competition)
    same_brief = visibility.gallery(visible).filter(claim__brief__name=claim.brief.id)
    others = same_brief.exclude(pk=submission.pk)[:MAX_TO_COMPARE]
    is_maintainer = visit.viewer.is_maintainer
    earlier = visibility.earlier_claims(visible, claim, visit.competition) if is_maintainer else []
    return visit.render(
        "lab/claim",
        status,
        **exhibits.claim_context(claim),
        submission=shown,
        is_unfinished=shown.status in Submission.UNFINISHED,
        others=[(each, sorted([claim.number, each.number])) for each in others],
        earlier_claims=[(each, claim_status(each)) for each in earlier],
        ruling_refusal=is_maintainer and _ruling_refusal(visit, submission),
        obstacles=is_maintainer and list(verification.obstacles(submission.claim)),
        refusal=refusal,
        reports=_sees_reports(visit) and list(submission.claim.reports.filter(is_open=True)),
        note=visit.request.POST.get("note", ""),
    )


def _sees_reports(visit: Visit) -> bool:
    return visit.viewer.is_maintainer or visit.viewer.is_organizer


@require_http_methods(["GET", "HEAD", "POST"])
def report(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    """Send a visitor's report on a claim, or close the reports that a maintainer has read."""
    visit, form = LabVisit(request, slug), ReportForm(request.POST)
    submission = get_object_or_404(visit.visible, number=number)
    try:
        if not form.is_valid():
            raise Refusal("invalid", _errors(form))
        if form.cleaned_data["last_seen"] and _sees_reports(visit):
            reports.close(submission.claim, form.cleaned_data["last_seen"], request.user)
        elif request.method == "POST":
            reports.send(submission.claim, text := form.cleaned_data["report"], request.META["REMOTE_ADDR"])
            messages.success(request, f"The maintainers have your report: {text}")
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect(submission)


def _errors(form: forms.Form) -> str:
    return " ".join(f"{form[name].label}: {errors[0]!s}" for name, errors in form.errors.items())


@require_http_methods(["GET", "HEAD", "POST"])
def decide(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    if request.method != "POST":  # a refused form leaves the browser at this address
        return redirect("podium:submission", slug, number)
    visit, form = LabVisit(request, slug), DecisionForm(request.POST)
    submission = get_object_or_404(visit.visible, number=number)
    try:
        if not form.is_valid():
            raise Refusal("invalid", _errors(form))
        _apply_decision(visit, submission, **form.cleaned_data)
    except Refusal as refusal:
        is_forbidden = refusal.code in ("not_maintainer", "is_entrant", "not_entrant")
        status = HTTPStatus.FORBIDDEN if is_forbidden else HTTPStatus.CONFLICT
        return page(visit, submission, status, str(refusal))
    return redirect(submission)


def _apply_decision(visit: Visit, submission: Submission, action: Action, digest: str, note: str) -> None:
    if action is Action.WITHDRAW:
        withdraw(submission, visit.viewer.team, note)
        return
    if refusal := _ruling_refusal(visit, submission):
        raise refusal
    shows_too = "show" in visit.request.POST and action is Action.ATTEST
    actions = [action, Action.SHOW] if shows_too and not verification.is_displayed(submission) else [action]
    assert visit.request.user.pk
    review(submission, actions, user_id=visit.request.user.pk, digest=digest, note=note)


def _ruling_refusal(visit: Visit, submission: Submission) -> Refusal | None:
    refusal = verification.ruling_refusal(submission, visit.request.user.pk)
    if not refusal and visit.viewer.team == submission.team:
        return Refusal("is_entrant", "You are signed in as this claim's entrant, so you cannot rule on it.")
    return refusal
