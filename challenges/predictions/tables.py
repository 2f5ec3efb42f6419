"""Reads columns of text from a CSV, Excel or Parquet file, which may be zipped or gzipped."""

import csv
import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from challenges.files.archive import Archive, ArchiveError, Bounds
from challenges.files.sheet import WORKBOOKS, SheetError, decode_sheet, guess_encoding, locate_header
from challenges.predictions.task import MAX_MB, MAX_ROWS
from sandboxing.contract import MB

HEAD_CHARACTERS = 200_000
MAX_WORKBOOK_MB = 32  # unpacked; reading a workbook is a hundred times slower than reading CSV
SPARE_ROWS = 1_100_000  # a spreadsheet may save all its empty rows
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", ".pq", ".xlsx", ".gz")
TOO_LARGE = f"The table is too large: the limit is {MAX_MB} MiB once it is unpacked."

Fit = Callable[[list[str]], int]

pa.set_memory_pool(pa.system_memory_pool())  # Arrow's own keeps hundreds of megabytes that have been freed


@dataclass(frozen=True)
class Columns:
    """Some columns of a table, as Arrow arrays of trimmed text, without the empty rows."""

    cells: list[Any]
    rows: Any  # the number of each row, as a spreadsheet shows it
    separator: str  # decides what 1,200 and 1.200 mean


class Table:
    """A file's header, from which the caller chooses the columns to read. Methods raise SheetError."""

    def __init__(self, content: bytes, fit: Fit, lacking: str) -> None:
        """The header is the row for which `fit` is highest. If no row fits, `lacking` is the error."""
        content, self._parquet = _unpacked(content), None
        if content.startswith(b"PAR1"):
            try:
                self._parquet = pa.parquet.ParquetFile(pa.BufferReader(content))
                self.header: list[str] = self._parquet.schema_arrow.names
            except (pa.ArrowException, OSError, ValueError):
                raise SheetError("The Parquet file is damaged.") from None
            if not fit(self.header):
                raise SheetError(lacking)
        else:
            text = decode_sheet(content, guess_encoding(content))
            self._header_row, self.header, self._separator = locate_header(
                text[:HEAD_CHARACTERS], fit, lacking
            )
            content = text.encode()
        self._content = content

    def read(self, places: Sequence[int], expected_rows: int = MAX_ROWS) -> Columns:
        """Read the columns at these places of the header."""
        limit = min(2 * expected_rows, MAX_ROWS) + SPARE_ROWS
        count = self._parquet.metadata.num_rows if self._parquet else self._content.count(b"\n")
        if count > limit:
            raise SheetError(f"The table has {count:,} rows, far more than {expected_rows:,}.")
        cells, rows, separator = self._read_parquet(places) if self._parquet else self._read_csv(places)
        cells = [pc.utf8_trim(each.combine_chunks(), ' \t\n"\xa0') for each in cells]
        is_filled = np.logical_or.reduce([pc.binary_length(each).to_numpy() > 0 for each in cells])
        if not is_filled.all():
            cells, rows = [each.filter(is_filled) for each in cells], rows[is_filled]
        if not len(rows):
            raise SheetError("There is no row below the header.")
        return Columns(cells, rows, separator)

    def _read_csv(self, places: Sequence[int]) -> tuple[list[Any], Any, str]:
        skipped, wrong = list[int](), list[Any]()

        def on_ragged(row: Any) -> str:
            is_blank = not row.text.strip(f' \t"{self._separator}') or row.text.startswith("```")
            (skipped if is_blank else wrong).append(row.number if is_blank else row)
            return "skip" if is_blank else "error"

        names = [str(place) for place in range(self._width())]
        try:
            table = pa.csv.read_csv(
                pa.BufferReader(self._content),
                pa.csv.ReadOptions(
                    use_threads=False, column_names=names, skip_rows_after_names=self._header_row
                ),
                pa.csv.ParseOptions(
                    delimiter=self._separator,
                    ignore_empty_lines=False,
                    newlines_in_values=True,
                    invalid_row_handler=on_ragged,
                ),
                pa.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()),
                    include_columns=[names[each] for each in set(places)],
                ),
            )
        except pa.ArrowInvalid:
            if not wrong:
                raise SheetError("A quotation mark is not closed, or a row is longer than 1 MiB.") from None
            counts = f"{wrong[0].actual_columns} cell(s), and not {len(self.header)}"
            advice = " Quote a value that has a separator." * (wrong[0].actual_columns > len(names))
            raise SheetError(f"Row {wrong[0].number} has {counts} like the header.{advice}") from None
        rows = np.arange(table.num_rows + len(skipped)) + self._header_row + 1
        rows = np.setdiff1d(rows, skipped, assume_unique=True) if skipped else rows
        return [table[names[each]] for each in places], rows, self._separator

    def _width(self) -> int:
        """Return the cells in a row. Some programs end each row below the header with a separator."""
        lines = self._content[:HEAD_CHARACTERS].decode(errors="replace").split("\n")[self._header_row :][:20]
        with suppress(csv.Error):
            first = next((each for each in csv.reader(lines, delimiter=self._separator) if any(each)), [])
            if not "".join(first[len(self.header) :]).strip():
                return max(len(first), len(self.header))
        return len(self.header)

    def _read_parquet(self, places: Sequence[int]) -> tuple[list[Any], Any, str]:
        assert self._parquet
        facts, names = self._parquet.metadata, [self.header[each] for each in places]
        if sum(facts.row_group(each).total_byte_size for each in range(facts.num_row_groups)) > MAX_MB * MB:
            raise SheetError(TOO_LARGE)
        if nested := [
            each.name for each in self._parquet.schema_arrow if each.name in names and each.type.num_fields
        ]:
            raise SheetError(f"The column {nested[0][:60]!r} must have one value in each row, and no lists.")
        try:
            # As dictionaries, since one long value that is repeated takes no room in the file.
            file = pa.parquet.ParquetFile(pa.BufferReader(self._content), read_dictionary=names)
            table = file.read(list(dict.fromkeys(names)), use_threads=False)
            if sum(map(_text_bytes, (chunk for name in names for chunk in table[name].chunks))) > MAX_MB * MB:
                raise SheetError(TOO_LARGE)
            cells = [table[name].cast(pa.string()).fill_null("") for name in names]
        except (pa.ArrowException, OSError):
            raise SheetError(
                "The Parquet file is damaged, or its columns hold neither text nor numbers."
            ) from None
        return cells, np.arange(table.num_rows) + 1, ","


def _text_bytes(chunk: Any) -> int:
    if not pa.types.is_dictionary(chunk.type):
        return 0
    return int(pc.sum(pc.binary_length(chunk.dictionary.cast(pa.string())).take(chunk.indices)).as_py() or 0)


def _unpacked(content: bytes) -> bytes:
    if content.startswith(WORKBOOKS[0]) and not _is_workbook(content):
        content = _only_table(content)
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_MB * MB + 1)
        except (OSError, EOFError, zlib.error):
            raise SheetError("The gzip file is damaged, or was cut short.") from None
    if len(content) > MAX_MB * MB:
        raise SheetError(TOO_LARGE)
    if content.startswith(WORKBOOKS) and not _is_workbook(content):
        raise SheetError("This is an old workbook, or a zip in a zip. Save the table as CSV.")
    return _workbook_as_csv(content) if _is_workbook(content) else content


def _is_workbook(content: bytes) -> bool:
    return content.startswith(WORKBOOKS[0]) and b"xl/workbook.xml" in content[-HEAD_CHARACTERS:]


def _only_table(content: bytes) -> bytes:
    try:
        archive = Archive(content, Bounds(files=1000, unpacked_bytes=MAX_MB * MB))
        tables = [name for name in archive.names if name.lower().endswith(TABLE_SUFFIXES)] or archive.names
        tables = [name for name in tables if not name.lower().endswith(".txt")] or tables
        if len(tables) != 1:
            raise SheetError(
                f"The zip must have one table, and has {len(tables)}: {', '.join(tables)[:200]}."
            )
        return archive.read(tables[0])
    except ArchiveError as error:
        raise SheetError(str(error)) from None


def _workbook_as_csv(content: bytes) -> bytes:
    import openpyxl  # slow to import, and seldom needed

    text = io.StringIO()
    try:
        if (
            sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(content)).infolist())
            > MAX_WORKBOOK_MB * MB
        ):
            raise SheetError(
                f"The workbook passes {MAX_WORKBOOK_MB} MiB when it is unpacked. Save it as CSV."
            )
        sheet = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets[0]
        writer = csv.writer(text)
        for row in sheet.iter_rows(values_only=True):
            writer.writerow(row)
            if text.tell() > MAX_WORKBOOK_MB * MB:
                raise SheetError(f"The sheet passes {MAX_WORKBOOK_MB} MiB. Save it as CSV.")
    except SheetError:
        raise
    except Exception:  # openpyxl lets the errors of its parsers through
        raise SheetError("The workbook cannot be read. Save it as CSV.") from None
    return text.getvalue().encode()
