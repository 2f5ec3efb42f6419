"""The Settings page of a competition."""

from collections.abc import Iterator
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db import models
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import capfirst
from unfold.admin import StackedInline
from unfold.widgets import UnfoldAdminTextareaWidget

from competitions import extensions
from competitions.admin import forms
from competitions.admin.creating import NewCompetitionForm
from competitions.admin.fields import LocalDateTimeField
from competitions.admin.form_page import form_page
from competitions.admin.scope import ForOrganizers, ScopedAdmin, add_url, links, list_url
from competitions.admin.settings_form import SettingsField
from competitions.admin_site import MAY_CREATE
from competitions.models import (
    Competition,
    Division,
    Image,
    Ledger,
    Maintainer,
    Organizer,
    Page,
    Phase,
    Problem,
    Question,
    Submission,
)
from competitions.setup import changes, definitions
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
    extra = 0
    tab = True

    def get_fieldsets(self, request: HttpRequest, obj: Competition | None = None) -> Any:
        has_matches = obj and not obj.stoppage and obj.plugins.measures.seats > 1
        times = ("title", "slug", "starts_at", "ends_at", "board_frozen_at", "is_blind")
        limits = (
            *("cooldown_seconds", "failure_limit", "failure_window_seconds", "in_flight_limit"),
            *("daily_limit", "total_limit", *["practice_limit"] * bool(has_matches)),
        )
        own = ("schedule", "schedule_settings", "scoring", "scoring_settings", "problem_settings")
        return [
            (None, {"fields": (*times, *limits, "source_audience", "seeds")}),
            ("Teams and rules of this phase alone", {"fields": ("admits", "ranked_by", *own)}),
        ]


class PageInline(ForOrganizers, StackedInline):
    model = Page
    form = forms.PageForm
    fields = ("title", "slug", "text")
    extra = 0
    tab = True


class QuestionInline(ForOrganizers, StackedInline):
    model = Question
    fields = ("text", "choices", "is_required")
    formfield_overrides = {models.TextField: {"widget": UnfoldAdminTextareaWidget({"rows": 3})}}
    extra = 0
    tab = True


class DivisionInline(ForOrganizers, StackedInline):
    model = Division
    form = forms.DivisionForm
    fields = ("title", "slug")
    extra = 0
    tab = True


class ImageInline(ForOrganizers, StackedInline):
    model = Image
    form = forms.ImageForm
    formset = forms.ImageFormSet
    formfield_overrides = {models.URLField: {"assume_scheme": "https"}}
    fields = ("file", "name", "use", "sponsor", "link", "preview", "received")
    readonly_fields = ("preview",)
    extra = 0
    tab = True

    @admin.display(description="In Markdown")
    def preview(self, image: Image) -> str:
        html = '<code>![Its description]({})</code><img src="{}" alt="" style="max-height: 8rem">'
        return (
            format_html(html, image.name, image.get_absolute_url()) if image.pk else "Shown after you save."
        )


@admin.register(Competition)
class CompetitionAdmin(ScopedAdmin):
    form = forms.CompetitionForm
    inlines = (PhaseInline, ProblemInline, PageInline, ImageInline, QuestionInline, DivisionInline)
    change_form_before_template = "podium/admin/_errors.html"
    tab = "settings"
    readonly_fields = ("people", "resources", "embedding")
    fieldsets = (
        (None, {"fields": ("title", "slug", "description", "time_zone", "rules", "stamp")}),
        ("Who takes part", {"fields": ("registration", "team_size", "is_private", "people")}),
        ("Terms", {"fields": ("terms", "are_terms_minor")}),
        ("Appearance", {"fields": ("accent", "embedding")}),
        ("What is handed in", {"fields": ("kind", "kind_settings", "review", "resources")}),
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

    @admin.display(description="On other sites")
    def embedding(self, competition: Competition) -> str:
        url = reverse("podium:embedding", args=[competition.slug])
        return links({"Embed the board in another site": url})

    @admin.display(description="Runtimes and datasets")
    def resources(self, competition: Competition) -> str:
        url = reverse("admin:competition-resources", args=[competition.slug])
        return links({"Give a problem libraries, an image or data": url})

    def get_fieldsets(self, request: HttpRequest, obj: Competition | None = None) -> Any:
        if obj is None or obj.stoppage:  # the page must still open, so that a broken plugin can be replaced
            return super().get_fieldsets(request, obj)
        added = [part for each in extensions.of(obj) for part in each.settings_sections(obj)]
        return [*super().get_fieldsets(request, obj), *added]

    def get_form(self, request: HttpRequest, obj: Competition | None = None, **options: Any) -> Any:
        form = super().get_form(request, obj, **options)
        form.save_error = request.META.get(SAVE_ERROR_KEY)
        return form

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], **options: Any) -> Any:
        context["errors_by_tab"] = list(
            _errors_by_tab(context["adminform"].form, context["inline_admin_formsets"])
        )
        return super().render_change_form(request, context, **options)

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
            for note in form.notes:
                self.message_user(request, note, messages.WARNING)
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
            announcement, is_minor = form.cleaned_data["announcement"], form.cleaned_data["are_terms_minor"]
            definitions.complete(form.instance, announcement, are_terms_minor=is_minor)
        for caution in definitions.cautions(form.instance):
            self.message_user(request, caution, messages.WARNING)

    def construct_change_message(self, request: HttpRequest, form: Any, formsets: Any, *args: Any) -> str:
        definition = definitions.define(form.instance, with_seeds=True)
        made = list(changes.between(request.META[ORIGINAL_KEY], definition))
        for formset in (each for each in formsets if each.model is Image):
            made += (
                f"Saved the image {each.instance}"
                for each in formset.forms
                if each.has_changed() and each not in formset.deleted_forms
            )
            made += (f"Removed the image {each}" for each in formset.deleted_objects)
        return "; ".join(made)

    def response_post_save_change(self, request: HttpRequest, obj: Any) -> HttpResponse:
        return redirect(request.path)


def _errors_by_tab(form: Any, inlines: list[Any]) -> Iterator[tuple[str, str, str]]:
    """Yield each error with its tab's id and title, because the page shows only one tab at a time."""
    yield from (("general", "General", error) for error in _field_errors(form))
    for inline in inlines:
        formset = inline.formset
        kept = (each for each in formset.forms if each.is_bound and not each["DELETE"].data)
        errors = [error for each in kept for error in (*each.non_field_errors(), *_field_errors(each))]
        tab = formset.prefix, capfirst(inline.opts.verbose_name_plural)
        # The problems' formset checks all plugins together, and three of the four are under General.
        whole = ("general", "General or Problems") if formset.model is Problem else tab
        yield from ((*whole, error) for error in formset.non_form_errors())
        yield from ((*tab, error) for error in errors)


def _field_errors(form: Any) -> Iterator[str]:
    for field in form:
        if field.errors and isinstance(field.field, SettingsField):
            yield from _field_errors(field.field.widget.form)
        else:
            yield from (f"{field.label}: {error}" for error in field.errors)
