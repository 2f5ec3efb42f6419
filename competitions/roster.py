"""Reading a list of teams, as a spreadsheet saves it."""

import re
import unicodedata
from dataclasses import dataclass

from challenges.sheet import Sheet, SheetError, read_sheet
from competitions.spreadsheet import as_typed

MOST_BYTES = 1024 * 1024
MOST_ROWS = 5000
MOST_FINDINGS = 20
LONGEST = {"team": 80, "affiliation": 200, "member": 2000, "email": 254}
HEADERS = {
    "team": r"team( ?name)?",
    "affiliation": r"affiliation|organi[sz]ation|institution|school|university|company",
    "member": r"((team )?members?|people|person|participants?)( ?\d+)?( name)?|(full )?name( ?\d+)?",
    "email": r"(member ?\d* )?e ?mail( address)?( ?\d+)?",
}


class RosterError(ValueError):
    """Each of its arguments is a finding that names its row."""


@dataclass
class Line:
    """A team. What the file has no column for is None."""

    row: int
    name: str
    affiliation: str | None
    people: list[str] | None


@dataclass(frozen=True)
class Roster:
    teams: list[Line]
    ignored: list[str]  # columns


def plain_text(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def name_key(name: str) -> str:
    """Names with one key are one team's."""
    return unicodedata.normalize("NFKC", name).casefold()


def is_printable(text: str) -> bool:
    kinds = {unicodedata.category(character) for character in text}
    return not kinds & {"Cc", "Cs"} and any(kind[0] in "LNPS" for kind in kinds)


def read_roster(content: bytes, team_size: int = 0) -> Roster:
    """A team may have one row, or a row for each member. Raises RosterError."""
    if len(content) > MOST_BYTES:
        raise RosterError("The file is larger than 1 MiB.")
    lacking = "No row is a header with a column called Team. Add one above the teams."
    try:
        return _roster(read_sheet(content, _fit, lacking), team_size)
    except SheetError as error:
        raise RosterError(str(error)) from None


def _roster(sheet: Sheet, team_size: int) -> Roster:
    header, rows, _ = sheet
    kinds = list(map(_kind, header))
    if kinds.count("team") > 1:
        raise RosterError("The header has several columns for the team. Keep one.")
    teams: dict[str, Line] = {}
    findings = []
    for count, (number, cells) in enumerate(rows, 1):
        if count > MOST_ROWS:
            raise RosterError(f"Row {number}: a roster may have {MOST_ROWS:,} rows.")
        try:
            _merge(teams, _line(number, cells, kinds), team_size)
        except RosterError as error:
            findings.append(f"Row {number}: {error}")
    if findings:
        raise RosterError(*findings[:MOST_FINDINGS])
    if not teams:
        raise RosterError("There is no team below the header.")
    return Roster(list(teams.values()), [name for name in header if name.strip() and not _kind(name)])


def _fit(cells: list[str]) -> int:
    """The header names the team, and the most other columns."""
    kinds = list(filter(None, map(_kind, cells)))
    return len(kinds) * ("team" in kinds)


def _kind(header: str) -> str | None:
    words = plain_text(re.sub(r"[-_#:*]", " ", header)).casefold()
    return next((kind for kind, pattern in HEADERS.items() if re.fullmatch(pattern, words)), None)


def _line(number: int, cells: list[str], kinds: list[str | None]) -> Line:
    if any(map(str.strip, cells[len(kinds) :])):
        raise RosterError("it has more cells than the header. Quote a cell that holds the separator.")
    found: dict[str, list[str]] = {kind: [] for kind in kinds if kind}
    for kind, cell in zip(kinds, [*cells, *[""] * len(kinds)], strict=False):
        if kind:
            found[kind] += _values(kind, as_typed(cell.strip()))
    if not any(found["team"]):
        raise RosterError("it has no team name.")
    names, emails = found.get("member", []), found.get("email", [])
    if len(names) == len(emails):
        names, emails = [f"{n} <{e}>" if n and e else n or e for n, e in zip(names, emails, strict=True)], []
    people = list(filter(None, names)) or list(filter(None, emails))
    if any(names) and any(emails):  # one address for the whole team goes with its first member
        people[0] += f" <{', '.join(filter(None, emails))}>"
    affiliation = next(filter(None, found["affiliation"]), "") if "affiliation" in found else None
    return Line(number, found["team"][0], affiliation, people if found.keys() & {"member", "email"} else None)


def _values(kind: str, cell: str) -> list[str]:
    if len(cell) > LONGEST[kind]:
        raise RosterError(f"the {kind} has {len(cell):,} characters, and may have {LONGEST[kind]:,}.")
    values = list(map(plain_text, re.split("[;\n]", cell) if kind in ("member", "email") else [cell]))
    if not all(map(is_printable, filter(None, values))):
        raise RosterError(f"the {kind} has a control character, or nothing visible.")
    return values


def _merge(teams: dict[str, Line], line: Line, team_size: int) -> None:
    known = teams.setdefault(name_key(line.name), line)
    if known.affiliation and line.affiliation and known.affiliation != line.affiliation:
        raise RosterError(f"{line.name} has another affiliation in row {known.row}. Are these two teams?")
    known.affiliation = known.affiliation or line.affiliation
    if known.people is not None:
        known.people = list(dict.fromkeys([*known.people, *(line.people or ())]))
        if 0 < team_size < len(known.people):
            raise RosterError(
                f"{line.name} has {len(known.people)} members, and a team may have {team_size}."
            )
