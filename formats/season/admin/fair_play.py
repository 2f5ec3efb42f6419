"""The fair-play queue: each signal with its evidence, and what an organizer may do about it."""

from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget

from competitions.admin.scope import ReadOnlyAdmin
from competitions.models import Team
from formats.season.models import FairPlayFlag
from formats.season.services import sanctions
from formats.season.services.sanctions import Sanction

LIST = "admin:podium_season_fairplayflag_changelist"


class SanctionForm(forms.Form):
    team = forms.ModelChoiceField(
        Team.objects.none(), required=False, empty_label="Choose one", widget=UnfoldAdminSelectWidget
    )
    decision = forms.ChoiceField(choices=[(each, each) for each in ("close", *Sanction)])
    reason = forms.CharField(required=False, max_length=500, widget=UnfoldAdminTextInputWidget)

    def __init__(self, signal: FairPlayFlag, data: Any) -> None:
        super().__init__(data)
        concerned = Team.objects.filter(pk__in=[signal.attempt.team_id, signal.other_id])
        self.fields["team"].queryset = concerned  # type: ignore[attr-defined]

    def clean(self) -> None:
        if self.cleaned_data.get("decision") != "close" and not all(
            map(self.cleaned_data.get, ("team", "reason"))
        ):
            raise ValidationError("A sanction needs a reason, and a bot that it is for.")


@admin.register(FairPlayFlag)
class FairPlayFlagAdmin(ReadOnlyAdmin):
    sidebar_icon = "flag"
    list_display = ("kind", "attempt", "other", "raised_at", "is_open")
    list_filter = ("is_open", "kind")
    ordering = ("-is_open", "-id")
    list_select_related = ("attempt__team", "other")

    def change_view(self, request: HttpRequest, object_id: str, *more: Any, **options: Any) -> HttpResponse:
        signal = self.get_or_404(request, object_id)
        form = SanctionForm(signal, request.POST or None)
        if form.is_valid():
            try:
                return self._decide(request, signal, **form.cleaned_data)
            except ValidationError as error:
                form.add_error(None, error.messages)
        context = {
            **self.admin_site.each_context(request),
            "title": str(signal),
            "signal": signal,
            "form": form,
        }
        return TemplateResponse(request, "season/admin/fair_play_flag.html", context)

    def _decide(
        self, request: HttpRequest, signal: FairPlayFlag, team: Team, decision: str, reason: str
    ) -> HttpResponse:
        if decision == "close":
            sanctions.close(signal)
            self.note(request, signal, f"Closed the signal {signal}. {reason}")
            return redirect(LIST)
        assert request.user.pk
        ruling = sanctions.impose(signal, team, Sanction(decision), reason, request.user.pk)
        self.message_user(request, f"{ruling} is in the ledger: {decision}, for {team}.")
        return redirect(request.path)  # the other bot may be due one too
