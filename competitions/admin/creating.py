"""The form that creates a competition from a preset, another competition or a file."""

from typing import Any

from django import forms
from django.db import transaction
from django.http import HttpRequest
from unfold import widgets

from competitions import audit
from competitions.admin.fields import FilesField
from competitions.admin.forms import select, slug_field, slug_from
from competitions.models import Competition
from competitions.models.competition import time_zones
from competitions.phases import timing
from competitions.setup import checklist, definitions
from competitions.setup.competition_file import Definition, usable_presets
from competitions.teams.sessions import organized_by
from scoring.plugin import SettingsError

CLONE_PREFIX = "clone:"


class NewCompetitionForm(forms.Form):
    preset = forms.ChoiceField(
        label="Start from",
        initial="frontier",
        widget=widgets.UnfoldAdminSelectWidget,
        help_text="A copy has the settings, planned times, pages, cases and briefs. "
        "It has new seeds and no teams.",
    )
    file = forms.FileField(
        label="Or a TOML file, an exported zip or a Codabench bundle",
        required=False,
        widget=widgets.UnfoldAdminFileFieldWidget({"accept": ".toml,.zip"}),
    )
    packages = FilesField(
        label="Problem packages",
        required=False,
        help_text="For icpc, subtasks or optimize: zips that replace the example problems. They become A, B "
        "and so on, in the order of their names.",
    )
    title = forms.CharField(max_length=120, widget=widgets.UnfoldAdminTextInputWidget)
    slug = slug_field()
    time_zone = select(["", *time_zones()], required=False, help_text="Leave empty to keep the original's.")

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.POST or None, request.FILES or None, initial=request.GET.dict())
        self._user: Any = request.user
        self.notes: list[str] = []  # what an import could not carry over
        self._copyable = {f"{CLONE_PREFIX}{each.slug}": each for each in organized_by(request.user)}
        presets = [(name, f"{name}: {each.description}") for name, each in usable_presets().items()]
        copies = [(key, each.title) for key, each in self._copyable.items()]
        self.fields["preset"].choices = [("A preset", presets), *([("A copy of", copies)] if copies else [])]  # type: ignore[attr-defined]

    def create(self) -> Competition | None:
        """Create a draft and start its reference runs. On failure, return None and keep the errors."""
        try:
            return self._create(**self.cleaned_data) if self.is_valid() else None
        except SettingsError as error:
            self.add_error(None, str(error))
            return None

    def _create(
        self, preset: str, file: Any, packages: list[tuple[str, bytes]], title: str, slug: str, time_zone: str
    ) -> Competition:
        original = None if file else self._copyable.get(preset)
        if file:
            definition, origin = Definition.read(file), file.name
        else:
            definition = definitions.define_copy(original) if original else Definition.load(preset)
            origin = original or preset
        definition.title, definition.slug = title, slug or _free_slug(slug_from(title, definition.slug))
        definition.time_zone = time_zone or definition.time_zone
        if packages:
            if original:
                raise SettingsError(
                    "A copy keeps its problems. Add packages to it afterwards, under Problems."
                )
            definition.use_packages(packages)
        prepared = definitions.prepare(definition)
        with transaction.atomic():
            competition = definitions.create_competition(
                definition, is_draft=True, like=original, prepared=prepared
            )
            if not (file and definition.phases[0].starts_at):
                timing.start_tomorrow(competition)
            competition.organizers.create(user=self._user)
            audit.note(competition.pk, self._user, f"Made the competition from {origin}.")
            for note in definition.notes:
                audit.note(competition.pk, self._user, note)
            checklist.run_references(competition)
        self.notes = definition.notes
        return competition


def _free_slug(slug: str) -> str:
    taken = set(Competition.objects.filter(slug__startswith=slug).values_list("slug", flat=True))
    return next(
        each for each in (slug, *(f"{slug}-{n}" for n in range(2, len(taken) + 2))) if each not in taken
    )
