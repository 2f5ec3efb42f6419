"""Lists everything that is installed, with the reason for anything that cannot be used."""

from collections.abc import Iterator
from dataclasses import dataclass

from competitions.plugins.extension_apps import EXTENSIONS, disabled_extensions
from competitions.plugins.registry import CHALLENGES, KINDS, PRESETS, SCHEDULES, SCORINGS, Registry
from competitions.setup.competition_file import Definition
from sandboxing.backends import SANDBOXES, backend
from sandboxing.installed import PODIUM, Group, Unusable
from scoring.plugin import SettingsError


@dataclass(frozen=True)
class Item:
    sort: str
    name: str
    packages: list[str]
    summary: str = ""
    fault: str = ""


def inventory(*, with_own_presets: bool = True) -> Iterator[Item]:
    """Checking Podium's own presets loads large libraries, which a server may never need."""
    for group in (CHALLENGES, KINDS, SCORINGS, SCHEDULES, PRESETS, SANDBOXES, EXTENSIONS):
        for name in group.names():
            is_own = [each.split()[0] for each in group.packages(name)] == [PODIUM]
            if with_own_presets or not (group is PRESETS and is_own):
                yield item_of(group, name)


def item_of(group: Group, name: str) -> Item:
    try:
        return Item(group.noun, name, group.packages(name), summary=_summary(group, name))
    except Unusable as error:
        return Item(group.noun, name, group.packages(name), fault=str(error))


def _summary(group: Group, name: str) -> str:
    if isinstance(group, Registry):
        return str(group.load(name).summary())
    if group is EXTENSIONS:
        is_disabled = name in disabled_extensions()
        return "Disabled." if is_disabled else str(group.imported(name).__doc__ or "").strip()
    if group is SANDBOXES:
        return str(backend(name).__doc__ or "").strip().partition("\n")[0]
    definition = Definition.load(name)
    try:
        definition.assembled()
    except SettingsError as error:
        raise Unusable(f"The preset {name!r} cannot be used.", str(error)) from None
    return definition.description
