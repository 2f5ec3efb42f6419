"""Writes CSV in which a spreadsheet cannot mistake text for a formula."""

import csv
import io
import re
from collections.abc import Iterable

# Spreadsheets also take the full-width forms of these signs for the start of a formula.
FORMULA = re.compile(r"'*\s*[-=+@\uff0d\uff1d\uff0b\uff20]|'*[\t\r\n]")


def as_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """Return the rows as CSV, with a byte-order mark for Excel. Text is quoted, since some split at `;`."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_escaped, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def unescaped(cell: str) -> str:
    """Return a cell without the apostrophe that `as_csv` puts before a formula."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def _escaped(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell
