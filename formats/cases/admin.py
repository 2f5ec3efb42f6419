"""The admin pages for cases and baselines."""

import json
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path, reverse
from unfold import widgets

from challenges.contracts.submission_kind import Entry
from challenges.files.archive import pack
from competitions.admin.fields import TableField
from competitions.admin.form_page import PhaseForm, form_page
from competitions.admin.scope import ReadOnlyAdmin, for_organizer
from competitions.api.downloads import download
from competitions.models import Phase
from competitions.refusal import Refusal
from competitions.setup.policy_versions import Unannounced
from formats.cases.contracts.case import CaseError, case_files
from formats.cases.contracts.challenge import CaseChallenge
from formats.cases.models import Baseline, Case
from formats.cases.services import baselines, cases

CASE_LIST = "admin:podium_cases_case_changelist"


class WithdrawalForm(forms.Form):
    announcement = forms.CharField(
        required=False,
        max_length=500,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="What the teams are told. It is needed once the policies are locked.",
    )


class UploadForm(WithdrawalForm, PhaseForm):
    file = forms.FileField(
        label="Zip of cases",
        widget=widgets.UnfoldAdminFileFieldWidget({"accept": ".zip"}),
        help_text="A folder for each case, within development/, validation/ or test/. A case replaces "
        "an existing case of the same name. Try them first with `podium cases prove`.",
    )
    replace_all = forms.BooleanField(
        required=False, label="Withdraw all the other cases", widget=widgets.UnfoldBooleanWidget
    )
    field_order = ["phase", "file", "replace_all"]


@admin.register(Case)
class CaseAdmin(ReadOnlyAdmin):
    sidebar_icon = "inventory_2"
    tab = "cases"
    ordering = ("phase", "id")
    list_display = ("__str__", "competition", "phase", "split", "state")
    list_filter = ("split", "is_withdrawn")
    list_select_related = ("phase__competition",)
    search_fields = ("name",)

    def state(self, case: Case) -> str:
        return "Withdrawn" if case.is_withdrawn else "In force"

    has_add_permission = ReadOnlyAdmin.has_view_permission

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.download_view)
        return [path("<int:id>/download/", view, name="podium_case_download"), *super().get_urls()]

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        form = UploadForm(request)
        if form.is_valid():
            values = dict(form.cleaned_data)
            try:
                summary = cases.add(phase := values.pop("phase"), values.pop("file").read(), **values)
            except CaseError as error:
                form.add_error("file", f"Nothing was changed. {error}")
            except Unannounced as error:
                form.add_error("announcement", str(error))
            else:
                self.note(request, phase, summary)
                self.message_user(request, summary)
                for caution in cases.cautions(phase.competition):
                    self.message_user(request, caution, messages.WARNING)
                return redirect(f"{reverse(CASE_LIST)}?phase__competition__id__exact={phase.competition_id}")
        return form_page(self, request, form, title="Add cases", button="Upload", **_guide(request))

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        case: Case = self.get_or_404(request, object_id)
        may_withdraw = not case.is_withdrawn
        form = WithdrawalForm(request.POST if request.method == "POST" else None)
        if may_withdraw and form.is_valid():
            try:
                cases.withdraw(case.phase, [case], form.cleaned_data["announcement"])
            except (CaseError, Unannounced) as error:
                form.add_error("announcement", str(error))
            else:
                self.note(request, case, f"Withdrew the case {case}.")
                return redirect(request.path)
        state = "If you withdraw it, its results no longer count." if may_withdraw else "It is withdrawn."
        url = reverse("admin:podium_case_download", args=[case.pk])
        return form_page(
            self,
            request,
            form if may_withdraw else None,
            title=str(case),
            intro=f"A {case.split} case of {self.competition(case)}: {case.phase}. {state}",
            link=("Download it, as a zip that can be uploaded again", url),
            button="Withdraw",
        )

    def download_view(self, request: HttpRequest, id: int) -> FileResponse:
        case: Case = self.get_or_404(request, str(id))
        return download(pack(case_files([case.as_value()])), f"{case.name}.zip")


def _guide(request: HttpRequest) -> dict[str, Any]:
    """Return the texts that say how to write cases, for the phase that the page was opened for."""
    intro = (
        "Teams see the development cases. The validation cases make the live board, and the test cases the "
        "final; write those yourself, and keep them secret. Existing entries are run on new cases too."
    )
    own = (
        each
        for each in for_organizer(Phase.objects.all(), request)
        if str(each.pk) == request.GET.get("phase")
    )
    competition = next((each.competition for each in own if not each.competition.stoppage), None)
    if not (competition and (challenge := competition.plugins.challenge_of(CaseChallenge))):
        return {"intro": intro}
    link = (
        "Download the starter kit, whose cases/ folder has examples to start from",
        reverse("podium-api:kit", args=[competition.slug]),
    )
    return {
        "intro": f"{intro} {challenge.case_guide}",
        "link": link,
        "competition": competition,
        "tab": "cases",
    }


class BaselineForm(PhaseForm):
    name = forms.CharField(max_length=80, widget=widgets.UnfoldAdminTextInputWidget)
    file = forms.FileField(label="Entry", max_length=255, widget=widgets.UnfoldAdminFileFieldWidget)
    weights = forms.ChoiceField(
        label="Runs on", choices=Baseline.Weights.choices, widget=widgets.UnfoldAdminSelectWidget
    )
    model = forms.CharField(
        required=False,
        max_length=200,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="The broker sends every call to it, whatever the agent asks for.",
    )
    parameters = TableField(
        help_text="One a line, such as: temperature = 0. The broker puts them into every call."
    )

    def clean_parameters(self) -> Any:
        try:
            return json.loads(json.dumps(self.cleaned_data["parameters"], allow_nan=False))
        except (TypeError, ValueError):
            raise ValidationError("Use only text, finite numbers, true, false and lists.") from None


@admin.register(Baseline)
class BaselineAdmin(ReadOnlyAdmin):
    sidebar_icon = "straighten"
    list_display = ("__str__", "competition", "summary")
    list_select_related = ("submission__team", "submission__competition")

    has_add_permission = ReadOnlyAdmin.has_view_permission

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        form = BaselineForm(request)
        if form.is_valid():
            values = dict(form.cleaned_data)
            file = values.pop("file")
            try:
                baseline = baselines.add(entry=Entry(file.name, file.read()), **values)
            except Refusal as refusal:
                form.add_error(None, str(refusal))
            else:
                self.log_addition(request, baseline, baseline.summary())
                return redirect(baseline.submission)
        intro = "It is run like any entry, and is shown on the board without a rank. It cannot be changed."
        return form_page(self, request, form, title="Add a baseline", intro=intro, button="Add")
