"""A competition's settings."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db import models
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html_join
from unfold.admin import StackedInline

from competitions.admin import forms
from competitions.admin.creating import NewCompetitionForm
from competitions.admin.fields import MomentField
from competitions.admin.form_page import form_page
from competitions.admin.scope import ForOrganizers, ScopedAdmin
from competitions.admin_site import MAY_CREATE
from competitions.models import Brief, Competition, Ledger, Page, Phase, Problem, Submission
from competitions.models.case import cases_in_force
from competitions.services import definitions
from scoring.plugin import SettingsError

REFUSAL, BEFORE = "podium.refusal", "podium.before"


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
    formfield_overrides = {models.DateTimeField: {"form_class": MomentField}}
    fields = (
        *("title", "slug", "starts_at", "ends_at", "board_frozen_at", "is_blind", "cooldown_seconds"),
        *(
            "failure_limit",
            "failure_window_seconds",
            "in_flight_limit",
            "daily_limit",
            "source_audience",
            "seeds",
        ),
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
    readonly_fields = ("people", "cases", "briefs")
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
        query = f"competition__id__exact={competition.pk}"
        links = (
            ("organizer_changelist", query, f"Organizers: {competition.organizers.count()}"),
            ("organizer_add", f"competition={competition.pk}", "List an organizer"),
            ("maintainer_changelist", query, f"Maintainers: {competition.maintainers.count()}"),
            ("maintainer_add", f"competition={competition.pk}", "List a maintainer"),
        )
        return _links(links)

    @admin.display()
    def cases(self, competition: Competition) -> str:
        phase, query = (
            competition.current_phase(timezone.now()),
            f"phase__competition__id__exact={competition.pk}",
        )
        links = (
            ("case_changelist", query, f"{cases_in_force(phase).count()} in force"),
            ("case_add", f"phase={phase.pk}", "Add cases"),
            ("baseline_add", f"phase={phase.pk}", "Add a baseline"),
        )
        return _links(links)

    @admin.display()
    def briefs(self, competition: Competition) -> str:
        count = Brief.objects.filter(problem__competition=competition).count()
        links = (
            ("brief_changelist", f"problem__competition__id__exact={competition.pk}", f"{count} versions"),
            ("brief_add", f"competition={competition.pk}", "Import briefs"),
        )
        return _links(links)

    def get_fieldsets(self, request: HttpRequest, obj: Competition | None = None) -> Any:
        """With the sections that its plugins call for. One that is broken must not shut the page."""
        sections = list(super().get_fieldsets(request, obj))
        with suppress(SettingsError):
            if obj and obj.format.case_challenge:
                quotas = ("open_baselines", "closed_baselines") if obj.format.agent_challenge else ()
                sections.append(("Cases and baselines", {"fields": ("cases", *quotas)}))
            if obj and obj.format.claim_challenge:
                sections.append(("Briefs", {"fields": ("briefs",)}))
        return sections

    def get_form(self, request: HttpRequest, obj: Competition | None = None, **options: Any) -> Any:
        form = super().get_form(request, obj, **options)
        form.refusal = request.META.get(REFUSAL)
        return form

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """All that the database does not protect goes with its competition."""
        if count := Submission.objects.filter(competition__in=objs).count():  # Django would list them all
            return [], {}, set(), [f"Submissions: {count:,}, with their runs and results"]
        deleted, counts, _, protected = super().get_deleted_objects(objs, request)
        return deleted, counts, set(), protected

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm(MAY_CREATE)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect("admin:index")

    def add_view(self, request: HttpRequest, *more: Any, **options: Any) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied("Only the server's admin can let you make competitions.")
        if competition := (form := NewCompetitionForm(request)).create():
            return redirect("admin:desk-checklist", competition.slug)
        intro = "It begins as a draft that only its organizers can see. You can change all of it."
        return form_page(self, request, form, title="New competition", intro=intro, button="Create")

    def changeform_view(self, request: HttpRequest, *more: Any, **options: Any) -> Any:
        try:
            return super().changeform_view(request, *more, **options)
        except SettingsError as refusal:  # it shows only once all the forms are saved, which is now undone
            request.META[REFUSAL] = str(refusal)
            return super().changeform_view(request, *more, **options)

    def save_model(self, request: HttpRequest, obj: Competition, form: Any, change: bool) -> None:
        Ledger.lock(obj.pk)
        request.META[BEFORE] = definitions.define(Competition.objects.get(pk=obj.pk), with_seeds=True)
        super().save_model(request, obj, form, change)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        if form.has_changed() or any(formset.has_changed() for formset in formsets):
            definitions.complete(form.instance, form.cleaned_data["announcement"])
        for caution in definitions.cautions(form.instance):
            self.message_user(request, caution, messages.WARNING)

    def construct_change_message(
        self, request: HttpRequest, form: Any, formsets: Any, add: bool = False
    ) -> str:
        return "; ".join(
            definitions.define(form.instance, with_seeds=True).changes_since(request.META[BEFORE])
        )

    def response_post_save_change(self, request: HttpRequest, obj: Any) -> HttpResponse:
        return redirect(request.path)


def _links(links: Iterable[tuple[str, str, str]]) -> str:
    """Each is a page of the admin, its query and its text."""
    parts = ((reverse(f"admin:podium_competitions_{page}"), query, text) for page, query, text in links)
    return format_html_join(" · ", '<a class="text-primary-600" href="{}?{}">{}</a>', parts)
