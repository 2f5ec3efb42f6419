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


PER_MEMBER = (Content.NAME, Content.LAST_NAME, Content.NAMES, Content.EMAIL)


class Role(NamedTuple):
    """What a column is read as. Columns with the same `member` number are about the same person or list."""

    content: Content
    member: int = 0

    def __str__(self) -> str:
        return f"member {self.member}: {self.content}" if self.member else str(self.content)

    @classmethod
    def choices(cls, members: int) -> list[Self]:
        general = [cls(content) for content in Content if content not in PER_MEMBER]
        return general + [cls(content, member) for member in range(1, members + 1) for content in PER_MEMBER]


class Heading(NamedTuple):
    """What a header cell says on its own."""

    content: Content
    person: str = ""  # "leader", a number, "member", or nothing


Person = tuple[str, int]  # `Heading.person`, and how many equal headings came before it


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
TWO_FULL_NAMES = re.compile(r"[^\s,]+ [^,]+, *[^\s,]+ [^,]+")  # unlike "Lee, Ann"
NOT_A_NAME = re.compile(r"[\d.,]+|yes|no|y|n|x|true|false", re.IGNORECASE)  # a count, or a tick
MAX_HEADER_LENGTH = 300


def header_fit(cells: list[str]) -> int:
    """Score a row as the header: by its known columns if it has a team column, or else by its width."""
    known = [content for cell in cells[:500] if (content := _heading(cell).content) is not Content.IGNORED]
    return 1000 * len(known) if Content.TEAM in known else min(999, sum(bool(each.strip()) for each in cells))


def is_leader(header: str) -> bool:
    return _heading(header).person == "leader"


def guess_roles(header: Sequence[str], values: Callable[[int], list[str]]) -> list[Role]:
    """Return a role for each column. `values` gives a column's cells."""
    headings = [_checked(_heading(cell), values(column)) for column, cell in enumerate(header)]
    roles = [Role(Content.IGNORED if each.content in PER_MEMBER else each.content) for each in headings]
    teams = [column for column, role in enumerate(roles) if role.content is Content.TEAM]
    for column in sorted(teams, key=lambda each: "name" not in header[each].casefold())[1:]:
        roles[column] = Role(Content.IGNORED)

    people, repeats = dict[int, Person](), Counter[Heading]()  # by column
    for column, heading in enumerate(headings):
        if heading.content in PER_MEMBER:
            people[column] = heading.person, repeats[heading]
            repeats[heading] += 1
    _pair_emails(people, [column for column in people if headings[column].content is Content.EMAIL])
    members = sorted(set(people.values()), key=_position)
    for column, person in people.items():
        roles[column] = Role(headings[column].content, members.index(person) + 1)
    return roles


def _pair_emails(people: dict[int, Person], emails: list[int]) -> None:
    """Assign each email column whose header names no listed member, or remove it from `people`."""
    named = sorted({person for column, person in people.items() if column not in emails}, key=_position)
    if not named:
        return
    unpaired = {
        column: people.pop(column)
        for column in emails
        if not (people[column][0] and (people[column] in named or _is_later(people[column])))
    }
    with_email = {people[column] for column in emails if column in people}
    lacking = [person for person in named if person not in with_email]
    # A form records the address of the person who filled it in, who is the first member.
    first = ("leader", 0) if _is_later(named[0]) else named[0]
    if first in lacking and len(lacking) == len(unpaired):
        people.update(zip(unpaired, lacking, strict=True))
        return
    if len(unpaired) > 1 or first in with_email:  # each goes with the name on its left
        for column in unpaired:
            if (left := people.get(column - 1)) in lacking and left not in with_email:
                people[column] = left
                with_email.add(left)
    if first not in with_email:
        people.update(dict.fromkeys([column for column in unpaired if column not in people][:1], first))


def _position(person: Person) -> tuple[float, int]:
    """Return a sort key that puts the leader first, whatever the order of the columns."""
    label, repeat = person
    return int(label) if label.isdecimal() else {"leader": -1, "": 0.5, "member": 1.5}[label], repeat


def _is_later(person: Person) -> bool:
    return _position(person)[0] >= 2


def _checked(heading: Heading, values: list[str]) -> Heading:
    """Return the heading, corrected if the cells contradict it."""
    if heading.content in PER_MEMBER and values and all(map(NOT_A_NAME.fullmatch, values)):
        return Heading(Content.IGNORED)
    may_list = heading.content is Content.NAME and heading.person in ("", "member")
    is_list = (text.count(",") > 1 or (heading.person and TWO_FULL_NAMES.fullmatch(text)) for text in values)
    if may_list and any(is_list):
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
    is_phone_number = (words & {"no", "number"} and not numbers) or words == {"contact"}
    if is_phone_number and not has_name:
        return Heading(Content.IGNORED)
    if "lastname" in words and "firstname" not in words:
        return Heading(Content.LAST_NAME, person)
    return Heading(Content.NAMES if words & MEMBERS else Content.NAME, person)
