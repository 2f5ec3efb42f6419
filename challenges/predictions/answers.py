"""The organizer's answers: read, checked and split once on each machine, and then mapped from its cache."""

import csv
import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from challenges.files.cache import cached_folder, digest_of
from challenges.files.sheet import SheetError
from challenges.predictions import cells
from challenges.predictions.tables import Columns, Table
from challenges.predictions.task import Task
from sandboxing.files import walk
from scoring.plugin import did_you_mean

CACHE_VERSION = 1
SAMPLE = "sample_submission.csv"
PUBLIC, PRIVATE, IGNORED = range(3)
PARTS = ("public", "private", "ignored")
POSITIVE = ("1", "true", "t", "yes", "y", "positive", "pos")  # each comes after its opposite
MAX_LABELS = 100_000
MAX_PROBABILITY_COLUMNS = 1000


@dataclass(frozen=True)
class Answers:
    """The rows are sorted by id, so that the sample submission tells nothing about the file's order."""

    task: Task
    ids: Any  # an Arrow array of text
    truth: Any  # numbers, or indexes into `labels`
    parts: Any  # PUBLIC, PRIVATE or IGNORED
    groups: Any  # numbers, or None
    labels: Sequence[str]  # empty if the answers are numbers
    positive: int  # the index of the positive label
    sample: Path

    @classmethod
    def load(cls, source: Path, task: Task) -> Self:
        """Read a file, or the only file in a folder. Raises SheetError."""
        files = [path for _, path in walk(source)] if source.is_dir() else [source]
        if len(files) != 1:
            raise SheetError(f"The answers must be one table, and not {len(files)} files.")
        status = files[0].stat()
        key = digest_of(CACHE_VERSION, str(files[0].absolute()), status.st_size, status.st_mtime_ns, task)
        folder = cached_folder("answers", key, lambda draft: _store(files[0].read_bytes(), task, draft))
        table = pa.ipc.open_file(pa.memory_map(str(folder / "answers.arrow"))).get_batch(0)
        labels, positive = json.loads((folder / "labels.json").read_bytes())
        groups = table["group"].to_numpy() if task.group_column else None
        truth, parts = table["truth"].to_numpy(), table["part"].to_numpy()
        return cls(task, table["id"], truth, parts, groups, labels, positive, folder / SAMPLE)

    @property
    def columns(self) -> Sequence[str]:
        """The columns of a submission, beside the ids."""
        return _columns(self.task, self.labels)

    def count(self, part: int) -> int:
        return int((self.parts == part).sum())


def column_names(content: bytes) -> list[str]:
    """Return the names in the header of a table about which nothing is known. Raises SheetError."""

    def named(row: list[str]) -> int:
        count = sum(any(map(str.isalpha, cell)) for cell in row)
        return count if count > 1 else 0

    header = Table(content, named, "No row is a header that names two columns or more. Add one.").header
    return [name.strip() for name in header if name.strip()]


def folded(names: Sequence[str]) -> list[str]:
    return [name.strip().casefold() for name in names]


def read_columns(content: bytes, names: Sequence[str]) -> Columns:
    """Read columns by their names, in any letter case. Raises SheetError."""
    wanted = folded(names)
    lacking = f"No row is a header with a column called {names[0]}."
    table = Table(content, lambda row: len(set(wanted).intersection(folded(row))), lacking)
    header = folded(table.header)
    for name, key in zip(names, wanted, strict=True):
        if header.count(key) != 1:
            advice = did_you_mean(name, table.header) if key not in header else "Keep one."
            raise SheetError(
                f"The header has {header.count(key) or 'no'} columns called {name}. {advice}".strip()
            )
    return table.read([header.index(key) for key in wanted])


def _store(content: bytes, task: Task, draft: Path) -> None:
    names = [task.id_column, task.target_column, *filter(None, (task.split_column, task.group_column))]
    read = read_columns(content, names)
    texts, rows = dict(zip(names, read.cells, strict=True)), read.rows
    for name, column in texts.items():
        cells.refuse(pc.binary_length(column).to_numpy() == 0, rows, lambda _, name=name: f"{name} is empty.")  # type: ignore[misc]
    ids = texts[task.id_column]
    cells.refuse_repeats(ids, ids.dictionary_encode().indices.to_numpy(), rows)
    truth, labels = _truth(texts[task.target_column], read, task)
    units = texts[task.group_column or task.id_column].dictionary_encode()
    groups = units.indices.to_numpy()
    parts = (
        _named_parts(texts[task.split_column], rows)
        if task.split_column
        else _drawn_parts(units.dictionary, task)[groups]
    )
    table = pa.table(
        {"id": ids, "length": pc.binary_length(ids), "truth": truth, "part": parts, "group": groups}
    )
    table = table.sort_by([("length", "ascending"), ("id", "ascending")]).combine_chunks()
    draft.mkdir()
    with pa.ipc.new_file(str(draft / "answers.arrow"), table.schema) as file:
        file.write_table(table)
    (draft / "labels.json").write_text(json.dumps([labels, _positive(labels, task)]))
    columns = _columns(task, labels)
    value = 0 if not labels else {"labels": labels[0], "anything": "?"}.get(task.takes, 1 / len(labels))
    with (draft / SAMPLE).open("w", encoding="utf-8", newline="") as sample:
        (writer := csv.writer(sample, lineterminator="\n")).writerow([task.id_column, *columns])
        writer.writerows([each, *[value] * len(columns)] for each in table["id"].to_pylist())


def _columns(task: Task, labels: Sequence[str]) -> Sequence[str]:
    return labels if task.takes in ("scores", "probabilities") and len(labels) > 2 else [task.target_column]


def _truth(texts: Any, read: Columns, task: Task) -> tuple[Any, list[str]]:
    """Return numbers and no labels, or the index of each row's label, and the labels in order."""
    if task.takes == "numbers":
        values = cells.numbers(texts, read.rows, read.separator, task.target_column)
        if task.metric in ("rmsle", "ndcg"):
            cells.refuse(values < 0, read.rows, lambda at: f"{task.metric} takes no negative number.")
        return values, []
    if task.takes == "anything":
        with suppress(SheetError):
            return cells.numbers(texts, read.rows, read.separator, task.target_column), []
        known = pc.unique(texts).sort()
        return cells.places(texts, known), known.to_pylist()
    others = task.other_labels if task.takes != "scores" else ()
    spellings = pa.concat_arrays([pc.unique(texts), pa.array(others, pa.string())])
    by_key = dict(zip(cells.keys(spellings).to_pylist()[::-1], spellings.to_pylist()[::-1], strict=True))
    if task.metric == "quadratic_kappa":
        if not all(key.removeprefix("-").isdecimal() and len(key) < 5 for key in by_key):
            raise SheetError("Quadratic kappa needs ratings that are whole numbers, of up to four digits.")
        by_key = {str(each): str(each) for each in range(min(map(int, by_key)), max(map(int, by_key)) + 1)}
    most = 2 if task.metric == "f1" else MAX_LABELS if task.takes == "labels" else MAX_PROBABILITY_COLUMNS
    if not 2 <= len(by_key) <= most:
        advice = " Use f1_macro or f1_micro for more." * (most == 2)
        raise SheetError(
            f"{task.target_column} has {len(by_key):,} label(s). {task.metric} takes 2 to {most:,}.{advice}"
        )
    order = sorted(
        by_key,
        key=lambda key: (
            (0, int(key), "") if key.removeprefix("-").isdecimal() and len(key) < 20 else (1, 0, key)
        ),
    )
    labels = [by_key[key] for key in order]
    return cells.places(texts, pa.array(labels)), labels


def _positive(labels: Sequence[str], task: Task) -> int:
    is_needed = len(labels) == 2 and (task.metric == "f1" or task.takes in ("scores", "probabilities"))
    if is_needed and not task.positive_label and cells.keys(pa.array(labels))[1].as_py() not in POSITIVE:
        raise SheetError(f"Say which is the positive label: {labels[0][:60]!r} or {labels[1][:60]!r}.")
    if not (task.positive_label and is_needed):
        return len(labels) - 1
    if (place := int(cells.places(pa.array([task.positive_label]), pa.array(labels))[0])) < 0:
        raise SheetError(f"The positive label {task.positive_label!r} is not among the answers.")
    return place


def _named_parts(texts: Any, rows: Any) -> Any:
    parts = cells.places(texts, pa.array(PARTS))
    cells.refuse(parts < 0, rows, lambda at: f"{cells.quoted(texts, at)} is not public, private or ignored.")
    return parts.astype(np.int8)


def _drawn_parts(names: Any, task: Task) -> Any:
    """Draw by a hash of each name, so that a corrected file is split like the one before."""
    digests = (
        hashlib.blake2s(f"{task.seed}/{name}".encode(), digest_size=8).digest() for name in names.to_pylist()
    )
    ranks = np.frombuffer(b"".join(digests), "<u8").argsort().argsort()
    return np.where(ranks < round(task.private_share * len(ranks)), PRIVATE, PUBLIC).astype(np.int8)
