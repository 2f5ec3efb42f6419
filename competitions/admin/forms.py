"""The forms that make and change a competition."""

import re
import zoneinfo
from typing import Any

import tomli_w
from django import forms
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.html import format_html_join
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextareaWidget

from competitions.definition import Definition, parse_toml, preset_names
from competitions.models import Competition, Phase, Problem
from competitions.models.competition import validate_calendar
from competitions.plugins import CHALLENGES, KINDS, SCHEDULES, SCORINGS, Registry
from competitions.services.definitions import create_competition
from scoring.plugin import SettingsError


def _select(values: list[str], **options: Any) -> forms.ChoiceField:
    return forms.ChoiceField(
        choices=[(each, each) for each in values], widget=UnfoldAdminSelectWidget, **options
    )


def _time_zone_field() -> forms.ChoiceField:
    help_text = "Phases are typed and shown in it."
    return _select(sorted(zoneinfo.available_timezones()), initial="UTC", help_text=help_text)


class SettingsField(forms.CharField):
    """A plugin's settings, a `name = value` line for each."""

    def __init__(self, **options: Any) -> None:
        widget = UnfoldAdminTextareaWidget(
            {"rows": 8, "style": "font-family: monospace", "spellcheck": "false"}
        )
        super().__init__(required=False, widget=widget, **options)

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return tomli_w.dumps({name: each for name, each in value.items() if each is not None})
        return value

    def to_python(self, value: Any) -> Any:
        try:
            return parse_toml(value or "")
        except SettingsError as error:
            raise ValidationError(str(error)) from None

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.to_python(self.prepare_value(initial)), data)

    def describe(self, registry: Registry[Any], name: str) -> None:
        """Use the plugin's own descriptions as help."""
        try:
            fields = registry.load(name).setting_fields()
        except SettingsError:
            return  # saving says what is wrong
        lines = ((setting, field.description or "") for setting, field in fields.items())
        self.help_text = format_html_join("", "<b>{}</b>: {}<br>", lines)


class SeedsField(forms.CharField):
    def __init__(self) -> None:
        super().__init__(
            label="Hidden seeds",
            required=False,
            widget=UnfoldAdminTextareaWidget({"rows": 3, "style": "font-family: monospace"}),
            help_text="One a line, or with commas. Empty means random. The first submission fixes them.",
        )

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        return list(filter(None, map(str.strip, re.split("[,\n]", self.prepare_value(value) or ""))))


class NewCompetitionForm(forms.ModelForm):  # type: ignore[type-arg]
    preset = _select(preset_names(), help_text="It opens at once. The next page lets you change all of it.")
    time_zone = _time_zone_field()

    class Meta:
        model = Competition
        fields = ("preset", "title", "slug", "time_zone")

    def clean(self) -> None:
        if not self.errors:
            with transaction.atomic():  # a dry run, so that a preset that cannot work says why
                try:
                    self.create()
                except SettingsError as error:
                    raise ValidationError(str(error)) from None
                transaction.set_rollback(True)

    def create(self) -> Competition:
        chosen = {name: self.cleaned_data[name] for name in ("title", "slug", "time_zone")}
        return create_competition(Definition.load(self.cleaned_data["preset"]).model_copy(update=chosen))


class CompetitionForm(forms.ModelForm):  # type: ignore[type-arg]
    time_zone = _time_zone_field()
    kind = _select(KINDS.names(), label="Submission kind")
    kind_settings = SettingsField(label="Submission settings")
    scoring = _select(SCORINGS.names())
    scoring_settings = SettingsField()
    schedule = _select(SCHEDULES.names())
    schedule_settings = SettingsField()

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for name, registry in (("kind", KINDS), ("scoring", SCORINGS), ("schedule", SCHEDULES)):
            if isinstance(field := self.fields.get(f"{name}_settings"), SettingsField):
                field.describe(registry, getattr(self.instance, name))

    def clean_rules(self) -> str:
        return str(self.cleaned_data["rules"]).replace("\r\n", "\n")


class ProblemForm(forms.ModelForm):  # type: ignore[type-arg]
    challenge = _select(CHALLENGES.names())
    settings = SettingsField()

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        if isinstance(field := self.fields.get("settings"), SettingsField):
            field.describe(CHALLENGES, self.instance.challenge)
        if self.instance.pk and self.instance.runs.exists():
            _fix(self, "slug", "challenge")


class PhaseForm(forms.ModelForm):  # type: ignore[type-arg]
    seeds = SeedsField()

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        if self.instance.pk and self.instance.submissions.exists():
            _fix(self, "seeds")  # results on different seeds cannot share a board

    def clean(self) -> None:
        """The page was shown in the old time zone. A time that was typed is meant in the one chosen on it."""
        super().clean()
        if (zone := self.data.get("time_zone")) in zoneinfo.available_timezones():
            for name in {"starts_at", "ends_at"}.intersection(self.changed_data):
                if typed := self.cleaned_data.get(name):
                    self.cleaned_data[name] = typed.replace(tzinfo=zoneinfo.ZoneInfo(zone))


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
            self.instance.format_with(records).check_installed()
        except SettingsError as error:
            raise ValidationError(str(error)) from None


class PhaseFormSet(WholeFormSet):
    def check_together(self, records: list[Phase]) -> None:
        validate_calendar(records)
