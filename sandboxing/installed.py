"""Loads plugins from entry points. It lives here because this is the lowest package that needs it."""

import re
import traceback
from functools import cached_property
from importlib import metadata
from typing import Any

PODIUM = "podium"


class Unusable(Exception):
    """An entry point is missing, installed twice, made for another version of Podium, or broken.

    `brief` says which, and is safe to show in public. The full text adds the cause, which may name paths.
    """

    def __init__(self, brief: str, cause: str = "") -> None:
        super().__init__(f"{brief} {cause}".strip())
        self.brief, self.cause = brief, cause


class Group:
    """The entry points of one group, such as "podium.sandboxes"."""

    def __init__(self, noun: str, group: str) -> None:
        self.noun, self.group = noun, group

    @cached_property
    def _points(self) -> dict[str, list[metadata.EntryPoint]]:
        found: dict[str, list[metadata.EntryPoint]] = {}
        for point in metadata.entry_points(group=self.group):
            found.setdefault(point.name, []).append(point)
        return found

    def names(self) -> list[str]:
        return sorted(self._points)

    def packages(self, name: str) -> list[str]:
        """Return the packages that provide this name, with their versions."""
        return sorted(f"{each.dist.name} {each.dist.version}" for each in self._points[name] if each.dist)

    def imported(self, name: str) -> Any:
        """Load the entry point, or raise Unusable. A duplicate name is refused: the wrong one could judge."""
        if name not in self._points:
            raise Unusable(f"No {self.noun} {name!r} is installed.", f"There is: {', '.join(self.names())}.")
        (point, *duplicates), subject = self._points[name], f"The {self.noun} {name!r}"
        if duplicates:
            cause = f"It is offered by {' and by '.join(self.packages(name))}. Keep one."
            raise Unusable(f"{subject} is installed more than once.", cause)
        try:
            if not (unmet := point.dist and _unmet_requirement(point.dist)):
                return point.load()
        except (Exception, SystemExit) as error:
            raise Unusable(
                f"{subject} does not load.", f"It raised {error!r}{_import_location(error)}."
            ) from error
        cause = f"{self.packages(name)[0]} needs {PODIUM}{unmet}, and this is {metadata.version(PODIUM)}."
        raise Unusable(f"{subject} was made for another version of Podium.", cause)


def _import_location(error: BaseException) -> str:
    """Return the file and line at which a module's import failed, as a phrase."""
    frames = [each for each in traceback.extract_tb(error.__traceback__) if each.name == "<module>"]
    return f", at {frames[-1].filename}:{frames[-1].lineno}" if frames else ""


def _unmet_requirement(package: metadata.Distribution) -> str:
    """Return the package's requirement on Podium's version, under any extra, if it is not met."""
    for line in package.requires or ():
        if re.match(rf"{PODIUM}(?![\w.-])", line, re.IGNORECASE):
            from packaging.requirements import Requirement

            wanted = Requirement(line).specifier
            if not wanted.contains(metadata.version(PODIUM), prereleases=True):
                return str(wanted)
    return ""
