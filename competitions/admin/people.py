"""Listing a competition's organizers and maintainers."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from unfold.widgets import UnfoldAdminTextInputWidget

from competitions.admin.scope import ScopedAdmin
from competitions.admin.stamped_form import StampedForm
from competitions.models import Competition, Ledger, Maintainer, Organizer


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


class RoleForm(StampedForm):
    user = UserField(label="Username", widget=UnfoldAdminTextInputWidget)

    def clean(self) -> None:
        super().clean()
        competition = self.cleaned_data.get("competition") or (self.instance.pk and self.instance.competition)
        for team in self.cleaned_data.get("teams", ()) if competition else ():
            if team.competition != competition:
                raise ValidationError({"teams": f"That {team} is a team of {team.competition}."})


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


def last_organizers(leaving: QuerySet[Organizer]) -> list[str]:
    """A sentence for each competition that would be left without an active organizer."""
    staying = Organizer.objects.filter(user__is_active=True).exclude(pk__in=leaving)
    orphaned = Competition.objects.filter(organizers__in=leaving).exclude(organizers__in=staying)
    return [f"This is the last organizer of {each}. List another one first." for each in orphaned.distinct()]


@admin.register(Organizer)
class OrganizerAdmin(RoleAdmin):
    @transaction.atomic
    def response_action(self, request: HttpRequest, queryset: QuerySet[Organizer]) -> Any:
        return super().response_action(request, queryset)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        if request.method == "POST":  # or two organizers could remove each other at the same moment
            for competition_id in sorted({each.competition_id for each in objs}):
                Ledger.lock(competition_id)
        *found, protected = super().get_deleted_objects(objs, request)
        leaving = Organizer.objects.filter(pk__in=[each.pk for each in objs])
        return *found, [*protected, *last_organizers(leaving)]


@admin.register(Maintainer)
class MaintainerAdmin(RoleAdmin):
    autocomplete_fields = ("teams",)
