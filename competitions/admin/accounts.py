"""Django's users and groups, in the admin's look."""

from typing import Any

from allauth.account.admin import EmailAddress
from allauth.socialaccount.admin import SocialAccount, SocialApp, SocialToken
from django.contrib import admin
from django.contrib.auth import admin as auth
from django.contrib.auth.models import Group, User
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from unfold.admin import ModelAdmin
from unfold.forms import AdminPasswordChangeForm, UserChangeForm, UserCreationForm

from competitions.admin.people import last_organizers
from competitions.models import Organizer

LAST_SUPERUSER = "This is the last superuser. Make another account a superuser first."

# Accounts have no mail address, and providers are set by the operator.
admin.site.unregister([User, Group, EmailAddress, SocialAccount, SocialApp, SocialToken])


def _are_all_superusers_among(user_ids: list[int]) -> bool:
    superusers = set(User.objects.filter(is_superuser=True, is_active=True).values_list("pk", flat=True))
    return bool(superusers) and superusers <= set(user_ids)


class UserForm(UserChangeForm):
    def clean(self) -> None:
        super().clean()
        is_superuser = self.cleaned_data.get("is_superuser") and self.cleaned_data.get("is_active")
        if not is_superuser and _are_all_superusers_among([self.instance.pk]):
            raise ValidationError(LAST_SUPERUSER)
        is_deactivated = "is_active" in self.changed_data and not self.cleaned_data.get("is_active")
        if is_deactivated and (findings := last_organizers(Organizer.objects.filter(user=self.instance))):
            raise ValidationError(findings)


@admin.register(User)
class UserAdmin(auth.UserAdmin, ModelAdmin):  # type: ignore[type-arg]
    form = UserForm
    add_form = UserCreationForm
    change_password_form = AdminPasswordChangeForm

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        *found, protected = super().get_deleted_objects(objs, request)
        user_ids = [each.pk for each in objs]
        protected += last_organizers(Organizer.objects.filter(user__in=user_ids))
        if _are_all_superusers_among(user_ids):
            protected.append(LAST_SUPERUSER)
        return *found, protected


@admin.register(Group)
class GroupAdmin(auth.GroupAdmin, ModelAdmin):
    pass
