"""An account's own page, the export of its data, and its deletion."""

import json
from http import HTTPStatus
from typing import cast

from allauth.account.decorators import reauthentication_required
from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.serializers.json import DjangoJSONEncoder
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from competitions.api.downloads import download
from competitions.models import Member
from competitions.refusal import Refusal
from competitions.teams import accounts, registration


@require_safe
@login_required
def account(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    members = Member.objects.filter(user=user, competition__is_draft=False).select_related(
        "team", "competition"
    )
    context = {
        "members": members,
        "has_mail": settings.PODIUM_MAIL,
        "is_confirmed": registration.is_confirmed(user),
    }
    return render(request, "podium/account.html", context)


@require_safe
@login_required
def export(request: HttpRequest) -> FileResponse:
    data = accounts.export(cast(User, request.user))
    text = json.dumps(data, cls=DjangoJSONEncoder, indent=1, ensure_ascii=False)
    return download(text.encode(), "podium-account.json")


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
@reauthentication_required(enabled=lambda request: request.user.has_usable_password())  # type: ignore[untyped-decorator]
def delete(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    if request.method != "POST":
        return render(
            request, "podium/delete_account.html", {"reasons": accounts.obstacles_to_deleting(user)}
        )
    try:
        accounts.delete(user)
    except Refusal as refusal:
        return render(
            request, "podium/delete_account.html", {"reasons": [refusal]}, status=HTTPStatus.CONFLICT
        )
    auth.logout(request)
    messages.success(request, "Your account has been deleted.")
    return redirect("podium:home")
