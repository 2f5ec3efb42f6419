"""Reads CSV files in the forms that spreadsheets save."""

import csv
import io
import itertools
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from challenges.files.documents import decode_text

MAX_ROWS_ABOVE_THE_HEADER = 20
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

Row = tuple[int, list[str]]


class SheetError(ValueError):
    """A file cannot be read as a table. The message says why, and names the row."""


class Sheet(NamedTuple):
    """A table's header and its non-blank rows, numbered as in a spreadsheet."""

    header: list[str]
    rows: Iterator[Row]  # reading them may raise SheetError
    separator: str


def read_sheet(
    content: bytes, fit: Callable[[list[str]], int], lacking: str, encoding: str | None = None
) -> Sheet:
    """Read a CSV file with any usual separator, guessing the encoding if none is given. Raises SheetError.

    The header is the row near the top for which `fit` is highest. If no row fits, `lacking` is the error.
    """
    if content.startswith(WORKBOOKS):
        raise SheetError("This is a workbook. In your spreadsheet, save it as CSV.")
    text = decode_sheet(content, encoding or guess_encoding(content))
    header_row, header, separator = locate_header(text, fit, lacking)
    return Sheet(header, (row for row in _rows(text, separator) if row[0] > header_row), separator)


def locate_header(text: str, fit: Callable[[list[str]], int], lacking: str) -> tuple[int, list[str], str]:
    """Return the header's row number, its cells and the separator, as `read_sheet` finds them."""
    found = {separator: find_header(_rows(text, separator), fit) for separator in ",;\t|"}
    separator = max(found, key=lambda each: found[each][0])
    score, header_row, header = found[separator]
    if not score:
        raise SheetError(lacking)
    separator = separator if len(header) > 1 else "\x1f"  # a lone column may have unquoted commas
    return header_row, header, separator


def guess_encoding(content: bytes) -> str:
    """Return a Unicode encoding if the file is valid in it, or else Windows-1252. Raises SheetError."""
    # Not left to charset-normalizer, which takes short UTF-8 files with mixed scripts for Windows-1252.
    with suppress(UnicodeDecodeError):
        content.decode(encoding := json.detect_encoding(content))
        return encoding
    import charset_normalizer  # most processes never need it

    # With more candidates, it misreads short files.
    best = charset_normalizer.from_bytes(content, cp_isolation=["cp1252"]).best()
    if best is None:
        raise SheetError("The file's encoding is not known. Save it as CSV in UTF-8.")
    return best.encoding


def find_header(rows: Iterable[Row], fit: Callable[[list[str]], int]) -> tuple[int, int, list[str]]:
    """Return the fit, row number and cells of the best-fitting row near the top. The first row wins a tie."""
    best: tuple[int, int, list[str]] = 0, 0, []
    try:
        for number, cells in itertools.islice(rows, MAX_ROWS_ABOVE_THE_HEADER):
            if (score := fit(cells)) > best[0]:
                best = score, number, cells
    except SheetError:  # raised again when the rows below the header are read
        pass
    return best


def decode_sheet(content: bytes, encoding: str) -> str:
    """Return the text with plain line ends. Raises SheetError."""
    try:
        return decode_text(content, encoding).removeprefix("\ufeff").removesuffix("\x1a")
    except UnicodeDecodeError as error:
        row = content.count(b"\n", 0, error.start) + 1
        raise SheetError(f"Row {row} is not valid in the encoding {encoding}.") from None
    except (LookupError, ValueError):
        raise SheetError(f"The file cannot be read in an encoding called {encoding!r}.") from None


def _rows(text: str, separator: str) -> Iterator[Row]:
    number = 0
    try:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
        for number, cells in enumerate(reader, 1):
            if any(map(str.strip, cells)) and not cells[0].startswith("```"):  # as pasted from a chat
                yield number, cells
    except csv.Error as error:
        is_too_long = "limit" in str(error)
        cause = "a cell is too long" if is_too_long else "a quotation mark is not closed, or is misplaced"
        raise SheetError(f"Row {number + 1}: {cause}.") from None
