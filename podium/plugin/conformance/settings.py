"""The conformance checks that apply to every plugin."""

import tomllib
from typing import Any

import tomli_w

from competitions.setup.competition_file import without_nulls
from podium.plugin.conformance.check import Subject, require


def what_it_declares_is_there(subject: Subject[Any]) -> None:
    assert subject.plugin  # raises Breach if the class has defects


def it_describes_itself(subject: Subject[Any]) -> None:
    require(type(subject.plugin).summary(), "Give its class a docstring. Teams read the first line.")
    version = subject.plugin.version
    require(isinstance(version, str) and version, f"Its version must be text, not {version!r}.")


def its_settings_survive_being_stored(subject: Subject[Any]) -> None:
    settings = subject.plugin.settings()
    stored = tomllib.loads(tomli_w.dumps(without_nulls(settings)))
    again = subject.plugin.configured(stored).settings()
    for name, value in settings.items():
        require(again[name] == value, f"Its setting {name} is {value!r}, and comes back as {again[name]!r}.")


CHECKS = (what_it_declares_is_there, it_describes_itself, its_settings_survive_being_stored)
