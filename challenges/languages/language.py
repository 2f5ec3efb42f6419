"""A language's definition, and the languages that this installation knows."""

import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from challenges.files.documents import text_of
from scoring.plugin import SettingsError, did_you_mean, explain

BUILT_IN = Path(__file__).with_name("languages.toml")
VARIABLE = "PODIUM_LANGUAGES"


class Language(BaseModel):
    """How to recognize, compile and run programs in one language. Commands are for `sh`."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    name: str
    title: str = Field(pattern=r"^[^,]{1,40}$")
    suffixes: tuple[str, ...] = Field(min_length=1)
    includes: tuple[str, ...] = ()  # other languages whose files its compiler takes too
    tools: tuple[str, ...] = ()  # the programs that a worker needs
    home: str = ""  # a command that prints the folder in which it is installed
    paths: tuple[str, ...] = ()  # what the sandbox needs of the installation: patterns, absolute or in `home`
    environment: Mapping[str, str] = {}
    main: tuple[str, ...] = ()  # the usual names of the main file
    main_pattern: re.Pattern[str] | None = None  # recognizes a main file of another name
    compile: str = ""
    run: str
    sample: str = ""  # a program that prints "ok"

    @property
    def sample_name(self) -> str:
        return next(iter(self.main), f"main{self.suffixes[0]}")


def languages() -> dict[str, Language]:
    """Return the languages by name: the built-in ones, with the operator's changes. Raises SettingsError."""
    return _languages(os.environ.get(VARIABLE, "").strip())


def named(names: Iterable[str]) -> list[Language]:
    """Return the languages with these names or titles, or all if there is none. Raises SettingsError."""
    known = {key.lower(): each for each in languages().values() for key in (each.title, each.name)}
    if unknown := [name for name in names if name.lower() not in known]:
        advice = did_you_mean(unknown[0], languages()) or f"There is: {', '.join(languages())}."
        raise SettingsError(f"There is no language {unknown[0]!r}. {advice}")
    return [known[name.lower()] for name in names] or list(languages().values())


@cache
def _languages(own_file: str) -> dict[str, Language]:
    tables: dict[str, Any] = tomllib.loads(BUILT_IN.read_text(encoding="utf-8"))
    place = f"In {own_file}, which {VARIABLE} names"
    try:
        own = tomllib.loads(text_of("The file", Path(own_file).read_bytes())) if own_file else {}
    except (OSError, ValueError) as error:
        raise SettingsError(f"{place}: {error}") from None
    for name, table in own.items():
        if not isinstance(table, dict):
            raise SettingsError(f"{place}: put {name} under a language's header, such as [kotlin].")
        tables[name] = tables.get(name, {}) | table
    found = {}
    for name, table in tables.items():
        try:
            found[name] = Language.model_validate(table | {"name": name})
        except ValidationError as error:
            raise SettingsError(f"{place}, under [{name}]: {explain(error)}") from None
    return found
