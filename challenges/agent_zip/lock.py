"""`requirements.lock`: exact pins, and nothing that could make an installer do anything else."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from packaging.markers import UndefinedComparison, UndefinedEnvironmentName
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from challenges.documents import DocumentError, text_of

NAME = "requirements.lock"
MOST_PINS = 200
LONGEST_PIN = 500
HASH = re.compile(r"\s--hash[= ]sha256:([0-9a-fA-F]{64})\b")


class Pin(NamedTuple):
    name: str
    version: Version
    hashes: tuple[str, ...] = ()  # if it has any, the wheel must have one of them

    def __str__(self) -> str:
        return f"{self.name}=={self.version}"


def read(content: bytes) -> list[Pin]:
    """The pins whose markers hold here. Raises DocumentError."""
    pins: dict[str, Pin] = {}
    for number, line in _lines(text_of(NAME, content)):
        try:
            pin = _pin(line)
        except (ValueError, RecursionError, UndefinedComparison, UndefinedEnvironmentName):
            message = f"Line {number} of {NAME} is not a pin such as name==1.2.3: {line[:100]!r}."
            raise DocumentError(f"{message} Ranges, addresses and options are not allowed.") from None
        if pin and pins.setdefault(pin.name, pin).version != pin.version:
            raise DocumentError(f"Line {number} of {NAME} pins a second version of {pin.name}.")
        if len(pins) > MOST_PINS:
            raise DocumentError(f"{NAME} has more than {MOST_PINS} pins.")
    return sorted(pins.values())


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Without comments, and with a line that ends in a backslash joined to the next."""
    begun: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        begun.append(line.partition("#")[0].strip())
        if not begun[-1].endswith("\\"):
            if whole := " ".join(each.removesuffix("\\") for each in begun).strip():
                yield number + 1 - len(begun), whole
            begun = []


def _pin(line: str) -> Pin | None:
    if len(bare := " ".join(HASH.sub("", line).split())) > LONGEST_PIN:
        raise ValueError
    requirement = Requirement(bare)
    [specifier] = requirement.specifier
    if specifier.operator != "==":
        raise ValueError
    pin = Pin(
        canonicalize_name(requirement.name), Version(specifier.version), tuple(HASH.findall(line.lower()))
    )
    return pin if requirement.marker is None or requirement.marker.evaluate() else None
