"""CSV in which text stays text when a spreadsheet opens it."""

import csv
import io
import re
from collections.abc import Iterable

# Spreadsheets also take the full-width forms of these signs for the start of a formula.
FORMULA = re.compile(r"'*\s*[-=+@\uff0d\uff1d\uff0b\uff20]|'*[\t\r\n]")


def as_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """Excel needs the byte-order mark to read it as UTF-8. Text is quoted, since some split at `;`."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_guarded, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def as_typed(cell: str) -> str:
    """A cell of `as_csv` without its guard."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def _guarded(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell
