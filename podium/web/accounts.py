"""Accounts, using django-allauth. They have no email address, because a venue's server cannot send mail."""

from typing import Any

from allauth.account import views
from allauth.account.adapter import DefaultAccountAdapter
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialApp
from allauth.urls import build_provider_urlpatterns
from django.conf import settings
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest
from django.urls import include, path
from django.views.generic import TemplateView

from competitions.teams.sessions import organized_by


class Accounts(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return bool(settings.PODIUM_SIGN_UP)

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: Any) -> str:
        """Count failures by password, so that a new one lifts the lockout, whichever process sets it."""
        name = credentials.get("username", "").lower()
        stored = User.objects.filter(username__iexact=name).values_list("password", flat=True).first()
        return f"{name}:{stored}"  # allauth hashes the key

    def get_login_redirect_url(self, request: HttpRequest) -> str:
        return "/admin/" if request.user.is_superuser or organized_by(request.user).exists() else "/"


class ProviderAccounts(DefaultSocialAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest, sociallogin: object) -> bool:
        return True  # the operator chose the provider

    def get_app(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().get_app(*arguments, **options)
        except SocialApp.DoesNotExist:  # the operator has not configured this provider
            raise Http404 from None


lost_password = TemplateView.as_view(template_name="podium/lost_password.html")
urlpatterns = [
    path("login/", views.login, name="account_login"),
    path("logout/", views.logout, name="account_logout"),
    path("signup/", views.signup, name="account_signup"),
    path("inactive/", views.account_inactive, name="account_inactive"),
    path("reauthenticate/", views.reauthenticate, name="account_reauthenticate"),
    path("password/change/", views.password_change, name="account_change_password"),
    path("password/set/", views.password_set, name="account_set_password"),
    path("password/lost/", lost_password, name="account_reset_password"),
    path("providers/", include("allauth.socialaccount.urls")),
    *build_provider_urlpatterns(),
]
