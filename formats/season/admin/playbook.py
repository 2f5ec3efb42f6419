"""Drafting, reviewing and publishing a champion's playbook."""

from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html

from competitions.admin.scope import ScopedAdmin, for_organizer
from competitions.admin.stamped_form import StampedForm
from competitions.models import Phase
from competitions.refusal import Refusal
from formats.season.models import Playbook
from formats.season.services import playbooks


class DraftForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Playbook
        fields = ("phase",)

    def clean_phase(self) -> Phase:
        phase: Phase = self.cleaned_data["phase"]
        try:
            self.drafted = playbooks.drafted(phase)
        except Refusal as refusal:
            raise ValidationError(str(refusal)) from None
        return phase


@admin.register(Playbook)
class PlaybookAdmin(ScopedAdmin):
    sidebar_icon = "menu_book"
    form = StampedForm
    list_display = ("__str__", "team", "due_at", "progress")
    add_fieldsets = (
        (None, {"fields": ("phase",), "description": "A draft is made from the winner's replays."}),
    )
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

    def get_form(self, request: HttpRequest, obj: Playbook | None = None, **options: Any) -> Any:
        return super().get_form(request, obj, **options, **({} if obj else {"form": DraftForm}))

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        seasons = for_organizer(Phase.objects.filter(windows__isnull=False).distinct(), request)
        field = super().formfield_for_foreignkey(db_field, request, **options, queryset=seasons)
        field.label_from_instance = lambda phase: f"{phase.competition}: {phase}"
        return field

    def save_form(self, request: HttpRequest, form: Any, change: bool) -> Any:
        edited = super().save_form(request, form, change)
        return edited if change else form.drafted

    def response_add(
        self, request: HttpRequest, obj: Playbook, post_url_continue: None = None
    ) -> HttpResponse:
        return redirect("admin:podium_season_playbook_change", obj.pk)
