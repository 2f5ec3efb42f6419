"""The organizer's page for webhooks, invitations and the delivery log."""

from django import forms
from django.conf import settings
from django.core.paginator import Paginator
from django.http import HttpResponse
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget, UnfoldAdminTextInputWidget

from competitions.admin.competition_page import AdminVisit, competition_page
from competitions.refusal import Refusal
from notifications import mail, outbox, sending, webhooks
from notifications.models import EVENT_TYPES

LOG_ROWS = 50


class WebhookForm(forms.Form):
    url = forms.CharField(
        label="URL",
        widget=UnfoldAdminTextInputWidget,
        help_text="Your own server, or an incoming webhook of Slack or Discord.",
    )
    event_types = forms.MultipleChoiceField(
        label="Events",
        choices=list(EVENT_TYPES.items()),
        initial=[each for each in EVENT_TYPES if each != "result.published"],
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
    )


@competition_page("notifications/", "notifications", is_atomic=False)
def notifications(visit: AdminVisit) -> HttpResponse:
    competition, request = visit.competition, visit.request
    form = WebhookForm(request.POST if visit.action == "add" else None)
    own, log = competition.webhooks.filter(team=None), competition.deliveries.filter(webhook__team=None)
    invitations = mail.unsent_invitations(competition) if settings.PODIUM_MAIL else []
    if form.is_valid():
        try:
            return visit.done(f"Added: {webhooks.add(competition, **form.cleaned_data)}.")
        except Refusal as refusal:
            form.add_error("url", str(refusal))
    elif visit.action in ("test", "remove"):
        if (
            chosen := next((each for each in own if str(each.pk) == request.POST.get("webhook")), None)
        ) is None:
            raise Refusal("no_change", "That webhook has been removed.")
        if visit.action == "test":
            webhooks.send_test(chosen)
            return visit.done(f"Queued a test for: {chosen}. The log shows its outcome.")
        visit.confirm("Remove the webhook?", f"{chosen} gets no more messages.", button="Remove")
        done = f"Removed: {chosen}."
        chosen.delete()
        return visit.done(done)
    elif visit.action == "invite":
        visit.confirm(
            "Send the invitations?", f"Addresses that get a mail: {len(invitations):,}.", button="Send"
        )
        outbox.add(invitations)
        return visit.done(f"Invitations queued: {len(invitations):,}.")
    elif visit.action == "retry":
        return visit.done(f"Messages queued again: {outbox.retry_now(log.exclude(kind='webhook.test')):,}.")
    return visit.render(
        "notifications",
        "Notifications",
        form=form,
        webhooks=[(each, sending.is_chat(each.url), map(EVENT_TYPES.get, each.event_types)) for each in own],
        has_mail=settings.PODIUM_MAIL,
        site=settings.PODIUM_URL,
        invitations=len(invitations),
        page=Paginator(log.select_related("webhook"), LOG_ROWS).get_page(request.GET.get("page")),
    )
