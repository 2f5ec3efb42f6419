"""Form fields that return their initial value exactly, unless the user changed it."""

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
    """A dictionary, edited as TOML `name = value` lines."""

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
    """A value that has no simpler field, edited as the TOML line `value = ...`."""

    def prepare_value(self, value: Any) -> Any:
        return value if isinstance(value, str) else super().prepare_value({"value": value})

    def to_python(self, value: Any) -> Any:
        return super().to_python(value).get("value")


class TextField(forms.CharField):
    """Text that is kept as typed, except that a browser's CRLF line ends become LF."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**{**options, "strip": False})

    def prepare_value(self, value: Any) -> Any:
        """Add a newline before a leading one, because browsers drop a textarea's first newline."""
        return f"\n{value}" if value and value[0] in "\r\n" else value

    def to_python(self, value: Any) -> Any:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class LocalDateTimeField(forms.Field):
    """A local date and time. An unchanged value keeps its instant, even in an hour that DST repeats."""

    shown_in: tzinfo = UTC
    typed_in: tzinfo = UTC
    stored: datetime | None = None

    def __init__(self, **options: Any) -> None:
        widget = widgets.UnfoldAdminTextInputWidget({"type": "datetime-local", "step": 1})
        options = {name: options[name] for name in ("label", "help_text", "required")}
        super().__init__(widget=widget, **options)

    def prepare_value(self, value: Any) -> Any:
        return self._local_time(value).isoformat() if isinstance(value, datetime) else value

    def to_python(self, value: Any) -> datetime | None:
        if isinstance(value, datetime):  # a disabled field is given its stored value
            return value
        if not value:
            return None
        try:
            typed = parse_time(value)
            if self.stored and typed == self._local_time(self.stored):
                return self.stored
            return to_utc(typed, self.typed_in)
        except ValueError as error:
            raise ValidationError(str(error)) from None

    def _local_time(self, moment: datetime) -> datetime:
        return moment.astimezone(self.shown_in).replace(tzinfo=None, microsecond=0)


class _FilesWidget(widgets.UnfoldAdminFileFieldWidget):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    """Any number of files. The value is a list of (name, content), in the order of the names."""

    def __init__(self, accept: str = ".zip,.kpp", **options: Any) -> None:
        super().__init__(widget=_FilesWidget({"accept": accept} if accept else None), **options)

    def clean(self, data: Any, initial: Any = None) -> list[tuple[str, bytes]]:
        files = [forms.FileField.clean(self, each) for each in data or [None]]
        return sorted((each.name, each.read()) for each in files if each)


def plain_number(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value
