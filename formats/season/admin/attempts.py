"""Sub-rounds, which can be voided and restored, and attempts."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils import timezone

from competitions.admin.form_page import ReasonForm
from competitions.admin.scope import ReadOnlyAdmin
from competitions.judging import rulings
from competitions.models import Ruling
from competitions.refusal import Refusal
from formats.season.models import Attempt, SubRound
from scoring.ledger import Action


@admin.register(SubRound)
class SubRoundAdmin(ReadOnlyAdmin):
    sidebar_icon = "calendar_month"
    ordering = ("opens_at",)
    list_display = ("key", "competition", "opens_at", "played", "trouble")
    list_filter = ("is_void",)
    list_select_related = ("window__phase__competition",)
    search_fields = ("key",)

    def played(self, sub_round: SubRound) -> int:
        return sub_round.attempts.count()

    def trouble(self, sub_round: SubRound) -> str:
        return "Void" if sub_round.is_void else sub_round.flaw

    def change_view(self, request: HttpRequest, object_id: str, *more: Any, **options: Any) -> HttpResponse:
        sub_round = self.get_or_404(request, object_id)
        form, action = ReasonForm(request.POST or None), Action.RESTORE if sub_round.is_void else Action.VOID
        if form.is_valid() and ("restore" in request.POST) == sub_round.is_void:
            try:
                rulings.append(
                    Ruling(action=action, target=sub_round, author_id=request.user.pk, **form.cleaned_data)
                )
            except Refusal as refusal:
                form.add_error("reason", str(refusal))
            else:
                return redirect(request.path)
        context = {
            **self.admin_site.each_context(request),
            "title": f"{self.competition(sub_round)}: {sub_round}",
            "sub_round": sub_round,
            "form": form,
        }
        with timezone.override(sub_round.window.phase.competition.time_zone):
            return TemplateResponse(request, "season/admin/sub_round.html", context).render()


@admin.register(Attempt)
class AttemptAdmin(ReadOnlyAdmin):
    sidebar_icon = "smart_toy"
    list_display = ("__str__", "round_id", "joined_at", "spent", "ending")
    list_select_related = ("team", "problem", "sub_round")
    search_fields = ("team__name", "=id", "sub_round__key")
    exclude = ("token", "seed", "salt")
