"""Opens a roster file, CSV or .xlsx, as a header and rows of text."""

import codecs
import io
import itertools
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from challenges.files.sheet import WORKBOOKS, Row, SheetError, find_header, guess_encoding, read_sheet
from competitions.teams.rosters.columns import header_fit
from competitions.teams.rosters.safe_csv import unescaped
from sandboxing.contract import MB

MAX_BYTES = MB
MAX_UNPACKED_BYTES = 20 * MB
MAX_ROWS = 5000
MAX_COLUMNS = 200
MAX_SHEETS = 20
LAST_EXCEL_ROW = 1_048_576
EMPTY = "The file has no header row. Add one, with a column called Team."
ENCODINGS = {  # offered in the admin; the command takes any that Python knows
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western European (Windows-1252)",
    "mac-roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1258": "Vietnamese (Windows-1258)",
    "cp874": "Thai (Windows-874)",
    "gb18030": "Simplified Chinese (GBK, GB18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (EUC-KR)",
}


class RosterError(ValueError):
    """An invalid roster. Each argument is one error message, which names its row if it has one."""


class EncodingError(RosterError):
    """The encoding could not be guessed."""


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[Row]
    encoding: str | None = None  # of a CSV file
    sheet: str | None = None  # of a workbook

    @property
    def is_unicode(self) -> bool:
        """Return whether the encoding is certain. Legacy encodings cannot be told apart in a short file."""
        return self.encoding is None or self.encoding.startswith(("utf", "ascii"))

    def values(self, column: int) -> list[str]:
        """Return the column's non-empty cells."""
        return [cells[column] for _, cells in self.rows if cells[column]]


def is_workbook(content: bytes) -> bool:
    return content.startswith(WORKBOOKS)


def open_table(content: bytes, encoding: str | None = None) -> Table:
    """Read a roster file. Each row gets at least as many cells as the header. Raises RosterError."""
    if len(content) > MAX_BYTES:
        raise RosterError("The file is larger than 1 MiB.")
    if is_workbook(content):
        return _open_workbook(content)
    try:
        encoding = encoding or guess_encoding(content)
    except SheetError:
        raise EncodingError("The file is not in UTF-8. Choose its encoding, or save it as .xlsx.") from None
    try:
        header, rows, _ = read_sheet(content, header_fit, EMPTY, encoding)
        return _table(header, rows, encoding=codecs.lookup(encoding).name)
    except SheetError as error:
        raise RosterError(str(error)) from None


def _table(header: list[str], rows: Iterable[Row], **source: str) -> Table:
    if any(map(str.strip, header[MAX_COLUMNS:])):
        raise RosterError(f"A roster may have {MAX_COLUMNS} columns.")
    header, kept = [cell.strip() for cell in header[:MAX_COLUMNS]], list[Row]()
    for number, cells in rows:
        if len(kept) == MAX_ROWS:
            raise RosterError(f"Row {number}: a roster may have {MAX_ROWS:,} rows.")
        cells = [unescaped(cell.strip()) for cell in cells] + [""] * (len(header) - len(cells))
        if cells != header:  # repeated where two lists were pasted together
            kept.append((number, cells))
    return Table(header, kept, **source)


def _open_workbook(content: bytes) -> Table:
    """Read the visible sheet with the best header. A formula gives the value that was saved with it."""
    import openpyxl  # slow to import

    try:
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
        if sum(each.file_size for each in members) > MAX_UNPACKED_BYTES:
            raise RosterError("The workbook is larger than 20 MiB when unpacked. Save the roster as CSV.")
        with (
            warnings.catch_warnings(action="ignore", category=UserWarning),  # about styles and extensions
            closing(openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)) as book,
        ):
            sheets = [each for each in book.worksheets if each.sheet_state == "visible"][:MAX_SHEETS]
            found = [(find_header(_sheet_rows(each), header_fit), each) for each in sheets]
            (fit, above, header), sheet = max(found, key=lambda each: each[0][0])
            if not fit:
                raise RosterError(EMPTY)
            return _table(header, (row for row in _sheet_rows(sheet) if row[0] > above), sheet=sheet.title)
    except RosterError:
        raise
    except Exception:  # openpyxl has no exception of its own for a damaged file
        message = "The file is not an .xlsx workbook, or is damaged or has a password."
        raise RosterError(f"{message} Save it as .xlsx or CSV.") from None


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs write wrong ones
    for number, values in enumerate(itertools.islice(sheet.iter_rows(values_only=True), LAST_EXCEL_ROW), 1):
        cells = ["" if value is None else str(value) for value in values[: MAX_COLUMNS + 1]]
        if any(map(str.strip, cells)):
            yield number, cells
