"""Reads a number for each id from a table, however a spreadsheet has saved it."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from podium.plugin import SheetError, read_sheet

MOST_FINDINGS = 20
LONGEST_ID = 200
LARGEST = 1e100  # its square is still a number
SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
USUAL_MARKS = {",": ".", ";": ","}  # for decimals, by separator
SPACES = re.compile(r"(?<=\d)[ '\u00a0\u202f\u2019](?=\d{3})")  # between thousands
# A mark that cannot stand between thousands: it is not before exactly three digits, or it follows a zero.
# The other mark is the one for thousands if it comes first, or twice.
SURELY_DECIMAL = r"{0}(?!\d{{3}}(\D|$))|(^|\D)0{0}|\d{{4}}{0}|{0}\d+[eE]|{1}\d{{3}}({0}|{1})"


class Cell(NamedTuple):
    row: int
    id: str  # as it is written
    value: float


def key_of(id: str) -> str:
    """The same for all that a spreadsheet makes of an id: 007, 7, 7.0 and 7e+00, or another letter case."""
    # An exponent needs its sign, since 12e34 may be a hexadecimal id.
    if re.fullmatch(r"-?(\d+([.,]0+)?|\d([.,]\d+)?[eE]\+\d\d?)", id := id.strip(), re.ASCII):
        number = Decimal(id.replace(",", "."))
        if number == int(number):
            return str(int(number))
    return id.casefold()


def refuse(findings: Sequence[str]) -> None:
    if findings:
        more = [f"And {len(findings) - MOST_FINDINGS:,} more."] * (len(findings) > MOST_FINDINGS)
        raise SheetError("\n".join([*findings[:MOST_FINDINGS], *more]))


def read_column(content: bytes, name: str | None) -> dict[str, Cell]:
    """By each id's key. With no name, only the ids are read. Raises SheetError, which names the rows.

    The values are in the column of that name, or else in the only one beside the ids.
    """
    lacking = "No row is a header with a column called id. Add one above the values."
    header, rows, separator = read_sheet(content, lambda cells: len(cells) * ("id" in _names(cells)), lacking)
    names, listed = _names(header), list(rows)
    at_id, at_value = names.index("id"), _place(names, name) if name else None
    texts = [_at(cells, at_value) for _, cells in listed]
    mark = _decimal_mark([row for row, _ in listed], texts, separator)
    found, findings = dict[str, Cell](), []
    for (row, cells), text in zip(listed, texts, strict=True):
        id, value = _at(cells, at_id), _number(text, mark) if name else 0
        if any(map(str.strip, cells[len(header) :])):
            findings.append(f"Row {row} has more cells than the header. Quote a number that has a comma.")
        elif not 0 < len(id) <= LONGEST_ID:
            findings.append(
                f"Row {row} has no id." if not id else f"Row {row}: the id is over {LONGEST_ID} characters."
            )
        elif (key := key_of(id)) in found:
            findings.append(f"Row {row}: the id {id!r} is in row {found[key].row} already.")
        else:
            found[key] = Cell(row, id, value or 0)
            if value is None:
                findings.append(
                    f"Row {row}: {text[:40]!r} is not a number." if text else f"Row {row} has no {name}."
                )
            elif abs(value) > LARGEST:
                findings.append(f"Row {row}: {text[:40]} is past the limit of {LARGEST:g}.")
    refuse(findings if listed else ["There is no row below the header."])
    return found


def _names(header: Sequence[str]) -> list[str]:
    return [cell.strip().casefold() for cell in header]


def _at(cells: Sequence[str], place: int | None) -> str:
    return cells[place].strip() if place is not None and place < len(cells) else ""


def _place(names: list[str], name: str) -> int:
    others = [each for each in names if each not in ("", "id", "unnamed: 0")]  # pandas writes its index too
    if names.count("id") > 1 or others.count(name) > 1:
        raise SheetError("The header has a column twice. Keep one.")
    if name not in others and len(others) != 1:
        raise SheetError(f"The header needs a column called {name}, beside id.")
    return names.index(name if name in others else others[0])


def _decimal_mark(rows: Sequence[int], texts: Sequence[str], separator: str) -> str:
    """A file has one, so most of its numbers settle what the odd 1,234 means. Raises SheetError."""
    points, commas = (
        sum(map(bool, map(re.compile(SURELY_DECIMAL.format(*marks)).search, texts)))
        for marks in ((r"\.", ","), (",", r"\."))
    )
    if points or commas:
        return "," if commas > points else "."
    # Only the mark that goes with the separator can be trusted: 1.200 beside commas, 1,200 beside semicolons.
    usual = USUAL_MARKS.get(separator)
    for row, text in zip(rows, texts, strict=True):
        if (found := re.fullmatch(r"[-+\u2212]?\d{1,3}([.,])\d{3}", text)) and found[1] != usual:
            raise SheetError(
                f"Row {row}: {text!r} is ambiguous in a file with {SEPARATORS[separator]} between its cells: "
                f"the {found[1]!r} may mark thousands or decimals. Save the numbers with no thousands "
                "separator, and with more or fewer than three decimals."
            )
    return usual or "."


def _number(text: str, mark: str) -> float | None:
    group = "." if mark == "," else ","
    text = SPACES.sub("", text.replace("\N{MINUS SIGN}", "-"))
    if not re.fullmatch(
        rf"[+-]?([1-9]\d{{0,2}}(\{group}\d{{3}})+|\d+|(?=\{mark}\d))(\{mark}\d*)?([eE][+-]?\d+)?",
        text,
        re.ASCII,
    ):
        return None
    return float(text.replace(group, "").replace(mark, "."))
