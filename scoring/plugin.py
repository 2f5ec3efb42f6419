"""The base of all four contracts. It is here because this is the lowest package that has one."""

import difflib
import inspect
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.fields import FieldInfo

MAX_FINDINGS = 1000


class SettingsError(ValueError):
    """Settings that a plugin cannot work with. The text says why, for the organizer."""


class Plugin(BaseModel):
    """A plugin is its own settings model: its fields are what an organizer may set.

    A field with `exclude=True` is for the plugin's author alone.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    version: ClassVar[str] = "1"
    """Change it whenever the same input could give another result."""

    extension: ClassVar[str] = ""
    """The name of an extension that the plugin cannot be used without."""

    @classmethod
    def summary(cls) -> str:
        """The first line of its docstring."""
        return inspect.cleandoc(cls.__doc__ or "").partition("\n")[0]

    @classmethod
    def defects(cls) -> list[str]:
        """Where the class is not what its contract asks for, as sentences."""
        declared = {name for base in cls.__mro__ for name in vars(base).get("__class_vars__", ())}
        if fields := sorted(declared & cls.model_fields.keys()):
            return [f"Write `{fields[0]} = ...` with no annotation, which would make it a setting."]
        lacking = {
            *(f"{name}()" for name in cls.__abstractmethods__),
            *(n for n in declared if not hasattr(cls, n)),
        }
        return [f"It lacks {', '.join(sorted(lacking))}."] if lacking else []

    @classmethod
    def setting_fields(cls) -> dict[str, FieldInfo]:
        return {name: field for name, field in cls.model_fields.items() if not field.exclude}

    @classmethod
    def configured(cls, settings: Mapping[str, Any], base: Self | None = None) -> Self:
        """The plugin with these settings, and otherwise those of `base` or its defaults."""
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
        """Every setting in force, as plain data."""
        return self.model_dump(mode="json")


def nearest_name(name: str, known: Iterable[str]) -> str | None:
    by_lower_case = {each.lower(): each for each in known}
    close = difflib.get_close_matches(name[:100].lower(), by_lower_case, n=1)
    return by_lower_case[close[0]] if close else None


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A question that suggests the nearest known name. It is empty if none is near."""
    nearest = nearest_name(name, known)
    return f"Did you mean {nearest}?" if nearest else ""


def explain(error: ValidationError) -> str:
    """pydantic's findings as sentences that begin with the place."""
    if error.error_count() > MAX_FINDINGS:  # an entry can make a million, which would fill the memory
        return f"{error.error_count():,} of its values are wrong."
    sentences = []
    for finding in error.errors():
        place = ".".join(map(str, finding["loc"]))
        message = finding["msg"].removeprefix("Value error, ").rstrip(".")
        sentences.append(f"{place}: {message}." if place else f"{message}.")
    return " ".join(sentences)
