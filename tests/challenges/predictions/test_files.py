"""Answers and predictions, as people save them."""

import gzip
import io
import re

import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest

from challenges.files.archive import pack
from challenges.files.sheet import SheetError
from challenges.predictions import tables
from challenges.predictions.answers import PRIVATE, Answers, column_names
from challenges.predictions.predicted import read_predictions
from challenges.predictions.task import Task

CLEAN, VALUES = b"id,target\n1,1200\n2,9.5\n3,-2\n", [1200, 9.5, -2]


def load(folder, content=CLEAN, metric="mae", **settings):
    (file := folder / f"{len(list(folder.iterdir()))}.csv").write_bytes(content)
    return Answers.load(file, Task(metric=metric, **settings))


def parquet(**columns):
    pa.parquet.write_table(pa.table(columns), file := io.BytesIO())
    return file.getvalue()


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


SAVED = {
    "reordered": b"target,id\n-2,3\n1200,1\n9.5,2",
    "an index": b",id,target\n0,1,1200\n1,2,9.5\n2,3,-2\n",
    "semicolons": b"ID;Target\r\n1;1.200\r\n2;9,5\r\n3;-2\r\n",
    "tabs in UTF-16": "id\ttarget\n1\t1 200\n2\t9,5\n3\t\u22122\n".encode("utf-16"),
    "quoted thousands": b'\xef\xbb\xbf"id", "target"\n"1","1,200"\n2, "950%"\n3, -2.0\n',
    "a title and empty rows": b"My model\n\nid,target\n\n1,1200\n,\n \n2,9.5\n3,-2\n,,\n\n",
    "ids as floats": b"id,target\n1e+00,1200\n002,9.5\n3.000000000000000000e+00,-2\n",
    "a separator at the end": b"id,target\r1,1200,\r2,9.5,\r3,-2,\r",
    "gzip": gzip.compress(CLEAN),
    "zip": pack([("out/mine.csv", CLEAN), ("out/notes.txt", b"x"), ("__MACOSX/._mine.csv", b"x")]),
    "Parquet": parquet(id=[3, 2, 1], target=VALUES[::-1]),
    "Parquet with text": parquet(id=["1", "2", "3"], target=VALUES),
    "a workbook": workbook(["id", "target"], *enumerate(VALUES, 1)),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_the_way_of_saving_makes_no_difference(tmp_path, content):
    assert list(read_predictions(content, load(tmp_path))) == VALUES
    assert sorted(load(tmp_path, content).truth) == sorted(VALUES)
    assert {name.lower().strip('"') for name in column_names(content)} == {"id", "target"}


REFUSED = [
    (b"id,target\n1,1\n-5,1\n99,1", "'-5' is not in the sample submission.\nRow 4: the id '99' is not"),
    (b"id,target\n1,1\n2,1", "1 of the 3 ids are missing: '3'."),
    (b"x\n\nid,target\n1,1\n\n \n2,1\n3,1\n4,1", "Row 9: the id '4' is not in the sample submission."),
    (b"id,target\n1,1\n2,1\n3,1\n1.0,1", "Row 5: the id '1.0' is in row 2 already."),
    (b"id,target\n1,1\n2,NaN\n3,", "Row 3: target is 'NaN', which is not a number.\nRow 4: target is empty."),
    (b"id,target\n1,inf\n2,1\n3,1", "Row 2: target is 'inf', which is past the limit"),
    (b"id;target\n1;1.200\n2;950\n3;2.050", "Row 2: '1.200' is ambiguous with ';' between the cells."),
    (b"title\nid,target\n1,1\n2,1,5\n3,1", "Row 4 has 3 cell(s), and not 2 like the header."),
    (b"id,a,b\n1,1,1", "The columns must be: id, target. The header has: id, a, b."),
    (b"1,1\n2,1\n3,1", "No row is a header with a column called id."),
    (b"id,target\n", "There is no row below the header."),
    (b"id,target\n" + b"\n" * 2_000_000, "far more than 3"),
    (parquet(id=[1, 2, 3], target=[1, None, 3]), "Row 2: target is empty."),
    (parquet(id=[1], target=[[1]]), "must have one value in each row"),
    (parquet(id=[1], target=[1])[:-9], "The Parquet file is damaged."),
    (gzip.compress(CLEAN)[:-9], "The gzip file is damaged"),
    (pack([("a.csv", CLEAN), ("b.csv", CLEAN)]), "The zip must have one table, and has 2: a.csv, b.csv."),
]


@pytest.mark.parametrize(("content", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_a_refusal_names_the_row_and_the_cause(tmp_path, content, message):
    with pytest.raises(SheetError, match=re.escape(message)):
        read_predictions(content, load(tmp_path))


@pytest.mark.parametrize(
    "packed",
    [
        gzip.compress,
        lambda each: pack([("a.csv", each)]),
        lambda each: parquet(id=["1" * 999] * 2000, target=[1] * 2000),
    ],
)
def test_the_size_limit_holds_for_what_is_unpacked(tmp_path, monkeypatch, packed):
    answers = load(tmp_path)
    monkeypatch.setattr(tables, "MAX_MB", 1)
    with pytest.raises(SheetError, match="limit"):
        read_predictions(packed(b"0" * 2**21), answers)


def test_labels_match_in_any_spelling_and_unknown_ones_are_refused(tmp_path):
    answers = load(tmp_path, b"id,target\na,True\nA,False", "accuracy", other_labels=("1",))
    assert [answers.labels[each] for each in read_predictions(b"id,y\nA,TRUE\na,1.0", answers)] == [
        "True",
        "1",
    ]
    with pytest.raises(
        SheetError, match=re.escape("Row 3: 'maybe' is not a label. There is: 1, False, True.")
    ):
        read_predictions(b"id,y\nA,TRUE\na,maybe", answers)


def test_a_row_of_ones_has_the_loss_of_a_uniform_guess(tmp_path):
    answers = load(tmp_path, b"id,target\n1,a\n2,b\n3,c", "log_loss")
    assert read_predictions(b"id,C,b,a\n1,1,1,1\n2,0,1,0\n3,1,0,0", answers).tolist() == [
        [1 / 3] * 3,
        [0, 1, 0],
        [0, 0, 1],
    ]
    with pytest.raises(SheetError, match="Row 2: a probability must be from 0 to 1"):
        read_predictions(b"id,a,b,c\n1,2,1,1\n2,0,1,0\n3,1,0,0", answers)


def test_the_split_and_the_sample_depend_on_neither_the_order_nor_the_answers(tmp_path):
    first, second, other = (
        load(
            tmp_path,
            b"id,target\n" + b"".join(b"%d,%d\n" % (row, row * factor) for row in rows),
            private_share=0.7,
            seed=seed,
        )
        for rows, factor, seed in ((range(50), 1, "s"), (range(49, -1, -1), 2, "s"), (range(50), 1, "t"))
    )
    assert (first.count(PRIVATE), list(first.parts), first.sample.read_bytes()) == (
        35,
        list(second.parts),
        second.sample.read_bytes(),
    )
    assert list(first.parts) != list(other.parts)
