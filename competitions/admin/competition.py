"""Making a competition from a preset, and changing it."""

from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from unfold.admin import ModelAdmin, StackedInline

from competitions.admin import forms
from competitions.models import Competition, Phase, Problem
from competitions.services import definitions


class ProblemInline(StackedInline):
    model = Problem
    form = forms.ProblemForm
    formset = forms.ProblemFormSet
    extra = 0


class PhaseInline(StackedInline):
    model = Phase
    form = forms.PhaseForm
    formset = forms.PhaseFormSet
    extra = 0


@admin.register(Competition)
class CompetitionAdmin(ModelAdmin):
    form = forms.CompetitionForm
    list_display = ("title", "slug", "scoring", "teams")
    search_fields = ("title", "slug")
    readonly_fields = ("teams",)
    add_fieldsets = ((None, {"fields": ("preset", "title", "slug", "time_zone")}),)
    fieldsets = (
        (None, {"fields": ("title", "slug", "description", "time_zone", "teams", "rules")}),
        ("What is handed in", {"fields": ("kind", "kind_settings", "review")}),
        ("What results add up to", {"fields": ("scoring", "scoring_settings")}),
        ("When runs happen", {"fields": ("schedule", "schedule_settings")}),
    )

    @admin.display()
    def teams(self, competition: Competition) -> str:
        return format_html(
            '<a class="text-primary-600" href="{}?competition__id__exact={id}">{} registered</a> · '
            '<a class="text-primary-600" href="{}?competition={id}">Add a team</a>',
            reverse("admin:podium_competitions_team_changelist"),
            competition.teams.count(),
            reverse("admin:podium_competitions_team_add"),
            id=competition.pk,
        )

    def get_form(self, request: HttpRequest, obj: Competition | None = None, **options: Any) -> Any:
        return super().get_form(request, obj, **options, form=self.form if obj else forms.NewCompetitionForm)

    def get_inlines(self, request: HttpRequest, obj: Competition | None) -> list[type[StackedInline]]:
        return [ProblemInline, PhaseInline] if obj else []

    def get_prepopulated_fields(self, request: HttpRequest, obj: Competition | None = None) -> dict[str, Any]:
        return {} if obj else {"slug": ("title",)}

    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, *more: Any, **options: Any
    ) -> Any:
        competition = self.get_object(request, object_id) if object_id else None
        with timezone.override(competition.time_zone if competition else "UTC"):
            response = super().changeform_view(request, object_id, *more, **options)
            return response.render() if isinstance(response, TemplateResponse) else response

    def save_form(self, request: HttpRequest, form: Any, change: bool) -> Any:
        unsaved = super().save_form(request, form, change)
        return unsaved if change else form.create()

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        if change:
            super().save_related(request, form, formsets, change)
            definitions.complete(form.instance)
            for caution in definitions.cautions(form.instance):
                self.message_user(request, caution, messages.WARNING)

    def response_add(
        self, request: HttpRequest, obj: Competition, post_url_continue: None = None
    ) -> HttpResponse:
        self.message_user(request, f"{obj} is open. Check its phase below, then add its teams.")
        return redirect("admin:podium_competitions_competition_change", obj.pk)
