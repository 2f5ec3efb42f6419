"""Announcing, and answering questions."""

from django import forms
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from unfold import widgets

from competitions.admin.desk import Desk, desk_page
from competitions.admin.fields import TextField
from competitions.models import Team
from competitions.models.message import LONGEST_MESSAGE
from competitions.services import messages

PAGE_ROWS = 50


class AnnouncementForm(forms.Form):
    text = TextField(
        label="Announcement",
        max_length=LONGEST_MESSAGE,
        widget=widgets.UnfoldAdminTextareaWidget({"rows": 3}),
        help_text="Plain text. It appears at once on every open page.",
    )
    team = forms.ModelChoiceField(
        Team.objects.none(),
        label="To",
        required=False,
        empty_label="Everybody",
        widget=widgets.UnfoldAdminSelectWidget,
    )


@desk_page("messages/", "messages")
def listing(desk: Desk) -> HttpResponse:
    competition = desk.competition
    form = AnnouncementForm(desk.request.POST if desk.action == "announce" else None)
    form.fields["team"].queryset = competition.teams.filter(is_house=False, is_baseline=False)  # type: ignore[attr-defined]
    if form.is_valid():
        sent = messages.announce(competition, **form.cleaned_data)
        return desk.done(f"Announced to {sent.team or 'everybody'}: {sent.text}")
    standing = competition.messages.filter(is_withdrawn=False).select_related("team")
    ordered = standing.alias(is_open=Q(text="")).order_by("-is_open", "-sent_at")
    page = Paginator(ordered, PAGE_ROWS).get_page(desk.request.GET.get("page"))
    if desk.action in ("answer", "publish", "withdraw"):
        key = desk.request.POST.get("message", "")
        message = get_object_or_404(standing, pk=key if key.isdecimal() else 0)
        if desk.action == "withdraw":
            messages.withdraw(message)
            return desk.done(f"Withdrew the message: {message}")
        messages.answer(message, desk.request.POST.get("text", ""), is_public=desk.action == "publish")
        return desk.done(f"Answered {message.team}{', for everybody' * message.is_public}: {message.text}")
    return desk.render("messages", "Messages", form=form, page=page, longest=LONGEST_MESSAGE)
