"""The admin's pages for teams, and the actions on their list."""

import re
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import transaction
from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html, format_html_join
from unfold.admin import TabularInline
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget, UnfoldAdminIntegerFieldWidget

from competitions.admin import team_actions
from competitions.admin.competition_page import site
from competitions.admin.form_page import confirm_rulings, confirmation_page, confirmed
from competitions.admin.scope import ForOrganizers, ScopedAdmin
from competitions.admin.stale_form_guard import StampedForm
from competitions.judging import rulings
from competitions.models import Division, FormerMember, Ledger, Member, Team
from competitions.teams import sessions, token_display
from competitions.teams import tokens as teams
from competitions.wording import counted, listed
from scoring.ledger import Action


class GrantForm(forms.Form):
    count = forms.IntegerField(
        label="Extra entries for each",
        min_value=1,
        max_value=1000,
        initial=1,
        widget=UnfoldAdminIntegerFieldWidget,
    )


class MemberInline(ForOrganizers, TabularInline):
    model: type[Member | FormerMember] = Member
    fields = readonly_fields = ("user", "answered")
    extra = 0

    @admin.display(description="Answers")
    def answered(self, member: Member) -> str:
        return format_html_join("", "<p>{} <b>{}</b></p>", member.answers.items())

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class FormerMemberInline(MemberInline):
    model = FormerMember
    fields = readonly_fields = ("user",)  # type: ignore[assignment]
    verbose_name_plural = "Removed by the team: delete a row to let that account join another team"


class TeamForm(StampedForm):
    def clean(self) -> None:
        super().clean()
        if competition := self.cleaned_data.get("competition"):
            Ledger.lock(competition.pk)  # the name is checked and saved as one step


def redirect_to_cards(request: HttpRequest, tokens: list[str]) -> HttpResponse:
    return token_display.redirect_showing(request, "cards", tokens, reverse("admin:podium_team_cards"))


@admin.register(Team)
class TeamAdmin(ScopedAdmin):
    form = TeamForm
    list_display = (
        "name",
        "competition",
        "affiliation",
        "accounts",
        "in_divisions",
        "standing",
        "extra_entries",
    )
    list_filter = ("is_pending", "is_guest")
    list_before_template = "podium/admin/_team_tools.html"
    ordering = ("id",)
    readonly_fields = ("created_at", "invitation_link")
    search_fields = ("name", "affiliation", "people")
    actions = (
        "view_as",
        "approve",
        "grant",
        team_actions.set_division,
        team_actions.merge,
        "replace_tokens",
        "disqualify",
        "reinstate",
    )
    tab = "teams"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Team]:
        listed = (
            super()
            .get_queryset(request)
            .filter(is_house=False, merged_into=None)
            .select_related("competition")
        )
        return listed.prefetch_related("members__user", "rulings", "divisions", "competition__phases")

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Team], search_term: str) -> Any:
        """Limit a `TeamField`'s suggestions to its competition."""
        if re.fullmatch("[0-9]{1,9}", key := request.GET.get("competition", "")):
            queryset = queryset.filter(competition=int(key))
        return super().get_search_results(request, queryset, search_term)

    def accounts(self, team: Team) -> str:
        return ", ".join(map(str, team.members.all()))

    def standing(self, team: Team) -> str:
        if any(map(team.is_disqualified, team.competition.phases.all())):
            return "Disqualified"
        states = {"Awaits approval": team.is_pending, "Baseline": team.is_baseline, "Guest": team.is_guest}
        return next((state for state, applies in states.items() if applies), "In")

    @admin.display(description="Divisions")
    def in_divisions(self, team: Team) -> str:
        return ", ".join(map(str, team.divisions.all()))

    def invitation_link(self, team: Team) -> str:
        link = '<a class="text-primary-600" href="{0}">{0}</a> lets an account join this team.'
        return format_html(link, team.invitation_path()) if team.pk else "It is on the team's card."

    def has_change_permission(self, request: HttpRequest, obj: Team | None = None) -> bool:
        """A baseline cannot be changed. It is listed only so that a ruling can name it."""
        return super().has_change_permission(request, obj) and not (obj and obj.is_baseline)

    def get_form(self, request: HttpRequest, obj: Team | None = None, **options: Any) -> Any:
        form = super().get_form(request, obj, **options)
        if obj and "competition" in form.base_fields:
            form.base_fields["competition"].disabled = True
        if "divisions" in form.base_fields:
            form.base_fields["divisions"].queryset = Division.objects.filter(
                competition=(obj and obj.competition_id) or 0
            )
        if "extra_entries" in form.base_fields:
            form.base_fields["extra_entries"].required = False
        return form

    def get_exclude(self, request: HttpRequest, obj: Team | None = None) -> tuple[str, ...]:
        return () if obj and obj.competition.divisions.exists() else ("divisions",)

    def formfield_for_manytomany(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        return db_field.formfield(widget=UnfoldAdminCheckboxSelectMultipleWidget)

    def get_inlines(self, request: HttpRequest, obj: Team | None) -> tuple[type[MemberInline], ...]:
        if obj and obj.former_members.exists():
            return MemberInline, FormerMemberInline
        return (MemberInline,) if obj else ()

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.cards_view)
        return [path("cards/", view, name="podium_team_cards"), *super().get_urls()]

    def cards_view(self, request: HttpRequest) -> HttpResponse:
        own = set(sessions.organized_by(request.user))
        tokens = [each for each in token_display.shown_tokens(request, "cards") if each[0].competition in own]
        if not tokens:
            expired = "These cards can no longer be shown. For new ones, replace the teams' tokens."
            self.message_user(request, expired, messages.WARNING)
            return redirect("admin:podium_competitions_team_changelist")
        context = {
            "title": "Token cards",
            "tokens": tokens,
            "shown_minutes": token_display.SHOWN_MINUTES,
            "competition": tokens[0][0].competition,
            "tab": "teams",
            "address": request.build_absolute_uri("/").rstrip("/"),
            "is_local": split_domain_port(request.get_host())[0] in ("localhost", "127.0.0.1", "[::1]"),
        }
        return TemplateResponse(request, "podium/admin/tokens.html", site.each_context(request) | context)

    def save_model(self, request: HttpRequest, obj: Team, form: Any, change: bool) -> None:
        obj.extra_entries = obj.extra_entries or 0
        obj.save(update_fields=set(form.changed_data) - {"divisions"} if change else None)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        if change and {"name", "is_guest", "divisions"}.intersection(form.changed_data):
            rulings.refresh_boards(form.instance.competition_id)

    def save_formset(self, request: HttpRequest, form: Any, formset: Any, change: bool) -> None:
        super().save_formset(request, form, formset, change)
        if formset.model is Member and formset.deleted_objects:
            teams.replace_invitation(form.instance)
            message = "The invitation link is replaced. If the member had a token, replace the tokens too."
            self.message_user(request, message)

    def response_add(self, request: HttpRequest, obj: Team, post_url_continue: None = None) -> HttpResponse:
        return redirect_to_cards(request, [teams.issue_token(obj)])

    @admin.action(description="View the site as this team")
    def view_as(self, request: HttpRequest, selected: QuerySet[Team]) -> HttpResponse | None:
        if len(selected) != 1:
            self.message_user(request, "Select exactly one team.", messages.WARNING)
            return None
        sessions.view_as_team(request, team := selected[0])
        self.note(request, team, f"Viewed the site as {team}.")
        return redirect(team.competition)

    @admin.action(description="Approve")
    @transaction.atomic
    def approve(self, request: HttpRequest, selected: QuerySet[Team]) -> None:
        for team in (pending := list(selected.filter(is_pending=True))):
            self.note(request, team, f"Approved the team {team}.")
        selected.update(is_pending=False)
        self.message_user(
            request, f"Approved {listed(pending)}." if pending else "None of them awaits approval."
        )

    @admin.action(description="Grant extra entries")
    @transaction.atomic
    def grant(self, request: HttpRequest, selected: QuerySet[Team]) -> HttpResponse | None:
        if not (form := GrantForm(confirmed(request))).is_valid():
            intro = f"For {listed(selected)}. Each lets one entry past the cooldown, failure or daily limit."
            return confirmation_page(self, request, form, "Grant extra entries", intro, "Grant")
        granted = counted(form.cleaned_data["count"], "extra entry", "extra entries")
        for team in selected:
            self.note(request, team, f"Granted {granted} to {team}.")
        selected.update(extra_entries=F("extra_entries") + form.cleaned_data["count"])
        self.message_user(
            request, f"Granted {granted} to {'each of ' * (len(selected) > 1)}{listed(selected)}."
        )
        return None

    @admin.action(description="Replace the tokens, and print cards")
    @transaction.atomic
    def replace_tokens(self, request: HttpRequest, selected: QuerySet[Team]) -> HttpResponse:
        if not confirmed(request):
            intro = f"The tokens and invitation links of {listed(selected)} stop working at once."
            return confirmation_page(self, request, forms.Form(), "Replace the tokens", intro, "Replace")
        for team in selected:
            self.note(request, team, f"Replaced the tokens of {team}.")
        return redirect_to_cards(request, [teams.replace_tokens(team) for team in selected])

    @admin.action(description="Disqualify")
    def disqualify(self, request: HttpRequest, selected: QuerySet[Team]) -> HttpResponse | None:
        intro = f"For {listed(selected)}. They leave the board and cannot enter, until you reinstate them."
        return confirm_rulings(self, request, Action.DISQUALIFY, intro, "team", selected)

    @admin.action(description="Reinstate")
    def reinstate(self, request: HttpRequest, selected: QuerySet[Team]) -> HttpResponse | None:
        intro = f"For {listed(selected)}. Their results count again."
        return confirm_rulings(self, request, Action.REINSTATE, intro, "team", selected)
