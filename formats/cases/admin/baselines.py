"""Entering a baseline."""

import json
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from unfold import widgets

from challenges.contracts.submission_kind import Entry
from competitions.admin.fields import TableField
from competitions.admin.form_page import PhaseForm, form_page
from competitions.admin.scope import ReadOnlyAdmin
from competitions.refusal import Refusal
from formats.cases.models import Baseline
from formats.cases.services import baselines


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

    def add_view(self, request: HttpRequest, *more: Any, **options: Any) -> HttpResponse:
        form = BaselineForm(request)
        if form.is_valid():
            given = dict(form.cleaned_data)
            file = given.pop("file")
            try:
                baseline = baselines.add(entry=Entry(file.name, file.read()), **given)
            except Refusal as refusal:
                form.add_error(None, str(refusal))
            else:
                self.log_addition(request, baseline, baseline.summary())
                return redirect(baseline.submission)
        intro = "It is run like any entry, and stands on the board without a rank. It cannot be changed."
        return form_page(self, request, form, title="Add a baseline", intro=intro, button="Add")
