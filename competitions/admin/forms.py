"""The forms that change a competition."""

import zoneinfo
from contextlib import suppress
from typing import Any

import disarm
from django import forms
from django.core import signing
from django.core.exceptions import ValidationError
from django.utils import timezone
from unfold.widgets import (
    UnfoldAdminFileFieldWidget,
    UnfoldAdminSelectWidget,
    UnfoldAdminTextareaWidget,
    UnfoldAdminTextInputWidget,
    UnfoldBooleanSwitchWidget,
)

from challenges.files import pictures
from competitions import extensions
from competitions.admin.fields import ListField, LocalDateTimeField, TableField, TextField
from competitions.admin.settings_form import SettingsField, show_settings
from competitions.admin.stale_form_guard import StampedForm
from competitions.models import Competition, Phase, Problem
from competitions.models.competition import time_zones
from competitions.models.phase import validate_calendar
from competitions.phases import planned_times
from competitions.plugins.plugin_set import kind_for
from competitions.plugins.registry import CHALLENGES, KINDS, SCHEDULES, SCORINGS
from competitions.schedules.contract import Purpose
from competitions.setup import images
from competitions.setup.definitions import define
from competitions.setup.policy_versions import is_locked
from scoring.plugin import SettingsError

MARKDOWN_HELP = "Markdown. To show an image, upload it under Images, and write ![Its description](NAME)."
SWITCH_HELP = (
    "After you switch plugins and save, the new one's settings appear here. Those it shares are kept."
)


def select(values: list[str], **options: Any) -> forms.ChoiceField:
    choices = [(each, each) for each in values]
    return forms.ChoiceField(choices=choices, widget=UnfoldAdminSelectWidget, **options)


def own_plugin_field(names: list[str]) -> forms.ChoiceField:
    choices = [("", "The competition's"), *((each, each) for each in names)]
    return forms.ChoiceField(
        choices=choices, required=False, widget=UnfoldAdminSelectWidget, help_text=SWITCH_HELP
    )


def slug_field() -> forms.SlugField:
    hint = "The name in URLs. Leave empty to make it from the title."
    return forms.SlugField(required=False, max_length=50, widget=UnfoldAdminTextInputWidget, help_text=hint)


def slug_from(title: str, fallback: str) -> str:
    """Make a slug from a title in any script. It is short enough for a number to be added."""
    return disarm.slugify(title.replace("'", ""))[:45].strip("-") or fallback


class CompetitionForm(StampedForm):
    time_zone = select(time_zones(), help_text="The times of phases are typed and shown in this zone.")
    rules = TextField(
        required=False,
        widget=UnfoldAdminTextareaWidget,
        help_text=f"{MARKDOWN_HELP} The rules page adds all settings.",
    )
    kind = select(KINDS.names(), label="Submission kind", help_text=SWITCH_HELP)
    kind_settings = SettingsField()
    scoring = select(SCORINGS.names(), help_text=SWITCH_HELP)
    scoring_settings = SettingsField()
    schedule = select(SCHEDULES.names(), help_text=SWITCH_HELP)
    schedule_settings = SettingsField()
    announcement = forms.CharField(
        required=False,
        max_length=500,
        widget=UnfoldAdminTextInputWidget,
        help_text="What the teams are told, if this save changes a locked policy.",
    )
    terms = TextField(
        required=False,
        max_length=100_000,
        widget=UnfoldAdminTextareaWidget({"rows": 5}),
        help_text="Markdown. A team cannot enter until each member has accepted them, also after a change.",
    )
    are_terms_minor = forms.BooleanField(
        label="This change to the terms is a minor correction",
        required=False,
        widget=UnfoldBooleanSwitchWidget,
        help_text="Then nobody has to accept them again.",
    )
    save_error: str | None = None  # an error that was found only after all forms were saved

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        own_kind = None
        with suppress(SettingsError):
            wanted = CHALLENGES.load(self.instance.problems.all()[0].challenge).entry
            own_kind = kind_for(wanted, KINDS.load(self.instance.kind))
        show_settings(self, "kind", "kind_settings", KINDS, own_kind)
        show_settings(self, "scoring", "scoring_settings", SCORINGS)
        show_settings(self, "schedule", "schedule_settings", SCHEDULES)
        if is_locked(self.instance):
            _disable(self, "locks_policies")

    def stored_values(self) -> str:
        return define(self.instance, with_seeds=True).to_toml()

    def clean(self) -> None:
        super().clean()
        if self.save_error:
            raise ValidationError(self.save_error)


class ProblemForm(forms.ModelForm):  # type: ignore[type-arg]
    challenge = select(["", *CHALLENGES.names()], help_text=SWITCH_HELP)
    settings = SettingsField()

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        if self.instance.pk and self.instance.runs.exclude(purpose=Purpose.CHECK).exists():
            _disable(self, "slug", "challenge")
        elif self.instance.pk and any(each.locks_challenge(self.instance) for each in extensions.installed()):
            _disable(self, "challenge")
        show_settings(self, "challenge", "settings", CHALLENGES)


class TitledForm(forms.ModelForm):  # type: ignore[type-arg]
    slug = slug_field()

    def clean_slug(self) -> str:
        title, fallback = self.cleaned_data.get("title", ""), self.instance._meta.model_name
        return self.cleaned_data["slug"] or slug_from(title, fallback)


class PageForm(TitledForm):
    text = TextField(max_length=100_000, widget=UnfoldAdminTextareaWidget, help_text=MARKDOWN_HELP)


class ImageForm(forms.ModelForm):  # type: ignore[type-arg]
    file = forms.FileField(
        required=False,
        widget=UnfoldAdminFileFieldWidget({"accept": ".png,.jpg,.jpeg,.gif,.webp"}),
        help_text=f"PNG, JPEG, GIF or WebP, of up to {pictures.MAX_MIB} MiB.",
    )
    name = forms.CharField(
        required=False,
        max_length=80,
        widget=UnfoldAdminTextInputWidget,
        help_text="Its name in Markdown. Leave empty to use the file's name.",
    )

    # A browser clears a file field, so this keeps the upload while the organizer fixes another error.
    received = forms.CharField(required=False, widget=forms.HiddenInput)

    def clean(self) -> None:
        super().clean()
        image, name = self.instance, self.instance.name
        if file := self.cleaned_data.get("file"):
            try:
                images.fill(image, file.read(pictures.MAX_MIB * 2**20 + 1))
            except SettingsError as error:
                raise ValidationError({"file": str(error)}) from None
            name = file.name
        elif received := self.cleaned_data.get("received"):
            with suppress(signing.BadSignature):
                name, image.digest, image.media_type = signing.loads(received, salt=__name__)
        if not image.digest:
            raise ValidationError({"file": "Choose an image."})
        self.cleaned_data["name"] = name = images.safe_name(self.cleaned_data.get("name") or name)
        if file:
            received = signing.dumps([name, image.digest, image.media_type], salt=__name__)
            self.data = self.data.copy()  # type: ignore[attr-defined]
            self.data.update({self.add_prefix("name"): name, self.add_prefix("received"): received})


class ImageFormSet(forms.BaseInlineFormSet):  # type: ignore[type-arg]
    def clean(self) -> None:
        super().clean()
        uses = [each.cleaned_data.get("use") for each in self.forms if not each.cleaned_data.get("DELETE")]
        for use in (each for each in ("logo", "banner") if uses.count(each) > 1):
            raise ValidationError(f"Only one image can be the {use}.")


class DivisionForm(TitledForm):
    pass


class PhaseForm(TitledForm):
    seeds = ListField(
        label="Hidden seeds",
        required=False,
        widget=UnfoldAdminTextareaWidget({"rows": 2, "style": "font-family: monospace"}),
        help_text="Separate with commas, or leave empty for random seeds. The first submission locks them.",
    )

    scoring = own_plugin_field(SCORINGS.names())
    scoring_settings = SettingsField()
    schedule = own_plugin_field(SCHEDULES.names())
    schedule_settings = SettingsField()
    problem_settings = TableField(
        help_text='The settings of a problem that differ in this phase, as lines such as "PROBLEM.seats = 2".'
    )

    def __init__(self, *arguments: Any, zone: str = "UTC", **options: Any) -> None:
        """`zone` is the time zone that the page was shown in. Typed times use the submitted time zone."""
        super().__init__(*arguments, **options)
        self.zone = chosen if (chosen := self.data.get("time_zone", "")) in time_zones() else zone
        for name, field in self.fields.items():
            if isinstance(field, LocalDateTimeField):
                field.shown_in, field.stored = zoneinfo.ZoneInfo(zone), getattr(self.instance, name)
                field.typed_in = zoneinfo.ZoneInfo(self.zone)
                field.help_text = f"In {zone}. {field.help_text}"
        show_settings(self, "scoring", "scoring_settings", SCORINGS)
        show_settings(self, "schedule", "schedule_settings", SCHEDULES)
        for name in self.fields.keys() & {"admits", "practice_limit"}:
            self.fields[name].required = False
        if self.instance.pk and (self.instance.submissions.exists() or self.instance.has_open_seeds):
            _disable(self, "seeds", "is_blind")  # results on different seeds cannot share a board
        if self.instance.has_open_seeds:
            _disable(self, *planned_times.TIMES)

    def clean_admits(self) -> int:
        return self.cleaned_data["admits"] or 0

    def clean_practice_limit(self) -> int:
        return self.cleaned_data["practice_limit"] or 0

    def clean_problem_settings(self) -> dict[str, Any]:
        settings: dict[str, Any] = self.cleaned_data["problem_settings"]
        if loose := [name for name, each in settings.items() if not isinstance(each, dict)]:
            raise ValidationError(f"Put the problem's slug before each setting, as in PROBLEM.{loose[0]}.")
        return settings

    def clean(self) -> None:
        super().clean()
        changed = set(self.changed_data)
        if "board_frozen_at" in changed:
            self.instance.is_revealed = False
        planned_times.forget(self.instance, changed)
        if changed & set(planned_times.TIMES) and not self.errors:
            typed = Phase(**{name: self.cleaned_data[name] for name in planned_times.TIMES})
            if error := typed.misplaced_freeze(self.zone):
                self.add_error("board_frozen_at", error)


def _disable(form: forms.BaseForm, *names: str) -> None:
    for name in form.fields.keys() & names:
        form.fields[name].disabled = True


class CheckedTogetherFormSet(forms.BaseInlineFormSet):  # type: ignore[type-arg]
    """Once each form is valid, validates together the objects that are not being deleted."""

    def clean(self) -> None:
        super().clean()
        if not any(self.errors):
            kept = (form for form in self.forms if form.cleaned_data and not form.cleaned_data.get("DELETE"))
            self.check_together([form.instance for form in kept])

    def check_together(self, objects: list[Any]) -> None:
        raise NotImplementedError


class ProblemFormSet(CheckedTogetherFormSet):
    def check_together(self, objects: list[Problem]) -> None:
        try:
            self.instance.plugins_with(objects).check_installed()
        except SettingsError as error:
            raise ValidationError(str(error)) from None


class PhaseFormSet(CheckedTogetherFormSet):
    def get_form_kwargs(self, index: int | None) -> dict[str, Any]:
        """Make a new phase start when the last phase ends, with the same source audience."""
        saved = Competition.objects.get(pk=self.instance.pk)  # the instance has what was just typed
        last = saved.phases.last()
        options = super().get_form_kwargs(index) | {"zone": saved.time_zone}
        if last and (index is None or index >= self.initial_form_count()):
            start = last.ends_at if last.ends_at and last.ends_at > timezone.now() else None
            options["initial"] = {"source_audience": last.source_audience, "starts_at": start}
        return options

    def check_together(self, objects: list[Phase]) -> None:
        validate_calendar(objects)
        for form in self.forms if self.instance.is_draft else ():
            if (
                "starts_at" in form.changed_data
                and form.instance in objects
                and form.instance.starts_at < timezone.now()
            ):
                raise ValidationError(
                    f"The start of {form.instance} has passed. Choose a later time. "
                    'To start at once, choose "Open and start now" in the checklist.'
                )
        edited = [form.instance for form in self.forms if {"starts_at", "is_blind"} & set(form.changed_data)]
        for phase in (each for each in objects if each.is_blind and not each.is_seated and each in edited):
            if phase.starts_at <= timezone.now() and not self.instance.is_draft:
                raise ValidationError(
                    f"The start of {phase} has passed, so it would start at once, before teams can choose "
                    "their entries. Choose a later time. You can still start it early in the control room."
                )
