"""Finds the Django apps that extend Podium. It does not import Django, so any command can use it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from sandboxing.installed import Group, Unusable

EXTENSIONS = Group("extension", "podium.extensions")


def disabled_extensions() -> set[str]:
    return set(os.environ.get("PODIUM_DISABLED_EXTENSIONS", "").lower().replace(",", " ").split())


@cache
def extension_apps() -> dict[str, str]:
    """Return the app of each enabled extension, by name. `podium plugins` reports those that do not load."""
    apps = {}
    for name in EXTENSIONS.names():
        if name not in disabled_extensions():
            with suppress(Unusable):
                apps[name] = EXTENSIONS.imported(name).__name__
    return apps


def extension_modules(name: str) -> Iterator[ModuleType]:
    """Import the module of this name, such as "urls", from each extension that has one."""
    modules = (f"{app}.{name}" for app in extension_apps().values())
    return map(import_module, filter(find_spec, modules))
