"""Form fields that give back exactly what they were given, unless it was changed."""

import re
from datetime import UTC, datetime, tzinfo
from typing import Any

import tomli_w
from django import forms
from django.core.exceptions import ValidationError
from unfold import widgets

from competitions.phases.local_times import parse_time, to_utc
from competitions.setup.competition_file import parse_toml, without_nulls
from scoring.plugin import SettingsError


class ListField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return ", ".join(str(plain_number(each)) for each in value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        return list(filter(None, map(str.strip, re.split("[,\n]", self.prepare_value(value) or ""))))

    def has_changed(self, initial: Any, data: Any) -> bool:
        return bool(self.to_python(initial) != self.to_python(data))


class TableField(forms.CharField):
    """For what has no simpler field: `name = value` lines."""

    def __init__(self, **options: Any) -> None:
        style = {"rows": 5, "style": "font-family: monospace", "spellcheck": "false"}
        super().__init__(**{"required": False, "widget": widgets.UnfoldAdminTextareaWidget(style), **options})

    def prepare_value(self, value: Any) -> Any:
        return tomli_w.dumps(without_nulls(value)) if isinstance(value, dict) else value

    def to_python(self, value: Any) -> Any:
        try:
            return parse_toml(value or "")
        except SettingsError as error:
            raise ValidationError(str(error)) from None

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.to_python(self.prepare_value(initial)), data)


class ValueField(TableField):
    """Any other value, as a line that begins with `value =`."""

    def prepare_value(self, value: Any) -> Any:
        return value if isinstance(value, str) else super().prepare_value({"value": value})

    def to_python(self, value: Any) -> Any:
        return super().to_python(value).get("value")


class TextField(forms.CharField):
    """It keeps the text as it is, but for the line ends that a browser changes."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**{**options, "strip": False})

    def prepare_value(self, value: Any) -> Any:
        """A browser drops a line end that a text area begins with."""
        return f"\n{value}" if value and value[0] in "\r\n" else value

    def to_python(self, value: Any) -> Any:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class MomentField(forms.Field):
    """A wall clock's time. One that was not touched keeps its instant, even in an hour that comes twice."""

    shown_in: tzinfo = UTC
    typed_in: tzinfo = UTC
    stored: datetime | None = None

    def __init__(self, **options: Any) -> None:
        widget = widgets.UnfoldAdminTextInputWidget({"type": "datetime-local", "step": 1})
        super().__init__(
            widget=widget, **{name: options[name] for name in ("label", "help_text", "required")}
        )

    def prepare_value(self, value: Any) -> Any:
        return self._on_the_clock(value).isoformat() if isinstance(value, datetime) else value

    def to_python(self, value: Any) -> datetime | None:
        if isinstance(value, datetime):  # a disabled field is given its stored value
            return value
        if not value:
            return None
        try:
            typed = parse_time(value)
            if self.stored and typed == self._on_the_clock(self.stored):
                return self.stored
            return to_utc(typed, self.typed_in)
        except ValueError as error:
            raise ValidationError(str(error)) from None

    def _on_the_clock(self, moment: datetime) -> datetime:
        return moment.astimezone(self.shown_in).replace(tzinfo=None, microsecond=0)


def plain_number(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value
