"""The Settings page of a competition."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db import models
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from unfold.admin import StackedInline

from competitions import extensions
from competitions.admin import forms
from competitions.admin.creating import NewCompetitionForm
from competitions.admin.fields import LocalDateTimeField
from competitions.admin.form_page import form_page
from competitions.admin.scope import ForOrganizers, ScopedAdmin, add_url, links, list_url
from competitions.admin_site import MAY_CREATE
from competitions.models import Competition, Ledger, Maintainer, Organizer, Page, Phase, Problem, Submission
from competitions.setup import definitions
from scoring.plugin import SettingsError

SAVE_ERROR_KEY, ORIGINAL_KEY = "podium.save_error", "podium.original"  # in request.META


class ProblemInline(ForOrganizers, StackedInline):
    model = Problem
    form = forms.ProblemForm
    formset = forms.ProblemFormSet
    extra = 0
    tab = True


class PhaseInline(ForOrganizers, StackedInline):
    model = Phase
    form = forms.PhaseForm
    formset = forms.PhaseFormSet
    formfield_overrides = {models.DateTimeField: {"form_class": LocalDateTimeField}}
    fields = (
        *("title", "slug", "starts_at", "ends_at", "board_frozen_at", "is_blind", "cooldown_seconds"),
        *("failure_limit", "failure_window_seconds", "in_flight_limit", "daily_limit"),
        *("source_audience", "seeds"),
    )
    extra = 0
    tab = True


class PageInline(ForOrganizers, StackedInline):
    model = Page
    form = forms.PageForm
    fields = ("title", "slug", "text")
    extra = 0
    tab = True


@admin.register(Competition)
class CompetitionAdmin(ScopedAdmin):
    form = forms.CompetitionForm
    inlines = (PhaseInline, ProblemInline, PageInline)
    tab = "settings"
    readonly_fields = ("people",)
    fieldsets = (
        (None, {"fields": ("title", "slug", "description", "time_zone", "rules", "stamp")}),
        ("Who takes part", {"fields": ("registration", "team_size", "is_private", "people")}),
        ("What is handed in", {"fields": ("kind", "kind_settings", "review")}),
        ("What results add up to", {"fields": ("scoring", "scoring_settings")}),
        ("When runs happen", {"fields": ("schedule", "schedule_settings")}),
        ("Policies", {"fields": ("locks_policies", "announcement")}),
    )

    @admin.display(description="Rights")
    def people(self, competition: Competition) -> str:
        urls = {
            f"Organizers: {competition.organizers.count()}": list_url(Organizer, competition),
            "List an organizer": add_url(Organizer, competition=competition.pk),
            f"Maintainers: {competition.maintainers.count()}": list_url(Maintainer, competition),
            "List a maintainer": add_url(Maintainer, competition=competition.pk),
        }
        return links(urls)

    def get_fieldsets(self, request: HttpRequest, obj: Competition | None = None) -> Any:
        if obj is None or obj.stoppage:  # the page must still open, so that a broken plugin can be replaced
            return super().get_fieldsets(request, obj)
        added = [part for each in extensions.of(obj) for part in each.settings_sections(obj)]
        return [*super().get_fieldsets(request, obj), *added]

    def get_form(self, request: HttpRequest, obj: Competition | None = None, **options: Any) -> Any:
        form = super().get_form(request, obj, **options)
        form.save_error = request.META.get(SAVE_ERROR_KEY)
        return form

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Delete every related object with the competition, unless the database protects the object."""
        if count := Submission.objects.filter(competition__in=objs).count():  # Django would list them all
            return [], {}, set(), [f"Submissions: {count:,}, with their runs and results"]
        deleted, counts, _, protected = super().get_deleted_objects(objs, request)
        return deleted, counts, set(), protected

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm(MAY_CREATE)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect("admin:index")

    def add_view(self, request: HttpRequest, *args: Any, **options: Any) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied("Only the server's admin can let you make competitions.")
        if competition := (form := NewCompetitionForm(request)).create():
            return redirect("admin:competition-checklist", competition.slug)
        intro = "It begins as a draft that only its organizers can see. You can change every setting later."
        return form_page(self, request, form, title="New competition", intro=intro, button="Create")

    def changeform_view(self, request: HttpRequest, *args: Any, **options: Any) -> Any:
        try:
            return super().changeform_view(request, *args, **options)
        except SettingsError as error:  # raised only after all forms are saved, which is now rolled back
            request.META[SAVE_ERROR_KEY] = str(error)
            return super().changeform_view(request, *args, **options)

    def save_model(self, request: HttpRequest, obj: Competition, form: Any, change: bool) -> None:
        Ledger.lock(obj.pk)
        request.META[ORIGINAL_KEY] = definitions.define(Competition.objects.get(pk=obj.pk), with_seeds=True)
        super().save_model(request, obj, form, change)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        if form.has_changed() or any(formset.has_changed() for formset in formsets):
            definitions.complete(form.instance, form.cleaned_data["announcement"])
        for caution in definitions.cautions(form.instance):
            self.message_user(request, caution, messages.WARNING)

    def construct_change_message(self, request: HttpRequest, form: Any, formsets: Any, *args: Any) -> str:
        definition = definitions.define(form.instance, with_seeds=True)
        return "; ".join(definition.changes_since(request.META[ORIGINAL_KEY]))

    def response_post_save_change(self, request: HttpRequest, obj: Any) -> HttpResponse:
        return redirect(request.path)
