"""Listing a competition's organizers and maintainers."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from unfold.widgets import UnfoldAdminTextInputWidget

from competitions.admin.scope import ScopedAdmin
from competitions.models import Maintainer, Organizer


class UserField(forms.CharField):
    """Typed, since a list would show every account on the server."""

    def to_python(self, value: Any) -> Any:
        if not (name := super().to_python(value)):
            return None
        named = (
            User.objects.filter(username=name).first() or User.objects.filter(username__iexact=name).first()
        )
        if named is None:
            raise ValidationError("No account has that name. They can make one under Sign in.")
        return named


class RoleForm(forms.ModelForm):  # type: ignore[type-arg]
    user = UserField(label="Username", widget=UnfoldAdminTextInputWidget)

    def clean(self) -> None:
        super().clean()
        competition = self.cleaned_data.get("competition") or (self.instance.pk and self.instance.competition)
        for team in self.cleaned_data.get("teams", ()) if competition else ():
            if team.competition != competition:
                raise ValidationError({"teams": f"That {team} is a team of {team.competition}."})


@admin.register(Organizer)
class RoleAdmin(ScopedAdmin):
    form = RoleForm
    list_display = ("__str__", "competition")
    tab = "settings"

    def get_form(self, request: HttpRequest, obj: Any = None, **options: Any) -> Any:
        form = super().get_form(request, obj, **options)
        for name in ("competition", "user") if obj else ():
            form.base_fields.pop(name, None)
        return form

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return ("competition", "user") if obj else ()


@admin.register(Maintainer)
class MaintainerAdmin(RoleAdmin):
    autocomplete_fields = ("teams",)
