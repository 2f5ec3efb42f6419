"""Admin pages for people: a competition's organizers and maintainers, and Django's users and groups."""

from typing import Any

from allauth.account.admin import EmailAddress
from allauth.socialaccount.admin import SocialAccount, SocialApp, SocialToken
from django import forms
from django.contrib import admin
from django.contrib.auth import admin as auth
from django.contrib.auth.models import Group, User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from unfold.admin import ModelAdmin
from unfold.forms import AdminPasswordChangeForm, UserChangeForm, UserCreationForm
from unfold.widgets import UnfoldAdminTextInputWidget

from competitions.admin.scope import ScopedAdmin
from competitions.admin.stale_form_guard import StampedForm
from competitions.models import Ledger, Maintainer, Organizer
from competitions.teams.accounts import LAST_SUPERUSER, includes_every_superuser, last_organizers

# An account confirms its own address, and providers are set by the operator.
admin.site.unregister([User, Group, EmailAddress, SocialAccount, SocialApp, SocialToken])


class UserField(forms.CharField):
    """A typed username, because a dropdown would reveal every account on the server."""

    def to_python(self, value: Any) -> Any:
        if not (name := super().to_python(value)):
            return None
        users = User.objects
        user = users.filter(username=name).first() or users.filter(username__iexact=name).first()
        if user is None:
            raise ValidationError("No account has that name. They can make one under Sign in.")
        return user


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


@admin.register(Organizer)
class OrganizerAdmin(RoleAdmin):
    @transaction.atomic
    def response_action(self, request: HttpRequest, queryset: QuerySet[Organizer]) -> Any:
        return super().response_action(request, queryset)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        if request.method == "POST":  # lock, or two organizers could remove each other at the same moment
            for competition_id in sorted({each.competition_id for each in objs}):
                Ledger.lock(competition_id)
        *summary, protected = super().get_deleted_objects(objs, request)
        leaving = Organizer.objects.filter(pk__in=[each.pk for each in objs])
        return *summary, [*protected, *last_organizers(leaving)]


@admin.register(Maintainer)
class MaintainerAdmin(RoleAdmin):
    autocomplete_fields = ("teams",)


class UserForm(UserChangeForm):
    def clean(self) -> None:
        super().clean()
        is_superuser = self.cleaned_data.get("is_superuser") and self.cleaned_data.get("is_active")
        if not is_superuser and includes_every_superuser([self.instance.pk]):
            raise ValidationError(LAST_SUPERUSER)
        is_deactivated = "is_active" in self.changed_data and not self.cleaned_data.get("is_active")
        if is_deactivated and (errors := last_organizers(Organizer.objects.filter(user=self.instance))):
            raise ValidationError(errors)


@admin.register(User)
class UserAdmin(auth.UserAdmin, ModelAdmin):  # type: ignore[type-arg]
    form = UserForm
    add_form = UserCreationForm
    change_password_form = AdminPasswordChangeForm

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        *summary, protected = super().get_deleted_objects(objs, request)
        user_ids = [each.pk for each in objs]
        protected += last_organizers(Organizer.objects.filter(user__in=user_ids))
        if includes_every_superuser(user_ids):
            protected.append(LAST_SUPERUSER)
        return *summary, protected


@admin.register(Group)
class GroupAdmin(auth.GroupAdmin, ModelAdmin):
    pass
