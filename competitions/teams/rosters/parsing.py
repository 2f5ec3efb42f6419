"""Turns a roster's rows into teams and their members."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from competitions.teams.names import is_printable, name_key, plain_text
from competitions.teams.rosters.columns import PER_MEMBER, TIMESTAMP, Content, Role, is_leader
from competitions.teams.rosters.reading import RosterError, Table

MAX_FINDINGS = 20
MAX_MEMBERS = 200  # where the competition sets no team size
MAX_LENGTHS = {Content.TEAM: 80, Content.AFFILIATION: 200} | dict.fromkeys(PER_MEMBER, 2000)
PLACEHOLDER = re.compile(r"(?i:n/a|n\.a\.|none|nil|null|tb[acd])|NA|[-\u2013\u2014.?]+")
LIST_SEPARATOR = re.compile(r"(?:,\s*(?:and |& )?| and | & | / )(?![^<(]*[>)]|\s*[JS]r\b)")
NAME_AND_EMAIL = re.compile(
    r"(.*?)[\s,:-]*(?:<([^<>]*@[^<>]*)>|\(([^()]*@[^()]*)\)|(?<![^\s,:])([^\s,:@]+@\S+))"
)


class Person(NamedTuple):
    name: str
    email: str

    def __str__(self) -> str:
        return f"{self.name} <{self.email}>" if self.name and self.email else self.name or self.email


@dataclass
class ListedTeam:
    """A team in a roster. A field is None if the file has no column for it."""

    row: int
    name: str
    affiliation: str | None
    members: list[Person] | None


def read_teams(table: Table, roles: Sequence[Role], team_size: int = 0) -> list[ListedTeam]:
    """Return the table's teams, each from one row or from a row per member. Raises RosterError."""
    if (count := roles.count(Role(Content.TEAM))) > 1:
        raise RosterError("Several columns are taken as the team's name. Choose one.")
    if not count:
        advice = "Call that column Team, or choose it in the preview."
        raise RosterError(f"No column is taken as the team's name. {advice}")
    has_row_per_team = any(
        role.member > 1 or (role.member and is_leader(cell))
        for role, cell in zip(roles, table.header, strict=True)
    )
    timestamps = [column for column, cell in enumerate(table.header) if TIMESTAMP.match(cell)]
    teams: dict[str, ListedTeam] = {}
    sign_ups: set[str] = set()  # the teams that have a row with all their members
    findings, above = [], None
    for number, cells in table.rows:
        try:
            team = _read_row(number, cells, roles)
            is_sign_up = has_row_per_team or len(team.members or ()) > 1
            if not team.name:
                # A merged cell has its value only in its first row. A form's response is never merged.
                is_response = is_sign_up or any(cells[column] for column in timestamps)
                if is_response or not (team.members and above and above.row == number - 1):
                    raise RosterError("it has no team name.")
                team.name = above.name
            above, known = team, teams.setdefault(key := name_key(team.name), team)
            if is_sign_up:
                sign_ups.add(key)
            if key in sign_ups and known.members and team.members and known.members != team.members:
                findings.append(
                    f"Rows {known.row} and {number} are separate sign-ups with one team name, {known.name}. "
                    "Rename one team, or delete the row that is out of date."
                )
            else:
                _merge(known, team, team_size)
        except RosterError as error:
            findings.append(f"Row {number}: {error}")
    if findings:
        raise RosterError(*findings[:MAX_FINDINGS])
    if not teams:
        raise RosterError("There is no team below the header.")
    return list(teams.values())


def _read_row(number: int, cells: list[str], roles: Sequence[Role]) -> ListedTeam:
    if any(cells[len(roles) :]):
        raise RosterError("it has more cells than the header. Quote a cell that holds the separator.")
    found: dict[Role, list[str]] = {}
    for role, cell in zip(roles, cells, strict=False):
        if role.content is not Content.IGNORED:
            found.setdefault(role, []).append(_checked(role.content, cell))
    affiliations = found.get(Role(Content.AFFILIATION))
    numbers = sorted({role.member for role in found if role.member})
    members = [
        person
        for member in numbers
        for person in _people(*(found.get(Role(content, member), []) for content in PER_MEMBER))
    ]
    if len(members) > MAX_MEMBERS:
        raise RosterError(f"it lists more than {MAX_MEMBERS} members.")
    return ListedTeam(
        number,
        plain_text(found[Role(Content.TEAM)][0]),
        None if affiliations is None else plain_text(next(filter(None, affiliations), "")),
        _without_repeats(members) if numbers else None,
    )


def _checked(content: Content, cell: str) -> str:
    if len(cell) > (limit := MAX_LENGTHS[content]):
        raise RosterError(f"the {content} has {len(cell):,} characters, and may have {limit:,}.")
    if cell and not is_printable(plain_text(cell)):
        raise RosterError(f"the {content} has a control character, or nothing visible.")
    return cell


def _people(names: list[str], last_names: list[str], lists: list[str], emails: list[str]) -> list[Person]:
    """Return the people in the cells that have one member number. Each argument has the cells of one role."""
    written = _split(" ".join(filter(_value, [*names, *last_names]))) if names or last_names else []
    for cell in lists:
        parts = _split(cell)
        written += parts if len(parts) > 1 else map(_value, LIST_SEPARATOR.split(parts[0]))
    people = list(map(_person, written))
    addresses = [address for cell in emails for part in _split(cell) for address in _addresses(part)]
    if len(people) != len(addresses):  # otherwise an empty place keeps the two lists in step
        people, addresses = list(filter(any, people)), list(filter(None, addresses))
    if len(people) == 1:
        addresses = [", ".join(filter(None, addresses))]
    elif people and len(addresses) not in (0, 1, len(people)):  # a lone address is the first member's
        raise RosterError(f"it lists {len(people)} names with {len(addresses)} email addresses.")
    paired = itertools.zip_longest(people, addresses)
    return [
        Person(person.name, person.email or address or "") if person else Person("", address)
        for person, address in paired
    ]


def _split(cell: str) -> list[str]:
    return [_value(part) for part in re.split(r";[ \t]*\n?|\n", cell)]


def _value(text: str) -> str:
    text = plain_text(text)
    return "" if PLACEHOLDER.fullmatch(text) else text


def _addresses(text: str) -> Iterator[str]:
    yield from re.findall(r"[^\s,:<>()@]+@[^\s,<>()]+", text) or [text]


def _person(text: str) -> Person:
    if "@" in text and (found := NAME_AND_EMAIL.fullmatch(text)):
        return Person(found[1], found[2] or found[3] or found[4])
    return Person(text, "")


def _without_repeats(people: list[Person]) -> list[Person]:
    """Merge duplicates, such as a leader who is also listed as a member. Different emails stay apart."""
    kept: list[Person] = []
    for person in filter(any, people):
        if (index := next((at for at, each in enumerate(kept) if _is_same(each, person)), None)) is None:
            kept.append(person)
        else:
            kept[index] = Person(kept[index].name or person.name, kept[index].email or person.email)
    return kept


def _is_same(first: Person, second: Person) -> bool:
    """Return whether they agree in the name or the address, and differ in neither."""
    agreed = [a.casefold() == b.casefold() for a, b in zip(first, second, strict=True) if a and b]
    return bool(agreed) and all(agreed)


def _merge(known: ListedTeam, team: ListedTeam, team_size: int) -> None:
    if known.affiliation and team.affiliation and known.affiliation != team.affiliation:
        raise RosterError(f"{team.name} has another affiliation in row {known.row}. Are these two teams?")
    known.affiliation = known.affiliation or team.affiliation
    if known.members is not None:
        known.members = _without_repeats([*known.members, *(team.members or ())])
        if (limit := team_size or MAX_MEMBERS) < len(known.members):
            raise RosterError(f"{team.name} has {len(known.members)} members, and a team may have {limit}.")
