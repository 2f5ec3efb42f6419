"""A form field that finds one of a competition's teams as its name is typed."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.widgets import AutocompleteSelect

from competitions.models import Competition, Submission


class _TeamSelect(AutocompleteSelect):
    competition_id = 0

    def get_url(self) -> str:
        return f"{super().get_url()}?competition={self.competition_id}"

    def build_attrs(self, base_attrs: Any, extra_attrs: Any = None) -> dict[str, Any]:
        return {
            **super().build_attrs(base_attrs, extra_attrs),
            **base_attrs,
        }  # Django would clear the placeholder


class TeamField(forms.ModelChoiceField):  # type: ignore[type-arg]
    """An optional team. Its page must include `form.media`. `empty` says what choosing no team means."""

    def __init__(self, competition: Competition, empty: str, **options: Any) -> None:
        any_key_to_team = Submission._meta.get_field("team")
        widget = _TeamSelect(any_key_to_team, admin.site, {"data-placeholder": empty, "style": "width: 100%"})
        widget.competition_id = competition.pk
        super().__init__(competition.teams.filter(is_house=False), required=False, widget=widget, **options)
