"""Making a competition: from a preset, from another one, or from a file."""

from typing import Any

from django import forms
from django.db import transaction
from django.http import HttpRequest
from django.utils.text import slugify
from unfold import widgets

from competitions import audit
from competitions.admin.forms import SLUG_HELP, select
from competitions.models import Competition
from competitions.models.competition import time_zones
from competitions.phases import timing
from competitions.setup import checklist, definitions
from competitions.setup.competition_file import Definition, usable_presets
from competitions.teams.sessions import organized_by
from scoring.plugin import SettingsError

CLONE = "clone:"


class NewCompetitionForm(forms.Form):
    preset = forms.ChoiceField(
        label="Start from",
        initial="frontier",
        widget=widgets.UnfoldAdminSelectWidget,
        help_text="A copy has the settings, planned times, pages, cases and briefs. "
        "It has new seeds and no teams.",
    )
    file = forms.FileField(
        label="Or a TOML file, or an exported zip",
        required=False,
        widget=widgets.UnfoldAdminFileFieldWidget({"accept": ".toml,.zip"}),
    )
    title = forms.CharField(max_length=120, widget=widgets.UnfoldAdminTextInputWidget)
    slug = forms.SlugField(
        required=False,
        max_length=50,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text=SLUG_HELP,
    )
    time_zone = select(
        ["", *time_zones()], required=False, help_text="Empty means that of what it starts from."
    )

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.POST or None, request.FILES or None, initial=request.GET.dict())
        self._user: Any = request.user
        self._own = {f"{CLONE}{each.slug}": each for each in organized_by(request.user)}
        presets = [(name, f"{name}: {each.description}") for name, each in usable_presets().items()]
        copies = [(key, each.title) for key, each in self._own.items()]
        self.fields["preset"].choices = [("A preset", presets), *([("A copy of", copies)] if copies else [])]  # type: ignore[attr-defined]

    def create(self) -> Competition | None:
        """A draft, with its checklist under way. Without one, the form has its errors."""
        try:
            return self._create(**self.cleaned_data) if self.is_valid() else None
        except SettingsError as error:
            self.add_error(None, str(error))
            return None

    @transaction.atomic
    def _create(self, preset: str, file: Any, title: str, slug: str, time_zone: str) -> Competition:
        like = None if file else self._own.get(preset)
        if file:
            definition, origin = Definition.read(file), file.name
        else:
            definition, origin = (
                definitions.define_copy(like) if like else Definition.load(preset),
                like or preset,
            )
        definition.title, definition.slug = title, slug or slugify(title)[:50] or definition.slug
        definition.time_zone = time_zone or definition.time_zone
        competition = definitions.create_competition(definition, is_draft=True, like=like)
        if not file:
            timing.start_now(competition)
        competition.organizers.create(user=self._user)
        audit.note(competition.pk, self._user, f"Made the competition from {origin}.")
        checklist.run_references(competition)
        return competition
