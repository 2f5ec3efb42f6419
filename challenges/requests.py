"""What a challenge may yield to the driver."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any


class Ask:
    """Call a function of a seat's entry, or of the adapter around it. The reply comes back from `yield`.

    The arguments are plain data, or one `bytes` value. The reply must be of the type `expect`, which
    pydantic checks strictly. If it is not, or none comes, an EntryFault is raised at the `yield`.
    """

    __slots__ = ("arguments", "expect", "function", "max_bytes", "seat")

    def __init__(
        self, function: str, *arguments: Any, expect: Any = Any, seat: int = 0, max_bytes: int = 1 << 20
    ) -> None:
        self.function = function
        self.arguments = arguments
        self.expect = expect
        self.seat = seat
        self.max_bytes = max_bytes


@dataclass(frozen=True)
class Restart:
    """Make the seat forget everything: its next question goes to a fresh process. Its clock runs on."""

    seat: int = 0


class Audience(StrEnum):
    """Who may see something. Each includes those before it."""

    NOBODY = "nobody"
    ORGANIZER = "organizer"
    OWNER = "owner"
    PUBLIC = "public"


@dataclass(frozen=True)
class Artifact:
    """A file to keep with the run. The one whose name begins with "replay" opens in the viewer."""

    name: str
    content: bytes
    audience: Audience = Audience.ORGANIZER


Request = Ask | Restart | Artifact
