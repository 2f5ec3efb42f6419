"""Teams, and the one moment when a token can be read."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from unfold.admin import ModelAdmin

from competitions.models import Team
from competitions.services import teams
from competitions.services.rulings import refresh_boards


@admin.register(Team)
class TeamAdmin(ModelAdmin):
    list_display = ("name", "competition")
    list_filter = ("competition",)
    search_fields = ("name",)
    actions = ("replace_tokens",)

    def get_form(self, request: HttpRequest, obj: Team | None = None, **options: Any) -> Any:
        form = super().get_form(request, obj, **options)
        if obj and "competition" in form.base_fields:
            form.base_fields["competition"].disabled = True
        return form

    def save_model(self, request: HttpRequest, obj: Team, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        refresh_boards(obj.competition_id)

    def response_add(self, request: HttpRequest, obj: Team, post_url_continue: None = None) -> HttpResponse:
        return self._show(request, [(obj, teams.issue_token(obj))])

    @admin.action(description="Replace the tokens of the selected teams", permissions=["change"])
    def replace_tokens(self, request: HttpRequest, selected: QuerySet[Team]) -> HttpResponse:
        for team in selected:
            self.log_change(request, team, "Replaced its tokens.")
        return self._show(request, [(team, teams.replace_tokens(team)) for team in selected])

    def _show(self, request: HttpRequest, tokens: list[tuple[Team, str]]) -> HttpResponse:
        # In the response itself: a message would leave the token in a cookie or in the database.
        context = {**self.admin_site.each_context(request), "title": "Team tokens", "tokens": tokens}
        return TemplateResponse(request, "podium/admin/tokens.html", context)
