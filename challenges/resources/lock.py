"""Reads the exact pins of `requirements.lock`. No line of it is ever passed to an installer."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from packaging.markers import UndefinedComparison, UndefinedEnvironmentName
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from challenges.files.documents import DocumentError, text_of

NAME = "requirements.lock"
MAX_PINS = 200
MAX_PIN_LENGTH = 500
HASH = re.compile(r"\s--hash[= ]sha256:([0-9a-fA-F]{64})\b")
# The organizer chooses where wheels come from, so pip's options for that are ignored.
SOURCE_OPTION = re.compile(
    r"(?:(?:-[if] ?|--(?:index-url|extra-index-url|find-links|trusted-host|only-binary|no-binary)[= ]+)\S+\s*"
    r"|--(?:no-index|pre|prefer-binary|require-hashes)(?:\s+|$))++"
)
# The agent's own project, which is already in the zip.
OWN_PROJECT = re.compile(r"(-e\s*|--editable[= ]+)?(file:)?\.[/\\]?(\[[\w, .-]*\])?")


class Pin(NamedTuple):
    name: str
    version: Version
    hashes: tuple[str, ...] = ()  # if it has any, the wheel must have one of them

    def __str__(self) -> str:
        return f"{self.name}=={self.version}"

    def without_label(self) -> "Pin":
        """Return the pin without its local version label, so that 1.0+cpu becomes 1.0."""
        return self._replace(version=Version(self.version.public))


def read(content: bytes) -> list[Pin]:
    """Return the pins whose markers match this platform. Raises DocumentError if the file is invalid."""
    pins: dict[str, Pin] = {}
    for number, line in lines(text_of(NAME, content)):
        if SOURCE_OPTION.fullmatch(line) or OWN_PROJECT.fullmatch(line):
            continue
        try:
            pin = _pin(line)
        except (ValueError, RecursionError, UndefinedComparison, UndefinedEnvironmentName):
            message = f"Line {number} of {NAME} is not a pin such as name==1.2.3: {line[:100]!r}."
            raise DocumentError(f"{message} {_advice(line)}") from None
        if pin and pins.setdefault(pin.name, pin).version != pin.version:
            raise DocumentError(f"Line {number} of {NAME} pins a second version of {pin.name}.")
        if len(pins) > MAX_PINS:
            raise DocumentError(f"{NAME} has more than {MAX_PINS} pins.")
    return sorted(pins.values())


def lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield the numbered lines without comments. A line that ends in a backslash is joined to the next."""
    pending: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        pending.append(line.partition("#")[0].strip())
        if not pending[-1].endswith("\\"):
            if whole := " ".join(each.removesuffix("\\") for each in pending).strip():
                yield number + 1 - len(pending), whole
            pending = []


def _pin(line: str) -> Pin | None:
    if len(bare := " ".join(HASH.sub("", line).split())) > MAX_PIN_LENGTH:
        raise ValueError
    requirement = Requirement(bare)
    [specifier] = requirement.specifier
    if specifier.operator not in ("==", "==="):
        raise ValueError
    hashes = tuple(HASH.findall(line.lower()))
    pin = Pin(canonicalize_name(requirement.name), Version(specifier.version), hashes)
    return pin if requirement.marker is None or requirement.marker.evaluate() else None


def _advice(line: str) -> str:
    if line.startswith(("-e", "--editable")):
        return "If that is the agent itself, delete the line. Otherwise pin the package, or put it in src/."
    if re.search(r"@\s*file:", line):  # as `pip freeze` writes conda's packages
        return "Write the file with `pip list --format=freeze`, which gives versions in place of paths."
    return "Ranges, addresses and other files are not allowed."
