import csv
import math
import os
from dataclasses import replace

import pytest
from django.test import Client
from hypothesis import given
from hypothesis import strategies as st
from podium_prediction.challenge import Prediction
from podium_prediction.column import read_column

from challenges.files.archive import LARGE_ARCHIVE, Archive, pack
from competitions.phases import controls
from competitions.setup import checklist
from formats.cases.contracts.case import read_cases
from formats.cases.services import cases
from podium.plugin import CaseError, Entry, Game, SheetError, evaluate
from tests.support import routes
from tests.support.commands import podium
from tests.support.contest import collection
from tests.support.event import work

MEAN, LINEAR = map(Entry.read, Prediction.examples)
CASES = {case.split: case for case in read_cases(Prediction.cases)}
HEADER, *ROWS = LINEAR.content.decode().splitlines()
TEXT = LINEAR.content.decode()
SAVED = {
    "a byte order mark and CRLF": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac line ends": TEXT.replace("\n", "\r").encode(),
    "Unicode text": TEXT.replace(",", "\t").encode("utf-16"),
    "semicolons and decimal commas": TEXT.replace(",", ";").replace(".", ",").encode(),
    "a line that names the separator": f"sep=;\n{TEXT.replace(',', ';')}".encode(),
    "quoted decimal commas": "\n".join(
        [HEADER, *('{},"{}"'.format(*row.replace(",", " ").replace(".", ",").split()) for row in ROWS)]
    ).encode(),
    "capitals and spaces": "\n".join(
        [" ID , Prediction ", *(row.replace(",", " , ") for row in ROWS)]
    ).encode(),
    "empty rows and columns": "".join(f"{row},,\n" for row in (HEADER, *ROWS, ",", ",")).encode(),
    "a title, in Windows-1252": f"Prévisions,\n\n{TEXT}".encode("windows-1252"),
    "another order": "\n".join(",".join(row.split(",")[::-1]) for row in (HEADER, *ROWS[::-1])).encode(),
    "the index of pandas": "\n".join(
        f"{index or ''},{row}" for index, row in enumerate((HEADER, *ROWS))
    ).encode(),
    "ids as decimals": "\n".join(["id,hires", *(row.replace(",", ".0,") for row in ROWS)]).encode(),
    "ids as NumPy saves them": "\n".join(
        [HEADER, *(f"{int(row[:3]):.18e}{row[3:]}" for row in ROWS)]
    ).encode(),
    "exponents": "\n".join([HEADER, *(f"{row[:3]},{float(row[4:]):E}" for row in ROWS)]).encode(),
}


def outcome(content, split="validation"):
    return evaluate(Prediction(), Game(("",), case=CASES[split]), [Entry("a.csv", content)], None)


def error_of(entry, split):
    predicted = {
        row["id"]: float(row["prediction"]) for row in csv.DictReader(entry.content.decode().splitlines())
    }
    labels = list(csv.DictReader(CASES[split].hidden["labels.csv"].decode().splitlines()))
    return (
        math.dist([predicted[row["id"]] for row in labels], [float(row["label"]) for row in labels])
        / len(labels) ** 0.5
    )


def values(text):
    return [cell.value for cell in read_column(text.encode(), "prediction").values()]


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_a_spreadsheet_saves_it_scores_like_the_clean_one(form):
    assert outcome(SAVED[form]).outcome.seats[0]["RMSE"] == pytest.approx(
        error_of(LINEAR, "validation"), abs=1e-9
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('id,prediction\na,"1,234.5"\nb,"2,000"\nc,.5', [1234.5, 2000, 0.5]),
        ("id;prediction\na;1.234,5\nb;2.000\nc;0,125", [1234.5, 2000, 0.125]),
        ("id;prediction\na;1\u202f234,5\nb;\u22122", [1234.5, -2]),
        ("id;prediction\na;1,234\nb;5", [1.234, 5]),
        ("id;prediction\na;1.234\nb;5.5", [1.234, 5.5]),
        ("id;prediction\na;1.234\nb;5.000.000", [1234, 5_000_000]),
        ("id,prediction\na,1.234\nb,5", [1.234, 5]),
        ('id,prediction\na,"1,234"\nb,"0,125"', [1.234, 0.125]),
        ("id;prediction\na;1,5E-3", [0.0015]),
    ],
)
def test_the_whole_file_settles_its_decimal_mark(text, expected):
    assert values(text) == expected


@given(
    st.lists(st.floats(-1e100, 1e100), min_size=1),
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ",")]),
)
def test_any_numbers_come_back_exactly(numbers, style):
    separator, mark, numbers = *style, [*numbers, 0.5]  # alone, 1.234 would be ambiguous
    rows = (f"{index}{separator}{repr(number).replace('.', mark)}" for index, number in enumerate(numbers))
    assert values("\n".join([f"id{separator}prediction", *rows])) == numbers


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        ("id,prediction\n7,1\n\n007,2", "Row 4: the id '007' is in row 2 already."),
        *(
            (f"id,prediction\n1,2\n2,{word}", f"Row 3: '{word}' is not a number.")
            for word in ("nan", "inf", "#DIV/0!", "=1+1", "1_0", "5%", "-", "1.2.3")
        ),
        ("id,prediction\n1,\n,2", "Row 2 has no prediction.\nRow 3 has no id."),
        ("id,prediction\n1,1e999", "Row 2: 1e999 is past the limit of 1e+100."),
        ("id,prediction\n1,2,5", "Row 2 has more cells than the header."),
        ('id,prediction\n1,"2', "Row 2: a quotation mark is not closed"),
        ('id,prediction\n1,"1,234"', "may mark thousands or decimals"),
        ("id;prediction\n1;950\n2;1.200\n3;2.050", "Row 3: '1.200' is ambiguous in a file with semicolons"),
        ("id\tprediction\n1\t-1,200", "Row 2: '-1,200' is ambiguous in a file with tabs"),
        ("id,a,b\n1,2,3", "The header needs a column called prediction"),
        ("1,2\n3,4", "No row is a header with a column called id."),
        ("id,prediction\n", "There is no row below the header."),
        ("PK\x03\x04", "This is a workbook."),
        ("id,prediction\n" + "1,1\n" * 100, "Row 22: the id '1' is in row 2 already.\nAnd 79 more."),
    ],
)
def test_a_bad_file_is_refused_with_the_row(text, finding):
    with pytest.raises(SheetError) as caught:
        values(text)
    assert finding in str(caught.value)


@pytest.mark.parametrize(
    ("written", "key"),
    [
        ("1e+00", "1"),
        ("3.000000000000000000e+00", "3"),
        ("1,51E+02", "151"),
        ("-7.0", "-7"),
        ("12345678901234567890123456789012", "12345678901234567890123456789012"),
        ("1.5e+00", "1.5e+00"),
        ("12E34", "12e34"),
    ],
)
def test_an_id_that_was_saved_as_a_number_matches_the_plain_one(written, key):
    assert list(read_column(f"id;prediction\n{written};1".encode(), "prediction")) == [key]


def test_a_team_is_told_the_rows_of_missing_extra_and_repeated_ids(prediction):
    event = prediction()
    repeated = event.upload(replace(LINEAR, content=f"{TEXT}{ROWS[0]}".encode()))
    assert (repeated.status_code, repeated.json()["error"]["message"]) == (
        400,
        "Row 122: the id '151' is in row 2 already.",
    )
    shown = event.read(event.play(replace(LINEAR, content=TEXT.replace("\n153,", "\nnew,").encode())))
    assert shown["status"] == "failed"
    assert shown["verdict"].endswith(
        "Row 4: the id 'new' is not in test.csv.\nThe id '153', of row 4 in test.csv, is missing."
    )


@pytest.mark.slow
def test_the_public_board_is_of_one_split_and_the_final_of_another_which_nothing_shows_before(prediction):
    event = prediction()
    own = event.play(LINEAR, "Linear")
    event.play(MEAN, "Mean")
    scores = {
        split: [
            (team, round(error_of(entry, split), 6)) for team, entry in (("Linear", LINEAR), ("Mean", MEAN))
        ]
        for split in CASES
    }
    assert event.standings("score") == scores["validation"]
    assert (
        f"{scores['development'][0][1]:.4f}"
        in Client().get(f"{event.site}submissions/{own.number}/cases/D1/").text
    )

    controls.freeze(event.phase)
    controls.start_final(event.phase)
    work()
    everything = routes.everything(event.client("Linear"), event)
    assert [CASES[split].hidden["labels.csv"].decode() in everything for split in CASES] == [
        True,
        False,
        False,
    ]
    assert str(scores["test"][0][1])[:6] not in everything
    controls.publish_final(event.phase)
    assert [(row["team"], row["score"]) for row in event.board()["tables"]["final"]["rows"]] == scores["test"]


def test_cases_without_labels_are_refused(prediction):
    with pytest.raises(CaseError, match=r"In the case validation/vole: It has no test.csv."):
        cases.add(prediction().phase, collection(validation=["vole"]))


def test_a_team_scores_itself_with_its_kit(prediction, installed_examples, tmp_path):
    event = prediction()
    (tmp_path / "kit.zip").write_bytes(Client().get(f"{event.api}kit/").getvalue())
    (tmp_path / "short.csv").write_text("\n".join([HEADER, *ROWS[1:]]))
    environment = os.environ | {"PYTHONPATH": str(installed_examples["prediction"])}
    done = podium(
        "run",
        "prediction",
        Prediction.examples[1],
        "short.csv",
        "--kit",
        "kit.zip",
        cwd=tmp_path,
        env=environment,
    )
    assert done.returncode == 1
    assert f"(RMSE {error_of(LINEAR, 'development'):.4f}, MAE" in done.stdout
    assert (
        "short.csv: failed. The file must have one row for each id of test.csv. The id '151', of row 2"
        in done.stdout
    )


def test_an_organizers_own_data_brings_its_sample_and_keeps_its_splits_apart(prediction):
    event, sample = prediction(), b"id,prediction\na,1\nb,1\nc,1"
    files = {"shared/test.csv": b"id\na\nb\nc", "shared/entry.csv": sample}
    files |= {
        f"{split}/{id}/hidden/labels.csv": f"id,label\n{id},3".encode()
        for split, id in zip(CASES, "abc", strict=True)
    }
    with pytest.raises(CaseError, match="The id 'A' has a label in both development and test"):
        cases.add(event.phase, pack((files | {"test/c/hidden/labels.csv": b"id,label\nA,3"}).items()))
    cases.add(event.phase, pack(files.items()), replace_all=True)
    assert Archive(Client().get(f"{event.api}kit/").getvalue(), LARGE_ARCHIVE).read("entry.csv") == sample
    checklist.run_references(event.competition)
    work()
    assert [run.verdict for run in checklist.stored_reference_runs(event.competition)] == [
        "RMSE: 2.",
        *["It is sound."] * 3,
    ]
