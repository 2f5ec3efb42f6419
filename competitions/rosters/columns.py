"""Guesses from a roster's header what each column holds. The organizer sees the guess, and can correct it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import NamedTuple, Self


class Content(StrEnum):
    IGNORED = "ignored"
    TEAM = "team"
    AFFILIATION = "affiliation"
    NAME = "name"
    LAST_NAME = "last name"
    NAMES = "list of names"
    EMAIL = "email"


OF_MEMBERS = (Content.NAME, Content.LAST_NAME, Content.NAMES, Content.EMAIL)


class Role(NamedTuple):
    """What a column is read as. Columns with the same `member` number are about the same person or list."""

    content: Content
    member: int = 0

    def __str__(self) -> str:
        return f"member {self.member}: {self.content}" if self.member else str(self.content)

    @classmethod
    def choices(cls, members: int) -> list[Self]:
        general = [cls(content) for content in Content if content not in OF_MEMBERS]
        return general + [cls(content, member) for member in range(1, members + 1) for content in OF_MEMBERS]


class Heading(NamedTuple):
    """What a header cell says on its own."""

    content: Content
    person: str = ""  # "leader", a number, "member", or nothing


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# A header is recognized only if all its words are known, so "Mentor name" and "Team size" are ignored.
FILLER = _words(
    "a all an and any are choose enter for from if in is list of optional or please required s the what "
    "which who you your"
)
TEAM = _words("team teams group squad")
AFFILIATION = _words(
    "affiliation college company employer institute institution organisation organization school university"
)
LEADER = _words("captain contact lead leader representative")
MEMBER = _words("member participant person player student teammate")
MEMBERS = _words("members names participants people players students teammates")
NAME = _words("name fullname firstname lastname")
EMAIL = _words("email emails mail")
ABOUT_A_PERSON = _words("additional full main no number other primary remaining")
ABOUT_AN_EMAIL = _words("address addresses id personal work")
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight")
TIMESTAMP = re.compile(r"timestamp|submitted|submission (date|time)|(start|completion) time", re.IGNORECASE)
NOT_A_NAME = re.compile(r"[\d.,]+|yes|no|y|n|x|true|false", re.IGNORECASE)  # a count, or a tick
MAX_HEADER_LENGTH = 300


def header_fit(cells: list[str]) -> int:
    """The header names the team and the most other columns. Failing that, it is the widest row."""
    known = [content for cell in cells[:500] if (content := _heading(cell).content) is not Content.IGNORED]
    return 1000 * len(known) if Content.TEAM in known else min(999, sum(bool(each.strip()) for each in cells))


def is_leader(header: str) -> bool:
    return _heading(header).person == "leader"


def guess_roles(header: Sequence[str], values: Callable[[int], list[str]]) -> list[Role]:
    """A role for each column. `values` gives a column's cells."""
    headings = [_checked(_heading(cell), values(column)) for column, cell in enumerate(header)]
    roles = [Role(Content.IGNORED if each.content in OF_MEMBERS else each.content) for each in headings]
    teams = [column for column, role in enumerate(roles) if role.content is Content.TEAM]
    for column in sorted(teams, key=lambda each: "name" not in header[each].casefold())[1:]:
        roles[column] = Role(Content.IGNORED)

    members: dict[tuple[str, int], int] = {}  # by person, and by how often that heading came before
    repeats, unpaired = Counter[Heading](), []
    for is_email in (False, True):
        for column, heading in enumerate(headings):
            if heading.content in OF_MEMBERS and (heading.content is Content.EMAIL) == is_email:
                key = heading.person, repeats[heading]
                repeats[heading] += 1
                if is_email and (not heading.person or key not in members) and not _is_later(heading.person):
                    unpaired.append(column)
                else:
                    roles[column] = Role(heading.content, members.setdefault(key, len(members) + 1))
    is_first_named = bool(members) and not _is_later(next(iter(members))[0])
    _pair_emails(roles, unpaired, is_first_named=is_first_named)
    return _renumbered(roles)


def _pair_emails(roles: list[Role], columns: list[int], *, is_first_named: bool) -> None:
    """Assign the email columns whose headers do not say whose they are."""
    members = sorted({role.member for role in roles if role.member})
    lacking = [member for member in members if Role(Content.EMAIL, member) not in roles]
    if is_first_named and len(lacking) == len(columns) and 1 in lacking:
        for column, member in zip(columns, lacking, strict=True):
            roles[column] = Role(Content.EMAIL, member)
        return
    if len(columns) > 1 or 1 not in lacking:  # each goes with the name on its left
        for column in columns:
            if column and (member := roles[column - 1].member) in lacking:
                roles[column] = Role(Content.EMAIL, member)
                lacking.remove(member)
    # A form records the address of the person who filled it in, who is the first member.
    for count, column in enumerate([each for each in columns if not roles[each].member]):
        if is_first_named and 1 in lacking:
            roles[column] = Role(Content.EMAIL, lacking.pop(0))
        elif not members or not (is_first_named or count):
            roles[column] = Role(Content.EMAIL, len(members) + count + 1)


def _renumbered(roles: list[Role]) -> list[Role]:
    """Members in the order of their columns."""
    order = list(dict.fromkeys([0, *(role.member for role in roles)]))
    return [Role(role.content, order.index(role.member)) for role in roles]


def _is_later(person: str) -> bool:
    return person.isdecimal() and person != "1"


def _checked(heading: Heading, values: list[str]) -> Heading:
    """The heading, unless the cells contradict it."""
    if heading.content in OF_MEMBERS and values and all(map(NOT_A_NAME.fullmatch, values)):
        return Heading(Content.IGNORED)
    if heading.content is Content.NAME and any(value.count(",") > 1 for value in values):
        return Heading(Content.NAMES, heading.person)
    return heading


def _heading(cell: str) -> Heading:
    text = unicodedata.normalize("NFKC", cell[:MAX_HEADER_LENGTH]).strip().partition("\n")[0]
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold().replace("(s)", "s")
    # A remark in brackets may say whose column it is, as in "Name (member 2)", or may be advice.
    heading = _parse(text)
    return _parse(re.sub(r"[(\[].*", "", text)) if heading.content is Content.IGNORED else heading


def _parse(text: str) -> Heading:
    for pattern, replacement in (
        (r"^\d+[.)]\s|(?<=\d)(st|nd|rd|th)\b", " "),
        (r"\be[\W_]?mail", "email"),
        (r"(first|given)[\W_]+(and|&)[\W_]+(last|family)[\W_]?name", "name"),
        (r"(first|given)[\W_]+name|forename", "firstname"),
        (r"(last|family)[\W_]+name|surname", "lastname"),
        (r"teamname", "team name"),
    ):
        text = re.sub(pattern, replacement, text)
    found = re.findall(r"\d+|[^\W\d_]+", text)
    spelt = {word: str(number) for each in (ORDINALS, NUMBERS) for number, word in enumerate(each, 1)}
    words = {spelt.get(word, word.lstrip("0") or "0") for word in found} - FILLER
    numbers = {word for word in words if word.isdecimal()}
    if words & TEAM and words <= TEAM | {"name", "names"}:
        return Heading(Content.TEAM)
    if words & AFFILIATION and words <= AFFILIATION | TEAM | {"name"}:
        return Heading(Content.AFFILIATION)
    known = TEAM | LEADER | MEMBER | MEMBERS | NAME | ABOUT_A_PERSON | numbers
    person = "leader" if words & LEADER else "member" if words & (MEMBER | MEMBERS - {"names"}) else ""
    person = min(numbers) if len(numbers) == 1 else person
    has_name = bool(words & (NAME | {"names"}))
    if words & EMAIL and words <= known | EMAIL | ABOUT_AN_EMAIL | AFFILIATION:
        if not has_name:
            return Heading(Content.EMAIL, person)
    elif not (words <= known and words & (LEADER | MEMBER | MEMBERS | NAME)):
        return Heading(Content.IGNORED)
    if not has_name and (
        (words & {"no", "number"} and not numbers) or words == {"contact"}
    ):  # a phone number
        return Heading(Content.IGNORED)
    if "lastname" in words and "firstname" not in words:
        return Heading(Content.LAST_NAME, person)
    return Heading(Content.NAMES if words & MEMBERS else Content.NAME, person)
