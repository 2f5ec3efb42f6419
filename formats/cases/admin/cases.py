"""Uploading and withdrawing cases."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path, reverse
from unfold import widgets

from challenges.files.archive import pack
from competitions.admin.form_page import PhaseForm, form_page
from competitions.admin.scope import ReadOnlyAdmin
from competitions.api.downloads import download
from competitions.setup.policy_versions import Unannounced
from formats.cases.contracts.case import CaseError, laid_out
from formats.cases.models import Case
from formats.cases.services import cases

LIST = "admin:podium_cases_case_changelist"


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
        help_text="A folder for each case, within development/, validation/ or test/. One with the name of "
        "an old case replaces that. Try them first with `podium cases prove`.",
    )
    replace_all = forms.BooleanField(
        required=False, label="Withdraw all the other cases", widget=widgets.UnfoldBooleanWidget
    )
    field_order = ["phase", "file", "replace_all"]


@admin.register(Case)
class CaseAdmin(ReadOnlyAdmin):
    sidebar_icon = "inventory_2"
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

    def add_view(self, request: HttpRequest, *more: Any, **options: Any) -> HttpResponse:
        form = UploadForm(request)
        if form.is_valid():
            given = dict(form.cleaned_data)
            try:
                done = cases.add(phase := given.pop("phase"), given.pop("file").read(), **given)
            except CaseError as error:
                form.add_error("file", f"Nothing was changed. {error}")
            except Unannounced as error:
                form.add_error("announcement", str(error))
            else:
                self.note(request, phase, done)
                self.message_user(request, done)
                for caution in cases.cautions(phase.competition):
                    self.message_user(request, caution, messages.WARNING)
                return redirect(f"{reverse(LIST)}?phase__competition__id__exact={phase.competition_id}")
        intro = "Entries that are already in are run on the new cases too."
        return form_page(self, request, form, title="Add cases", intro=intro, button="Upload")

    def change_view(self, request: HttpRequest, object_id: str, *more: Any, **options: Any) -> HttpResponse:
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
        state = (
            "It is withdrawn." if case.is_withdrawn else "If you withdraw it, its results no longer count."
        )
        return form_page(
            self,
            request,
            form if may_withdraw else None,
            title=str(case),
            intro=f"A {case.split} case of {self.competition(case)}: {case.phase}. {state}",
            link=(
                "Download it, as a zip that can be uploaded again",
                reverse("admin:podium_case_download", args=[case.pk]),
            ),
            button="Withdraw",
        )

    def download_view(self, request: HttpRequest, id: int) -> FileResponse:
        case: Case = self.get_or_404(request, str(id))
        return download(pack(laid_out([case.as_value()])), f"{case.name}.zip")
