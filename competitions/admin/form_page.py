"""Admin pages that consist of one form."""

from collections import defaultdict
from typing import Any

from django import forms
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db.models import QuerySet
from django.forms import Form
from django.http import HttpRequest
from django.template.response import TemplateResponse
from unfold import widgets

from competitions.admin.scope import ScopedAdmin, competition_of, for_organizer
from competitions.judging import rulings
from competitions.judging.ruling_reports import RulingReport, consequences
from competitions.models import Phase, Ruling
from scoring.ledger import Action


class PhaseField(forms.ModelChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, phase: Any) -> str:
        return f"{phase.competition}: {phase}"


class ScopedForm(Form):
    """A form whose choice fields offer only objects from the organizer's competitions."""

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.POST or None, request.FILES or None, initial=request.GET.dict())
        for field in self.fields.values():
            if isinstance(field, forms.ModelChoiceField) and field.queryset is not None:
                field.queryset = for_organizer(field.queryset, request)


class PhaseForm(ScopedForm):
    phase = PhaseField(
        Phase.objects.select_related("competition").order_by("-competition", "starts_at"),
        widget=widgets.UnfoldAdminSelectWidget,
    )


class ReasonForm(Form):
    reason = forms.CharField(
        max_length=500,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="Only organizers see it. To tell a team, use Messages.",
    )


def form_page(admin: ScopedAdmin, request: HttpRequest, form: Form | None, **texts: Any) -> TemplateResponse:
    context = {**admin.admin_site.each_context(request), "form": form, **texts}
    return TemplateResponse(request, "podium/admin/form.html", context)


def confirmed(request: HttpRequest) -> Any:
    """Return the POST data if the confirmation form of a list action was submitted, or else None."""
    return request.POST if "confirmed" in request.POST else None


def confirmation_page(
    admin: ScopedAdmin, request: HttpRequest, form: Form, title: str, intro: str, button: str, **context: Any
) -> TemplateResponse:
    """Show the confirmation form of a list action, which submits the action and its selection again."""
    names = ("action", "select_across", ACTION_CHECKBOX_NAME)
    hidden = [("confirmed", "1"), *((name, value) for name in names for value in request.POST.getlist(name))]
    context |= {"hidden": hidden, "competition": admin.filtered_by(request), "tab": admin.tab}
    return form_page(admin, request, form, title=title, intro=intro, button=button, **context)


def confirm_rulings(
    admin: ScopedAdmin, request: HttpRequest, action: Action, intro: str, field: str, subjects: QuerySet[Any]
) -> TemplateResponse | None:
    """Ask for a reason, then append a ruling for each subject, which goes in the ruling's `field`."""
    if not (form := ReasonForm(confirmed(request))).is_valid():
        proposed = defaultdict(list)
        for subject in subjects:
            proposed[competition_of(subject)].append(Ruling(action=action, **{field: subject}))
        lines = [line for each in proposed.items() for line in consequences(*each)]
        title = action.capitalize()
        return confirmation_page(admin, request, form, title, intro, title, consequences=lines)
    shared = {"action": action, "author_id": request.user.pk, **form.cleaned_data}
    report = RulingReport(*map(competition_of, subjects))
    made = rulings.append_all(Ruling(**shared, **{field: subject}) for subject in subjects)
    admin.message_user(request, report.text(made))
    return None
