"""Checks team names, which must be visible and must not look like another team's name."""

import unicodedata
from collections.abc import Iterable

import regex
from disarm import canonicalize

TAKEN = "This competition already has a team of that name."
# U+2800 is the blank Braille pattern.
INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cc}\p{Cf}\p{Cs}\u2800]")
# Invisible characters that emoji and some scripts need: variation selectors, joiners, and the tags of a flag.
NEEDED = regex.compile(
    r"(?<=.)\p{Variation_Selector}"
    r"|(?<=[^\p{ASCII}\p{Cf}])[\u200c\u200d](?=[^\p{ASCII}\p{Cf}])"
    r"|(?<=\U0001f3f4)[\U000e0061-\U000e007a]{2,6}\U000e007f"
)
# `canonicalize` applies Unicode's table of confusable characters, except among ASCII characters.
ASCII_LOOKALIKES = str.maketrans({"I": "l", "1": "l", "0": "O", "m": "rn"})


def plain_text(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def address_in(person: str) -> str:
    """Return what should be the address in a line of `Team.people`: "Name <address>" or "address"."""
    return person.strip().rpartition("<")[2].removesuffix(">")


def name_key(name: str) -> str:
    """Return a normalized form of the name. Names with the same key belong to the same team."""
    return unicodedata.normalize("NFKC", name).casefold()


def is_printable(text: str) -> bool:
    kinds = {unicodedata.category(character) for character in text}
    return not kinds & {"Cc", "Cs"} and any(kind[0] in "LNPS" for kind in kinds)


class TeamNames:
    """The names that are in use in one competition."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._by_appearance: dict[tuple[str, str], str] = {}
        for name in names:
            self.add(name)

    def add(self, name: str) -> None:
        self._by_appearance |= dict.fromkeys(_appearances(name), name)

    def objection_to(self, name: str) -> str:
        """Return why a team cannot take the name, or "" if it can."""
        if not is_printable(INVISIBLE.sub("", name)):
            return "A name needs a visible character."
        if found := INVISIBLE.search(NEEDED.sub("", name)):
            return f"The name has an invisible or control character, U+{ord(found[0]):04X}. Type it again."
        for other in filter(None, map(self._by_appearance.get, _appearances(name))):
            if other.casefold() == name.casefold():
                return TAKEN
            return f"That name looks like {other}, which is another team. Choose a more distinct name."
        return ""


def _appearances(name: str) -> list[tuple[str, str]]:
    """Return keys that look-alike names share. One is not enough: I is like both i and l, which differ."""
    visible = INVISIBLE.sub("", name)
    canonical = canonicalize(visible)
    return [
        ("any case", name_key(visible)),
        ("any case and script", canonical.casefold()),
        ("same shape", canonical.translate(ASCII_LOOKALIKES)),
    ]
