"""The base class of all four contracts. It lives here because this is the lowest package with one."""

import difflib
import inspect
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.fields import FieldInfo

MAX_ERRORS = 1000


class SettingsError(ValueError):
    """Raised for settings that a plugin cannot work with. The message tells the organizer why."""


class Plugin(BaseModel):
    """The base class of every plugin. It is a pydantic model, and its fields are the organizer's settings.

    A field with `exclude=True` can be set only by the plugin's author.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    version: ClassVar[str] = "1"
    """The plugin's version. Change it whenever the same input could give a different result."""

    extension: ClassVar[str | tuple[str, ...]] = ""
    """The name of an extension that the plugin cannot be used without, or the names of several."""

    @classmethod
    def summary(cls) -> str:
        """Return the first line of the class's docstring."""
        return inspect.cleandoc(cls.__doc__ or "").partition("\n")[0]

    @classmethod
    def defects(cls) -> list[str]:
        """Return a sentence for each way in which the class breaks its contract."""
        declared = {name for base in cls.__mro__ for name in vars(base).get("__class_vars__", ())}
        if fields := sorted(declared & cls.model_fields.keys()):
            return [f"Write `{fields[0]} = ...` with no annotation, which would make it a setting."]
        lacking = {f"{name}()" for name in cls.__abstractmethods__}
        lacking |= {name for name in declared if not hasattr(cls, name)}
        return [f"It lacks {', '.join(sorted(lacking))}."] if lacking else []

    @classmethod
    def setting_fields(cls) -> dict[str, FieldInfo]:
        return {name: field for name, field in cls.model_fields.items() if not field.exclude}

    @classmethod
    def configured(cls, settings: Mapping[str, Any], base: Self | None = None) -> Self:
        """Return the plugin with these settings. Other settings come from `base`, or are the defaults."""
        known = cls.setting_fields()
        if unknown := [name for name in settings if name not in known]:
            choices = f"Its settings are: {', '.join(known)}." if known else "It has no settings."
            advice = f"{did_you_mean(unknown[0], known)} {choices}".strip()
            raise SettingsError(f"{cls.__name__} has no setting {unknown[0]!r}. {advice}")
        try:
            return cls.model_validate({**dict(base or ()), **settings})
        except ValidationError as error:
            raise SettingsError(explain(error)) from None

    def settings(self) -> dict[str, Any]:
        """Return all settings as plain data."""
        return self.model_dump(mode="json")


def nearest_name(name: str, known: Iterable[str]) -> str | None:
    by_lower_case = {each.lower(): each for each in known}
    close = difflib.get_close_matches(name[:100].lower(), by_lower_case, n=1)
    return by_lower_case[close[0]] if close else None


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Return a question that suggests the nearest known name, or "" if no name is close."""
    nearest = nearest_name(name, known)
    return f"Did you mean {nearest}?" if nearest else ""


def explain(error: ValidationError) -> str:
    """Return pydantic's errors as sentences, each beginning with the error's location."""
    if error.error_count() > MAX_ERRORS:  # an entry can make a million, which would fill the memory
        return f"{error.error_count():,} of its values are wrong."
    sentences = []
    for detail in error.errors():
        location = ".".join(map(str, detail["loc"]))
        message = detail["msg"].removeprefix("Value error, ").rstrip(".")
        message += "." * (not message.endswith("?"))
        sentences.append(f"{location}: {message}" if location else message)
    return " ".join(sentences)
