"""The admin pages for sub-rounds, attempts, fair-play flags and playbooks."""

from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.html import format_html
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget

from competitions.admin.form_page import ReasonForm, confirm_rulings
from competitions.admin.scope import ReadOnlyAdmin, ScopedAdmin, for_organizer
from competitions.admin.stale_form_guard import StampedForm
from competitions.judging import rulings
from competitions.judging.ruling_reports import RulingReport
from competitions.models import Phase, Ruling, Team
from competitions.refusal import Refusal
from formats.season.models import Attempt, FairPlayFlag, Playbook, SubRound
from formats.season.services import fair_play_flags, playbooks
from formats.season.services.fair_play_flags import Sanction
from scoring.ledger import Action


@admin.register(SubRound)
class SubRoundAdmin(ReadOnlyAdmin):
    sidebar_icon = "calendar_month"
    tab = "sub-rounds"
    ordering = ("opens_at",)
    list_display = ("key", "competition", "opens_at", "played", "trouble")
    list_filter = ("is_void",)
    list_select_related = ("window__phase__competition",)
    search_fields = ("key",)

    def played(self, sub_round: SubRound) -> int:
        return sub_round.attempts.count()

    def trouble(self, sub_round: SubRound) -> str:
        return "Void" if sub_round.is_void else sub_round.flaw

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        sub_round = self.get_or_404(request, object_id)
        form, action = ReasonForm(request.POST or None), Action.RESTORE if sub_round.is_void else Action.VOID
        if form.is_valid() and ("restore" in request.POST) == sub_round.is_void:
            ruling = Ruling(action=action, target=sub_round, author_id=request.user.pk, **form.cleaned_data)
            report = RulingReport(sub_round.window.phase.competition)
            try:
                rulings.append(ruling)
            except Refusal as refusal:
                form.add_error("reason", str(refusal))
            else:
                self.message_user(request, report.text([ruling]))
                return redirect(request.path)
        title = f"{self.competition(sub_round)}: {sub_round}"
        context = dict(self.admin_site.each_context(request), title=title, sub_round=sub_round, form=form)
        with timezone.override(sub_round.window.phase.competition.time_zone):
            return TemplateResponse(request, "season/admin/sub_round.html", context).render()


@admin.register(Attempt)
class AttemptAdmin(ReadOnlyAdmin):
    sidebar_icon = "smart_toy"
    tab = "attempts"
    actions = ("void", "restore")
    list_display = ("__str__", "round_id", "joined_at", "spent", "ending")
    list_select_related = ("team", "problem", "sub_round")
    search_fields = ("team__name", "sub_round__key")
    number_fields = ("id",)
    exclude = ("token", "seed", "salt")

    @admin.action(description="Void")
    def void(self, request: HttpRequest, selected: QuerySet[Attempt]) -> HttpResponse | None:
        intro = "They stop counting until you restore them. Their bots get no other attempt."
        return confirm_rulings(self, request, Action.VOID, intro, "target", selected)

    @admin.action(description="Restore")
    def restore(self, request: HttpRequest, selected: QuerySet[Attempt]) -> HttpResponse | None:
        return confirm_rulings(self, request, Action.RESTORE, "They count again.", "target", selected)


class SanctionForm(forms.Form):
    team = forms.ModelChoiceField(
        Team.objects.none(), required=False, empty_label="Choose one", widget=UnfoldAdminSelectWidget
    )
    decision = forms.ChoiceField(choices=[(each, each) for each in ("close", *Sanction)])
    reason = forms.CharField(required=False, max_length=500, widget=UnfoldAdminTextInputWidget)

    def __init__(self, flag: FairPlayFlag, data: Any) -> None:
        super().__init__(data)
        concerned = Team.objects.filter(pk__in=[flag.attempt.team_id, flag.other_id])
        self.fields["team"].queryset = concerned  # type: ignore[attr-defined]

    def clean(self) -> None:
        data = self.cleaned_data
        if data.get("decision") != "close" and not (data.get("team") and data.get("reason")):
            raise ValidationError("A sanction needs a reason, and a bot that it is for.")


@admin.register(FairPlayFlag)
class FairPlayFlagAdmin(ReadOnlyAdmin):
    sidebar_icon = "flag"
    list_display = ("kind", "attempt", "other", "raised_at", "is_open")
    list_filter = ("is_open", "kind")
    ordering = ("-is_open", "-id")
    list_select_related = ("attempt__team", "other")

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        flag = self.get_or_404(request, object_id)
        form = SanctionForm(flag, request.POST or None)
        if form.is_valid():
            try:
                return self._decide(request, flag, **form.cleaned_data)
            except ValidationError as error:
                form.add_error(None, error.messages)
        context = dict(self.admin_site.each_context(request), title=str(flag), flag=flag, form=form)
        return TemplateResponse(request, "season/admin/fair_play_flag.html", context)

    def _decide(
        self, request: HttpRequest, flag: FairPlayFlag, team: Team, decision: str, reason: str
    ) -> HttpResponse:
        if decision == "close":
            fair_play_flags.close(flag)
            self.note(request, flag, f"Closed the flag {flag}. {reason}")
            return redirect("admin:podium_season_fairplayflag_changelist")
        assert request.user.pk
        report = RulingReport(team.competition)
        ruling = fair_play_flags.impose(flag, team, Sanction(decision), reason, request.user.pk)
        self.message_user(request, report.text([ruling]))
        return redirect(request.path)  # the other bot may need a sanction too


class DraftForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Playbook
        fields = ("phase",)

    def clean_phase(self) -> Phase:
        phase: Phase = self.cleaned_data["phase"]
        try:
            self.playbook = playbooks.new_draft(phase)
        except Refusal as refusal:
            raise ValidationError(str(refusal)) from None
        return phase


@admin.register(Playbook)
class PlaybookAdmin(ScopedAdmin):
    sidebar_icon = "menu_book"
    form = StampedForm
    list_display = ("__str__", "team", "due_at", "progress")
    add_fieldsets = ((None, {"fields": ("phase",), "description": "Drafted from the winner's replays."}),)
    fields = ("team", "due_at", "progress", "draft", "interview", "excerpts", "stamp")
    readonly_fields = ("team", "due_at", "progress", "excerpts")

    @admin.display()
    def progress(self, playbook: Playbook) -> str:
        if playbook.team.is_disqualified(playbook.phase):
            return "Its bot is disqualified, so it is not shown. Delete it to draft one for the new winner."
        steps = {
            "consent": playbook.has_consent,
            "review": playbook.is_reviewed,
            "publishing": playbook.is_published,
        }
        missing = ", ".join(step for step, is_done in steps.items() if not is_done)
        return format_html(
            '{} <a class="text-primary-600" href="{}">Read it, and take the next step.</a>',
            f"Waiting for: {missing}." if missing else "Published. An edit withdraws it.",
            playbook.get_absolute_url(),
        )

    def get_form(self, request: HttpRequest, obj: Playbook | None = None, **kwargs: Any) -> Any:
        return super().get_form(request, obj, **kwargs, **({} if obj else {"form": DraftForm}))

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        seasons = for_organizer(Phase.objects.filter(windows__isnull=False).distinct(), request)
        field = super().formfield_for_foreignkey(db_field, request, **kwargs, queryset=seasons)
        field.label_from_instance = lambda phase: f"{phase.competition}: {phase}"
        return field

    def save_form(self, request: HttpRequest, form: Any, change: bool) -> Any:
        edited = super().save_form(request, form, change)
        return edited if change else form.playbook

    def response_add(self, request: HttpRequest, obj: Playbook, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("admin:podium_season_playbook_change", obj.pk)
