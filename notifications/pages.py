"""A team's page for its mail and its webhook, and the page that unsubscribes."""

from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.core import signing
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from competitions.models import Competition, Team
from competitions.refusal import Refusal
from competitions.teams import rate_limits, registration
from notifications import mail, sending, webhooks
from notifications.models import Delivery, Subscription, Webhook
from podium.web.visit import Visit

LOG_ROWS = 20


@require_http_methods(["GET", "HEAD", "POST"])
def notifications(request: HttpRequest, slug: str) -> HttpResponse:
    visit, refusal = Visit(request, slug), None
    if (team := visit.viewer.team) is None:
        return redirect("podium:own-team", slug)
    member = team.members.filter(user=request.user.pk or 0).first()
    user = member.user if member and settings.PODIUM_MAIL else None
    webhook = Webhook.objects.filter(team=team).first()
    if request.method == "POST":
        try:
            _act(request, team, user, webhook)
        except Refusal as refused:
            refusal = refused
        else:
            return redirect(request.path)
    chosen = user and (
        Subscription.objects.filter(competition=visit.competition, user=user).first() or Subscription()
    )
    return visit.render(
        "notifications/team",
        HTTPStatus.CONFLICT if refusal else HTTPStatus.OK,
        refusal=refusal,
        has_mail=settings.PODIUM_MAIL,
        is_confirmed=user and registration.is_confirmed(user),
        topics=chosen
        and [(each, Subscription.label(each), getattr(chosen, each)) for each in Subscription.TOPICS],
        offers_webhook=_offers_webhook(team),
        webhook=webhook,
        is_chat=webhook and sending.is_chat(webhook.url),
        deliveries=webhook and webhook.deliveries.all()[:LOG_ROWS],
    )


def _offers_webhook(team: Team) -> bool:
    """Only a remote agent has to do something when a round opens."""
    return not team.competition.plugins.kind.takes_uploads


def _act(request: HttpRequest, team: Team, user: User | None, webhook: Webhook | None) -> None:
    match request.POST.get("action"):
        case "mail" if user:
            wanted = {topic: topic in request.POST for topic in Subscription.TOPICS}
            Subscription.objects.update_or_create(wanted, competition=team.competition, user=user)
            messages.success(request, "Your choices are saved.")
        case "add" if _offers_webhook(team):
            limit = f"A team may try {webhooks.MAX_TESTS_PER_MINUTE} URLs a minute."
            rate_limits.spend(f"webhook-urls-{team.pk}", webhooks.MAX_TESTS_PER_MINUTE, limit)
            webhooks.add(team.competition, request.POST.get("url", ""), webhooks.TEAM_EVENT_TYPES, team)
        case "test" if webhook:
            webhooks.send_test(webhook)
        case "remove":
            Webhook.objects.filter(team=team).delete()
        case _:
            raise PermissionDenied


@csrf_exempt  # mail programs post here with no cookie (RFC 8058), and the signed code is the proof
@require_http_methods(["GET", "HEAD", "POST"])
def unsubscribe(request: HttpRequest, code: str) -> HttpResponse:
    """Unsubscribe only on a POST, because virus scanners open the links in mail."""
    try:
        competition_id, user_id, topic = signing.Signer(salt=mail.UNSUBSCRIBE_SALT).unsign_object(code)
    except signing.BadSignature:
        raise Http404 from None
    owner: dict[str, Any] = {
        "competition": get_object_or_404(Competition, pk=competition_id),
        "user": get_object_or_404(User, pk=user_id),
    }
    if is_done := request.method == "POST":
        Subscription.objects.update_or_create({topic: False}, **owner)
        Delivery.objects.filter(kind=topic, state=Delivery.State.WAITING, **owner).delete()
    context = {"title": str(owner["competition"]), "label": Subscription.label(topic), "is_done": is_done}
    return render(request, "notifications/unsubscribe.html", context)
