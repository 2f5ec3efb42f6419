"""Reads a team's predictions, and checks them against the answers' ids and labels."""

from typing import Any

import numpy as np
import pyarrow as pa

from challenges.files.sheet import SheetError
from challenges.predictions import cells
from challenges.predictions.answers import Answers, folded
from challenges.predictions.tables import Columns, Table

INDEX_NAMES = ("", "index", "unnamed: 0", "__index_level_0__")  # as pandas writes its index
MAX_SHOWN = 10


def read_predictions(content: bytes, answers: Answers) -> Any:
    """Return a prediction for each row of the answers, in their order. Raises SheetError.

    It is a number, the index of a label, a row of numbers for all labels, or for a script, any text.
    """
    task, [own] = answers.task, folded([answers.task.id_column])
    wanted = ", ".join([task.id_column, *answers.columns])[:300]
    lacking = f"No row is a header with a column called {task.id_column}. The columns must be: {wanted}."
    table = Table(content, lambda row: len(row) * (own in folded(row)), lacking)
    read = table.read(_places(table.header, answers, wanted), len(answers.ids))
    order, values = _order(read, answers), _values(read, answers)
    ordered = np.empty_like(values)
    ordered[order] = values
    del table, read
    pa.default_memory_pool().release_unused()  # else each of the web server's threads keeps its own
    return ordered


def _places(header: list[str], answers: Answers, wanted: str) -> list[int]:
    """Return the places of the ids and the values. A lone column of values can have any name."""
    names, [own, target] = folded(header), folded([answers.task.id_column, answers.task.target_column])
    others = [place for place, name in enumerate(names) if name not in (own, *INDEX_NAMES)]
    if twice := [name for name in (own, target) if names.count(name) > 1]:
        raise SheetError(f"The header has the column {twice[0]} twice. Keep one.")
    if len(answers.columns) == 1 and target in names:
        return [names.index(own), names.index(target)]
    if answers.task.takes in ("scores", "probabilities") and others:
        labels = list(
            cells.places(pa.array([header[each].strip() for each in others]), pa.array(answers.labels))
        )
        if all(labels.count(each) == 1 for each in range(len(answers.labels))):
            needed = range(len(answers.labels)) if len(answers.columns) > 1 else [answers.positive]
            return [names.index(own), *(others[labels.index(each)] for each in needed)]
    if len(answers.columns) == len(others) == 1:
        return [names.index(own), *others]
    raise SheetError(f"The columns must be: {wanted}. The header has: {', '.join(header)[:300]}.")


def _order(read: Columns, answers: Answers) -> Any:
    ids, rows = read.cells[0], read.rows
    order = cells.places(ids, answers.ids)
    cells.refuse(
        order < 0, rows, lambda at: f"the id {cells.quoted(ids, at)} is not in the sample submission."
    )
    counts = np.bincount(order, minlength=len(answers.ids))
    if counts.max() > 1:
        cells.refuse_repeats(ids, order, rows)
    if len(missing := np.flatnonzero(counts == 0)):
        shown = ", ".join(cells.quoted(answers.ids, int(each)) for each in missing[:MAX_SHOWN])
        more = " and more" * (len(missing) > MAX_SHOWN)
        raise SheetError(f"{len(missing):,} of the {len(counts):,} ids are missing: {shown}{more}.")
    return order


def _values(read: Columns, answers: Answers) -> Any:
    task, rows, (_, *texts) = answers.task, read.rows, read.cells
    if task.takes == "labels":
        found = cells.places(texts[0], pa.array(answers.labels))
        known = ", ".join(answers.labels[:MAX_SHOWN]) + " and more" * (len(answers.labels) > MAX_SHOWN)
        cells.refuse(
            found < 0, rows, lambda at: f"{cells.quoted(texts[0], at)} is not a label. There is: {known}."
        )
        return found
    if task.takes == "anything" and answers.labels:
        return texts[0].to_numpy(zero_copy_only=False)
    named = zip(texts, answers.columns, strict=True)
    values = np.column_stack([cells.numbers(each, rows, read.separator, name) for each, name in named])
    if task.metric == "rmsle":
        cells.refuse(values <= -1, rows, lambda at: "rmsle takes only numbers above -1.")
    if task.takes == "probabilities" or (task.metric == "roc_auc" and len(texts) > 1):
        cells.refuse(
            ((values < 0) | (values > 1)).any(axis=1), rows, lambda at: "a probability must be from 0 to 1."
        )
        if len(texts) > 1:  # else a row of ones would have no loss
            cells.refuse(values.sum(axis=1) == 0, rows, lambda at: "all its probabilities are 0.")
            values /= values.sum(axis=1, keepdims=True)
    return values if len(texts) > 1 else values[:, 0]
