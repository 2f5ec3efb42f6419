"""The page where an organizer makes announcements and answers questions."""

from django import forms
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from unfold import widgets

from competitions.admin.competition_page import AdminVisit, competition_page
from competitions.admin.fields import TextField
from competitions.admin.team_field import TeamField
from competitions.models.message import MAX_MESSAGE_LENGTH
from competitions.teams import messages

PAGE_ROWS = 50
ON_EVERY_PAGE = "It appears at once on every open page, and on the projector."


class AnnouncementForm(forms.Form):
    text = TextField(
        label="Announcement",
        max_length=MAX_MESSAGE_LENGTH,
        widget=widgets.UnfoldAdminTextareaWidget({"rows": 3, "data-draft": True}),
        help_text="Plain text. It appears at once on every open page.",
    )


@competition_page("messages/", "messages")
def messages_page(visit: AdminVisit) -> HttpResponse:
    competition = visit.competition
    form = AnnouncementForm(visit.request.POST if visit.action == "announce" else None)
    form.fields["team"] = TeamField(competition, empty="Everybody", label="To")
    if form.is_valid():
        sent = messages.announce(competition, **form.cleaned_data)
        if sent.is_public:
            visit.confirm("Announce this to everybody?", sent.text, ON_EVERY_PAGE, button="Announce")
        return visit.done(f"Announced to {sent.team or 'everybody'}: {sent.text}")
    visible = competition.messages.filter(is_withdrawn=False).select_related("team")
    if visit.action in ("answer", "publish", "withdraw"):
        key = visit.request.POST.get("message", "")
        message = get_object_or_404(visible, pk=key if key.isdecimal() else 0)
        if visit.action == "withdraw":
            messages.withdraw(message)
            return visit.done(f"Withdrew the message: {message}")
        messages.answer(message, visit.request.POST.get("text", ""), is_public=visit.action == "publish")
        if message.is_public:
            texts = f"Question: {message.question}", f"Answer: {message.text}", ON_EVERY_PAGE
            visit.confirm("Show this to everybody?", *texts, button="Answer everybody")
        return visit.done(f"Answered {message.team}{', for everybody' * message.is_public}: {message.text}")
    ordered = visible.alias(is_open=Q(text="")).order_by("-is_open", "-sent_at")
    page = Paginator(ordered, PAGE_ROWS).get_page(visit.request.GET.get("page"))
    return visit.render("messages", "Messages", form=form, page=page, longest=MAX_MESSAGE_LENGTH)
