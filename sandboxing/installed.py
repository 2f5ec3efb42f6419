"""Finds what packages offer by entry points. It is here because this is the lowest package that looks."""

import re
import traceback
from functools import cached_property
from importlib import metadata
from typing import Any

PODIUM = "podium"


class Unusable(Exception):
    """What was asked for is missing, installed twice, made for another Podium, or broken.

    `brief` says which, and is fit for the public. The whole text adds the cause, which may name paths.
    """

    def __init__(self, brief: str, cause: str = "") -> None:
        super().__init__(f"{brief} {cause}".strip())
        self.brief, self.cause = brief, cause


class Group:
    """The entry points of one sort."""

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
        """Those that offer it, with their versions."""
        return sorted(f"{each.dist.name} {each.dist.version}" for each in self._points[name] if each.dist)

    def imported(self, name: str) -> Any:
        """Raises Unusable. Of two with one name neither is taken: the wrong one would judge unnoticed."""
        if name not in self._points:
            raise Unusable(f"No {self.noun} {name!r} is installed.", f"There is: {', '.join(self.names())}.")
        (point, *rivals), subject = self._points[name], f"The {self.noun} {name!r}"
        if rivals:
            packages = " and by ".join(self.packages(name))
            raise Unusable(
                f"{subject} is installed more than once.", f"It is offered by {packages}. Keep one."
            )
        try:
            if not (unmet := point.dist and _unmet(point.dist)):
                return point.load()
        except (Exception, SystemExit) as error:
            raise Unusable(f"{subject} does not load.", f"It raised {error!r}{_place(error)}.") from error
        cause = f"{self.packages(name)[0]} needs {PODIUM}{unmet}, and this is {metadata.version(PODIUM)}."
        raise Unusable(f"{subject} was made for another version of Podium.", cause)


def _place(error: BaseException) -> str:
    """The line of a module at which its import failed."""
    frames = [each for each in traceback.extract_tb(error.__traceback__) if each.name == "<module>"]
    return f", at {frames[-1].filename}:{frames[-1].lineno}" if frames else ""


def _unmet(package: metadata.Distribution) -> str:
    """The versions of Podium that the package asks for, under any extra, if this is not one of them."""
    for line in package.requires or ():
        if re.match(rf"{PODIUM}(?![\w.-])", line, re.IGNORECASE):
            from packaging.requirements import Requirement

            if not (wanted := Requirement(line).specifier).contains(
                metadata.version(PODIUM), prereleases=True
            ):
                return str(wanted)
    return ""
