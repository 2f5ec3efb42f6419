"""A record's page, on which a maintainer also reviews it, and its entrant can withdraw it."""

from http import HTTPStatus

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from competitions import disclosure
from competitions.judging.rulings import claim_status
from competitions.models import Submission
from competitions.refusal import Refusal
from formats.lab import visibility
from formats.lab.pages import exhibits
from formats.lab.pages.gallery import ClaimsVisit
from formats.lab.services import verification
from formats.lab.services.verification import review, withdraw
from formats.lab.visibility import ShownClaim
from podium.web.visit import Visit
from scoring.ledger import CLAIM_ACTIONS, Action

MAX_TO_COMPARE = 12


class DecisionForm(forms.Form):
    action = forms.TypedChoiceField(
        choices=[(each.value, each.value) for each in CLAIM_ACTIONS], coerce=Action
    )
    digest = forms.CharField(max_length=64)
    note = forms.CharField(max_length=500, required=False)


def page(
    visit: Visit, submission: Submission, status: int = HTTPStatus.OK, refusal: str = ""
) -> HttpResponse:
    [shown] = disclosure.show(visit.viewer, [submission])
    [record] = visibility.show_claims(visit.viewer, visit.competition, [submission])
    others = visibility.gallery(disclosure.submissions(visit.viewer, visit.competition)).exclude(
        pk=submission.pk
    )
    others = others.filter(claim__brief__name=record.brief.id)[:MAX_TO_COMPARE]
    reviews = visit.viewer.is_maintainer
    return visit.render(
        "lab/claim",
        status,
        **exhibits.of_record(record),
        submission=shown,
        is_unfinished=shown.status in Submission.UNFINISHED,
        others=[(each, sorted([record.number, each.number])) for each in others],
        forerunners=reviews and _forerunners(visit, record),
        bar=reviews and _bar(visit, submission),
        obstacles=reviews and list(verification.obstacles(submission.claim)),
        refusal=refusal,
        note=visit.request.POST.get("note", ""),
    )


@require_POST
def decide(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    visit, form = ClaimsVisit(request, slug), DecisionForm(request.POST)
    submission = get_object_or_404(visit.visible, number=number)
    try:
        if not form.is_valid():
            raise Refusal(
                "invalid", " ".join(f"{name}: {errors[0]!s}" for name, errors in form.errors.items())
            )
        _carry_out(visit, submission, **form.cleaned_data)
    except Refusal as refusal:
        is_barred = refusal.code in ("not_maintainer", "is_entrant", "not_entrant")
        return page(
            visit, submission, HTTPStatus.FORBIDDEN if is_barred else HTTPStatus.CONFLICT, str(refusal)
        )
    return redirect(submission)


def _carry_out(visit: Visit, submission: Submission, action: Action, digest: str, note: str) -> None:
    if action is Action.WITHDRAW:
        withdraw(submission, visit.viewer.team, note)
        return
    if refusal := _bar(visit, submission):
        raise refusal
    shows_too = "show" in visit.request.POST and action is Action.ATTEST
    actions = [action, Action.SHOW] if shows_too and not verification.is_displayed(submission) else [action]
    assert visit.request.user.pk
    review(submission, actions, user_id=visit.request.user.pk, digest=digest, note=note)


def _forerunners(visit: Visit, record: ShownClaim) -> list[tuple[Submission, str]]:
    visible = disclosure.submissions(visit.viewer, visit.competition)
    return [(each, claim_status(each)) for each in visibility.forerunners(visible, record, visit.competition)]


def _bar(visit: Visit, submission: Submission) -> Refusal | None:
    refusal = verification.bar_to_ruling(submission, visit.request.user.pk)
    if not refusal and visit.viewer.team == submission.team:
        return Refusal("is_entrant", "You are signed in as this record's entrant, so you cannot rule on it.")
    return refusal
