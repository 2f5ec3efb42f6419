"""Reading a table, as a spreadsheet saves it."""

import csv
import io
import itertools
import json
from collections.abc import Callable, Iterator
from typing import NamedTuple

MOST_ROWS_ABOVE_THE_HEADER = 20
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class SheetError(ValueError):
    """A file cannot be read as a table. The text says why, and names the row."""


class Sheet(NamedTuple):
    """A table's header, and the rows below it that are not blank, numbered as a spreadsheet does."""

    header: list[str]
    rows: Iterator[tuple[int, list[str]]]  # reading them may raise SheetError
    separator: str


def read_sheet(content: bytes, fit: Callable[[list[str]], int], lacking: str) -> Sheet:
    """A CSV file in any usual encoding and with any usual separator. Raises SheetError.

    The header is the row near the top with the best `fit`. If none has any, the error's text is `lacking`.
    """
    text = _text(content)
    best: tuple[int, int, str, list[str]] | None = None
    for separator in ",;\t|":
        try:
            for number, cells in itertools.islice(_rows(text, separator), MOST_ROWS_ABOVE_THE_HEADER):
                if (merit := fit(cells)) > (best[0] if best else 0):
                    best = merit, number, separator, cells
        except SheetError:  # the rows below say so, if this is the separator
            continue
    if best is None:
        raise SheetError(lacking)
    _, above, separator, header = best
    separator = separator if len(header) > 1 else "\x1f"  # a lone column may have unquoted commas
    return Sheet(header, (row for row in _rows(text, separator) if row[0] > above), separator)


def _text(content: bytes) -> str:
    if content.startswith(WORKBOOKS):
        raise SheetError("This is a workbook. In your spreadsheet, save it as CSV.")
    for encoding in (json.detect_encoding(content), "windows-1252"):  # the first knows UTF-8, -16 and -32
        try:
            text = content.decode(encoding)
        except UnicodeDecodeError as error:
            row = content.count(b"\n", 0, error.start) + 1
            if encoding != "utf-8":
                break
        else:
            return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")
    raise SheetError(f"Row {row} is in an encoding that is not known. Save the file as UTF-8.")


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    number = 0
    try:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
        for number, cells in enumerate(reader, 1):
            if any(map(str.strip, cells)) and not cells[0].startswith("```"):  # as pasted from a chat
                yield number, cells
    except csv.Error as error:
        cause = (
            "a cell is too long"
            if "limit" in str(error)
            else "a quotation mark is not closed, or is misplaced"
        )
        raise SheetError(f"Row {number + 1}: {cause}.") from None
