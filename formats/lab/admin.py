"""The admin pages for briefs. Maintainers rule on a claim on its own page of the site."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from unfold import widgets

from competitions.admin.fields import TextField
from competitions.admin.form_page import ScopedForm, form_page
from competitions.admin.scope import ReadOnlyAdmin
from competitions.models import Competition
from formats.lab.contracts.challenge import ClaimChallenge
from formats.lab.contracts.values import BriefError
from formats.lab.models import Brief
from formats.lab.services import briefs


class ImportForm(ScopedForm):
    competition = forms.ModelChoiceField(Competition.objects.all(), widget=widgets.UnfoldAdminSelectWidget)
    file = forms.FileField(
        label="Zip of briefs",
        widget=widgets.UnfoldAdminFileFieldWidget({"accept": ".zip"}),
        help_text="A folder for each brief, with its challenge.json and its prompt.md.",
    )


class RevisionForm(forms.Form):
    prompt = TextField(widget=widgets.UnfoldAdminTextareaWidget({"rows": 16}))
    version = forms.CharField(label="New version", max_length=80, widget=widgets.UnfoldAdminTextInputWidget)


@admin.register(Brief)
class BriefAdmin(ReadOnlyAdmin):
    sidebar_icon = "description"
    tab = "briefs"
    list_display = ("name", "version", "title", "competition", "added_at")
    list_select_related = ("problem__competition",)
    search_fields = ("name", "title")

    # The database refuses to delete a brief that has a claim.
    has_add_permission = has_delete_permission = ReadOnlyAdmin.has_view_permission

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        form = ImportForm(request)
        if form.is_valid():
            competition = form.cleaned_data["competition"]
            try:
                summary = briefs.add(competition, form.cleaned_data["file"].read())
            except BriefError as error:
                form.add_error("file", f"Nothing was changed. {error}")
            else:
                self.note(request, competition, summary)
                self.message_user(request, summary)
                return redirect("admin:podium_lab_brief_changelist")
        intro = "A brief never changes. To fix one, import it with a new version."
        return form_page(self, request, form, title="Import briefs", intro=intro, button="Import")

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        brief: Brief = self.get_or_404(request, object_id)
        if (challenge := brief.problem.competition.plugins.challenge_of(ClaimChallenge)) is None:
            raise Http404
        form = RevisionForm(request.POST or None, initial={"prompt": brief.as_value(challenge).prompt})
        if form.is_valid():
            try:
                revised = briefs.revise(brief, **form.cleaned_data)
            except BriefError as error:
                form.add_error(None, str(error))
            else:
                self.log_addition(request, revised, f"Revised version {brief.version}.")
                return redirect(revised)
        return form_page(
            self,
            request,
            form,
            title=str(brief),
            intro="Changing the prompt makes a new version. Existing claims keep their version.",
            link=("View it on the site", brief.get_absolute_url()),
            button="Make the new version",
        )
