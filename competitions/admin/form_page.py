"""Admin pages that are one form, which calls a service."""

from typing import Any

from django import forms
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.http import HttpRequest
from django.template.response import TemplateResponse
from unfold import widgets

from competitions.admin.scope import ScopedAdmin, for_organizer
from competitions.models import Phase


class PhaseField(forms.ModelChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, phase: Any) -> str:
        return f"{phase.competition}: {phase}"


class OwnRecordsForm(forms.Form):
    """Its fields offer only the records of the organizer's competitions."""

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.POST or None, request.FILES or None, initial=request.GET.dict())
        for field in self.fields.values():
            if isinstance(field, forms.ModelChoiceField) and field.queryset is not None:
                field.queryset = for_organizer(field.queryset, request)


class PhaseForm(OwnRecordsForm):
    phase = PhaseField(
        Phase.objects.select_related("competition").order_by("-competition", "starts_at"),
        widget=widgets.UnfoldAdminSelectWidget,
    )


class ReasonForm(forms.Form):
    reason = forms.CharField(
        max_length=500, widget=widgets.UnfoldAdminTextInputWidget, help_text="It is kept in the ledger."
    )


def form_page(
    admin: ScopedAdmin, request: HttpRequest, form: forms.Form | None, **texts: Any
) -> TemplateResponse:
    context = {**admin.admin_site.each_context(request), "form": form, **texts}
    return TemplateResponse(request, "podium/admin/form.html", context)


def confirmed(request: HttpRequest) -> Any:
    """The data for the form with which an action on a list asks for more, once that has been sent."""
    return request.POST if "confirmed" in request.POST else None


def ask_for_more(
    admin: ScopedAdmin, request: HttpRequest, form: forms.Form, **texts: Any
) -> TemplateResponse:
    """The form, which sends the action and its selection again."""
    names = ("action", "select_across", ACTION_CHECKBOX_NAME)
    hidden = [("confirmed", "1"), *((name, value) for name in names for value in request.POST.getlist(name))]
    return form_page(
        admin, request, form, hidden=hidden, competition=admin.filtered_by(request), tab=admin.tab, **texts
    )
