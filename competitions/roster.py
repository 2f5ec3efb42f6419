"""The rules for the names of teams."""

import unicodedata


def plain_text(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def name_key(name: str) -> str:
    """Names with one key are one team's."""
    return unicodedata.normalize("NFKC", name).casefold()


def is_printable(text: str) -> bool:
    kinds = {unicodedata.category(character) for character in text}
    return not kinds & {"Cc", "Cs"} and any(kind[0] in "LNPS" for kind in kinds)
