"""Accounts, using django-allauth. They have an email address only if the server can send mail."""

import logging
from collections.abc import Callable
from typing import Any

from allauth.account import views
from allauth.account.adapter import DefaultAccountAdapter
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialApp
from allauth.urls import build_provider_urlpatterns
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest
from django.urls import include, path, re_path
from django.views.generic import TemplateView

from competitions.teams.sessions import organized_by
from podium.web.pages import account

RESET_LINK = r"^password/new/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>[^/]+)/$"
MAIL_FAILED = "podium.mail_failed"  # a key in request.META

View = Callable[..., Any]

logger = logging.getLogger(__name__)


class Accounts(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return bool(settings.PODIUM_SIGN_UP)

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: Any) -> str:
        """Count failures by password, so that a new one lifts the lockout, whichever process sets it."""
        name = credentials.get("username", "").lower()
        stored = User.objects.filter(username__iexact=name).values_list("password", flat=True).first()
        return f"{name}:{stored}"  # allauth hashes the key

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        try:
            super().send_mail(template_prefix, email, context)
        except OSError as error:
            logger.error("The mail server did not take a message: %s", error)
            messages.error(
                self.request, "The mail could not be sent. Try again later, or tell the organizer."
            )
            self.request.META[MAIL_FAILED] = True

    def add_message(self, request: HttpRequest, *arguments: Any, **options: Any) -> None:
        if MAIL_FAILED not in request.META:  # allauth would say that the mail has been sent
            super().add_message(request, *arguments, **options)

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


def with_mail(view: View, otherwise: View | None = None) -> View:
    """Return a view that exists only if the server sends mail."""

    def choose(request: HttpRequest, **arguments: Any) -> Any:
        if (chosen := view if settings.PODIUM_MAIL else otherwise) is None:
            raise Http404
        return chosen(request, **arguments)

    return choose


lost_password = TemplateView.as_view(template_name="podium/lost_password.html")
reset_from_key = with_mail(views.password_reset_from_key)
urlpatterns = [
    path("login/", views.login, name="account_login"),
    path("logout/", views.logout, name="account_logout"),
    path("signup/", views.signup, name="account_signup"),
    path("inactive/", views.account_inactive, name="account_inactive"),
    path("reauthenticate/", views.reauthenticate, name="account_reauthenticate"),
    path("password/change/", views.password_change, name="account_change_password"),
    path("password/set/", views.password_set, name="account_set_password"),
    path("password/lost/", with_mail(views.password_reset, lost_password), name="account_reset_password"),
    path("password/lost/sent/", with_mail(views.password_reset_done), name="account_reset_password_done"),
    re_path(RESET_LINK, reset_from_key, name="account_reset_password_from_key"),
    path(
        "password/new/",
        with_mail(views.password_reset_from_key_done),
        name="account_reset_password_from_key_done",
    ),
    path("email/", with_mail(views.email), name="account_email"),
    path("email/<str:key>/", with_mail(views.confirm_email), name="account_confirm_email"),
    path("", account.account, name="account"),
    path("data/", account.export, name="account-export"),
    path("delete/", account.delete, name="account-delete"),
    path("providers/", include("allauth.socialaccount.urls")),
    *build_provider_urlpatterns(),
]
