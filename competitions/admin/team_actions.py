"""The actions on the admin's list of teams that regroup them: divisions and merges."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldBooleanSwitchWidget

from competitions.admin.form_page import ReasonForm, confirmation_page, confirmed
from competitions.admin.scope import ScopedAdmin
from competitions.judging import rulings
from competitions.models import Team
from competitions.refusal import Refusal
from competitions.teams import merging
from competitions.wording import listed


def _choice(among: QuerySet[Any], label: str) -> forms.Field:
    return forms.ModelChoiceField(among, label=label, empty_label=None, widget=UnfoldAdminSelectWidget)


@admin.action(description="Put into a division")
@transaction.atomic
def set_division(page: ScopedAdmin, request: HttpRequest, selected: QuerySet[Team]) -> HttpResponse | None:
    competition = selected[0].competition
    if selected.exclude(competition=competition).exists() or not competition.divisions.exists():
        advice = "Select teams of one competition. Add its divisions in Settings first."
        page.message_user(request, advice, messages.WARNING)
        return None
    form = forms.Form(confirmed(request))
    form.fields["division"] = _choice(competition.divisions.all(), "Division")
    form.fields["remove"] = forms.BooleanField(
        label="Take them out of it instead", required=False, widget=UnfoldBooleanSwitchWidget
    )
    if not form.is_valid():
        intro = f"For {listed(selected)}. A team can be in several divisions."
        return confirmation_page(page, request, form, "Put into a division", intro, "Save")
    division, is_removal = form.cleaned_data["division"], form.cleaned_data["remove"]
    (division.teams.remove if is_removal else division.teams.add)(*selected)
    rulings.refresh_boards(competition.pk)
    done = (
        f"Took {listed(selected)} out of {division}."
        if is_removal
        else f"Put {listed(selected)} into {division}."
    )
    page.note(request, division, done)
    page.message_user(request, done)
    return None


@admin.action(description="Merge two teams")
def merge(page: ScopedAdmin, request: HttpRequest, selected: QuerySet[Team]) -> HttpResponse | None:
    if len(selected) != 2:
        page.message_user(request, "Select exactly two teams.", messages.WARNING)
        return None
    form = ReasonForm(confirmed(request))
    form.fields = {"into": _choice(selected, "The team that goes on"), **form.fields}
    if form.is_valid():
        into = form.cleaned_data["into"]
        [team] = (each for each in selected if each != into)
        try:
            merging.merge(team, into, request.user.pk, form.cleaned_data["reason"])
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            page.message_user(request, f"Merged {team} into {into}.")
            return None
    lost = set(selected[0].divisions.all()) ^ set(selected[1].divisions.all())
    intro = (
        f"For {listed(selected)}. One team gets the other's members, tokens, submissions and results. "
        f"{f'It will not be in {listed(lost)}, because only one of them is. ' * bool(lost)}"
        "The other team's invitation link and public page stop working. This cannot be undone."
    )
    return confirmation_page(page, request, form, "Merge two teams", intro, "Merge")
