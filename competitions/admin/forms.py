"""The forms that change a competition."""

import zoneinfo
from contextlib import suppress
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.text import slugify
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextareaWidget, UnfoldAdminTextInputWidget

from competitions import extensions
from competitions.admin.fields import ListField, MomentField, TextField
from competitions.admin.settings_form import SettingsField, show_settings
from competitions.admin.stamped_form import StampedForm
from competitions.models import Competition, Phase, Problem
from competitions.models.competition import time_zones, validate_calendar
from competitions.phases import planned_times
from competitions.plugins.registry import CHALLENGES, KINDS, SCHEDULES, SCORINGS
from competitions.schedules.contract import Purpose
from competitions.setup.definitions import define
from competitions.setup.policy_versions import is_locked
from scoring.plugin import SettingsError

SLUG_HELP = "Its name in addresses. Empty means that it is made from the title."
SWITCHING = "Another one starts from its own defaults, which show here once you have saved."


def select(values: list[str], **options: Any) -> forms.ChoiceField:
    return forms.ChoiceField(
        choices=[(each, each) for each in values], widget=UnfoldAdminSelectWidget, **options
    )


class CompetitionForm(StampedForm):
    time_zone = select(time_zones(), help_text="Phases are typed and shown in it.")
    rules = TextField(
        required=False,
        widget=UnfoldAdminTextareaWidget,
        help_text="Markdown. The rules page adds all settings.",
    )
    kind = select(KINDS.names(), label="Submission kind", help_text=SWITCHING)
    kind_settings = SettingsField()
    scoring = select(SCORINGS.names(), help_text=SWITCHING)
    scoring_settings = SettingsField()
    schedule = select(SCHEDULES.names(), help_text=SWITCHING)
    schedule_settings = SettingsField()
    announcement = forms.CharField(
        required=False,
        max_length=500,
        widget=UnfoldAdminTextInputWidget,
        help_text="What the teams are told, if this save changes a locked policy.",
    )
    refusal: str | None = None  # what showed only once all of it was saved

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        own_kind = None
        with suppress(SettingsError):
            own_kind = CHALLENGES.load(self.instance.problems.all()[0].challenge).entry
        show_settings(self, "kind", "kind_settings", KINDS, own_kind)
        show_settings(self, "scoring", "scoring_settings", SCORINGS)
        show_settings(self, "schedule", "schedule_settings", SCHEDULES)
        if is_locked(self.instance):
            _fix(self, "locks_policies")

    def stored_values(self) -> str:
        return define(self.instance, with_seeds=True).to_toml()

    def clean(self) -> None:
        super().clean()
        if self.refusal:
            raise ValidationError(self.refusal)


class ProblemForm(forms.ModelForm):  # type: ignore[type-arg]
    challenge = select(["", *CHALLENGES.names()], help_text=SWITCHING)
    settings = SettingsField()

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        if self.instance.pk and self.instance.runs.exclude(purpose=Purpose.CHECK).exists():
            _fix(self, "slug", "challenge")
        elif self.instance.pk and any(each.locks_challenge(self.instance) for each in extensions.installed()):
            _fix(self, "challenge")
        show_settings(self, "challenge", "settings", CHALLENGES)


class TitledForm(forms.ModelForm):  # type: ignore[type-arg]
    slug = forms.SlugField(
        required=False, max_length=50, widget=UnfoldAdminTextInputWidget, help_text=SLUG_HELP
    )

    def clean_slug(self) -> str:
        made = self.cleaned_data["slug"] or slugify(self.cleaned_data.get("title", ""))[:50]
        if not made:
            raise ValidationError("Give it a name in Latin letters.")
        return str(made)


class PageForm(TitledForm):
    text = TextField(max_length=100_000, widget=UnfoldAdminTextareaWidget, help_text="Markdown.")


class PhaseForm(TitledForm):
    seeds = ListField(
        label="Hidden seeds",
        required=False,
        widget=UnfoldAdminTextareaWidget({"rows": 2, "style": "font-family: monospace"}),
        help_text="With commas between them. Empty means random. The first submission fixes them.",
    )

    def __init__(self, *arguments: Any, zone: str = "UTC", **options: Any) -> None:
        """The page was shown in `zone`. A time that was typed is meant in the one that was chosen on it."""
        super().__init__(*arguments, **options)
        self.zone = chosen if (chosen := self.data.get("time_zone", "")) in time_zones() else zone
        for name, field in self.fields.items():
            if isinstance(field, MomentField):
                field.shown_in, field.stored = zoneinfo.ZoneInfo(zone), getattr(self.instance, name)
                field.typed_in = zoneinfo.ZoneInfo(self.zone)
                field.help_text = f"In {zone}. {field.help_text}"
        if self.instance.pk and (self.instance.submissions.exists() or self.instance.has_open_seeds):
            _fix(self, "seeds", "is_blind")  # results on different seeds cannot share a board
        if self.instance.has_open_seeds:
            _fix(self, *planned_times.TIMES)

    def clean(self) -> None:
        super().clean()
        changed = set(self.changed_data)
        if "board_frozen_at" in changed:
            self.instance.is_revealed = False
        planned_times.forget(self.instance, changed)
        if changed & set(planned_times.TIMES) and not self.errors:
            typed = Phase(**{name: self.cleaned_data[name] for name in planned_times.TIMES})
            if fault := typed.misplaced_freeze(self.zone):
                self.add_error("board_frozen_at", fault)


def _fix(form: forms.BaseForm, *names: str) -> None:
    for name in form.fields.keys() & names:
        form.fields[name].disabled = True


class WholeFormSet(forms.BaseInlineFormSet):  # type: ignore[type-arg]
    """Checks the records that would remain, together, once each is valid by itself."""

    def clean(self) -> None:
        super().clean()
        if not any(self.errors):
            kept = (form for form in self.forms if form.cleaned_data and not form.cleaned_data.get("DELETE"))
            self.check_together([form.instance for form in kept])

    def check_together(self, records: list[Any]) -> None:
        raise NotImplementedError


class ProblemFormSet(WholeFormSet):
    def check_together(self, records: list[Problem]) -> None:
        try:
            self.instance.plugins_with(records).check_installed()
        except SettingsError as error:
            raise ValidationError(str(error)) from None


class PhaseFormSet(WholeFormSet):
    def get_form_kwargs(self, index: int | None) -> dict[str, Any]:
        """A new phase follows the last one, and keeps entries as private as that does."""
        saved = Competition.objects.get(pk=self.instance.pk)  # the instance has what was just typed
        last = saved.phases.last()
        options = super().get_form_kwargs(index) | {"zone": saved.time_zone}
        if last and (index is None or index >= self.initial_form_count()):
            start = last.ends_at if last.ends_at and last.ends_at > timezone.now() else None
            options["initial"] = {"source_audience": last.source_audience, "starts_at": start}
        return options

    def check_together(self, records: list[Phase]) -> None:
        validate_calendar(records)
        edited = [form.instance for form in self.forms if {"starts_at", "is_blind"} & set(form.changed_data)]
        for phase in (each for each in records if each.is_blind and not each.is_seated and each in edited):
            if phase.starts_at <= timezone.now() and not self.instance.is_draft:
                raise ValidationError(
                    f"The start of {phase} has passed, so it would start at once, before teams can choose "
                    "their entries. Choose a later time. You can still start it early under Controls."
                )
