"""A prediction competition, from the admin's form to the private board."""

import io
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from challenges.contracts.submission_kind import Entry
from challenges.files.archive import LARGE_ARCHIVE, Archive
from competitions.phases import controls
from competitions.setup import checklist, definitions, exports
from competitions.setup.competition_file import Definition
from competitions.setup.resource_changes import add_dataset
from competitions.setup.resources import store_dataset
from formats.ml.answer_changes import set_answers
from formats.ml.prediction_problems import prediction_problems
from formats.ml.private_boards import publish_due
from scoring.plugin import SettingsError
from tests.support.event import work
from tests.support.ml import LABELS, answers, predictions, table, zipped
from tests.support.routes import body_of


def finish(event, time_machine):
    time_machine.move_to(event.phase.ends_at + timedelta(minutes=4))
    publish_due()
    assert not event.phase.final_started_at
    time_machine.shift(61)
    publish_due()
    work()
    assert "final" not in event.board()["tables"]
    publish_due()
    return event.board()["tables"]["final"]["rows"]


def test_a_labels_file_becomes_a_competition_with_a_data_page(predicting):
    train = table({100: "a", 101: "c"})
    assert "Saved the answers of task: 40 rows" in predicting.set_answers(
        files={"public": {"train.csv": train, "README.md": b"*Hi*"}}
    )
    listed = {
        each["name"]: body_of(Client().get(each["url"]))
        for each in Client().get(f"{predicting.api}data/").json()["files"]
    }
    assert (list(listed), listed["data/train.csv"]) == (
        ["sample_submission.csv", "data/README.md", "data/train.csv", "data.tar"],
        train,
    )
    page = Client().get(f"{predicting.site}data/").text
    assert ("<em>Hi</em>" in page, "<code>c</code>" in page, "wine" in page) == (True, True, False)
    kit = Archive(body_of(Client().get(f"{predicting.api}kit/")), LARGE_ARCHIVE)
    assert kit.read("sample_submission.csv") == listed["sample_submission.csv"]
    assert predicting.read(predicting.play(Entry("s.csv", listed["sample_submission.csv"])))["score"] == 0.5
    assert [run.verdict for run in checklist.stored_reference_runs(predicting.competition)] == [
        "Accuracy: 0.5."
    ]
    copy = Definition.read(io.BytesIO(exports.export_zip(predicting.competition)))
    copy.slug = "copy"
    assert (
        definitions.create_competition(copy).problems.get().resources_digest()
        == predicting.competition.problems.get().resources_digest()
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"content": answers() + b"\n1,a,Public"}, "Row 42: the id &#x27;1&#x27; is in row 2 already"),
        ({"metric": "rmse"}, "which is not a number"),
        (
            {
                "metric": "roc_auc",
                "positive_label": "a",
                "content": answers({row: "ab"[row % 2] for row in LABELS}),
            },
            "lacks a label",
        ),
        ({"metric": "script"}, "also need a file for: script"),
        (
            {"files": {"public": {"test.csv": table(LABELS)}}},
            "test.csv has the answers, in its column target",
        ),
        ({"metric": "roc_auc"}, "Say which is the positive label"),
    ],
)
def test_bad_answers_change_nothing(predicting, changes, message):
    before = predicting.competition.problems.values("settings", "datasets__digest")
    stored = list(before.all())
    assert message in predicting.set_answers(**changes)
    assert list(before.all()) == stored


def test_a_wrong_file_is_refused_at_once_and_costs_nothing(predicting):
    predicting.set_answers()
    predicting.competition.phases.update(total_limit=1)
    refusal = predicting.upload(Entry("a.csv", table(LABELS | {7: "z"})))
    assert (refusal.status_code, "Row 8: 'z' is not a label" in refusal.text) == (400, True)
    assert predicting.play(predictions()).status == "succeeded"
    assert predicting.upload(predictions()).json()["error"]["code"] == "total_limit"


def test_picks_and_best_public_entries_make_the_private_board(predicting, time_machine):
    predicting.set_answers()
    predicting.configure(resamples=60)
    red = [predicting.play(predictions(*each)).number for each in ((8, 20), (20, 2), (19, 3), (9, 4))]
    for each in ((5, 20), (12, 18), (14, 1)):
        predicting.play(predictions(*each), "Blue")
    predicting.play(predictions(20, 4), "Green")
    assert predicting.standings("score") == [("Red", 1), ("Green", 1), ("Blue", 0.7)]

    def pick(numbers):
        return predicting.client().put(
            f"{predicting.api}final-entry/", {"submissions": numbers}, "application/json"
        )

    assert (pick([]).json()["submissions"], pick(red[:3]).status_code) == (red[1:3], 400)
    predicting.browser().post(f"{predicting.site}submissions/{red[0]}/act/")
    assert predicting.client().get(f"{predicting.api}final-entry/").json()["submissions"] == red[:2]
    rows = finish(predicting, time_machine)
    assert [(row["team"], row["score"], row["move"]) for row in rows] == [
        ("Red", 1, 0),
        ("Blue", 0.9, 1),
        ("Green", 0.2, -1),
    ]
    assert (rows[0]["lead_low"], rows[1]["lead_low"] > 0, rows[2]["places"], rows[1]["low"] < 0.9) == (
        0,
        True,
        "3",
        True,
    )
    controls.withdraw_final(predicting.phase)
    publish_due()
    assert "final" not in predicting.board()["tables"]


def test_a_script_scores_in_a_sandbox_and_its_crash_is_free(predicting, time_machine):
    script = b"def score(answers, given):\n    assert 'x' not in given, answers\n"
    script += b"    return sum(map(str.__ne__, answers, given))"
    predicting.set_answers(metric="script", script_prefers="lower", files={"script": {"mine.py": script}})
    predicting.play(predictions(15, 17))
    predicting.play(predictions(18, 12), "Blue")
    failed = predicting.play(Entry("a.csv", table(dict.fromkeys(LABELS, "x"))))
    assert (failed.is_free, predicting.read(failed)["verdict"]) == (
        True,
        "The scoring script crashed on these predictions.",
    )
    assert predicting.standings("score") == [("Blue", 2), ("Red", 5)]
    assert [(row["score"], row["high"] > row["low"]) for row in finish(predicting, time_machine)] == [
        (3, True),
        (8, True),
    ]


def test_code_runs_on_hidden_inputs_and_shows_only_its_trial(predicting):
    inputs = {
        "test": {"x.csv": table(LABELS, header="id,hint")},
        "trial": {"t.zip": zipped({"x.csv": "id,open\n1,a\n2,b", "answers.csv": "id,target\n1,a\n2,b"})},
    }
    predicting.set_answers(runs_code="on", files=inputs)
    source = """import os, sys
text = open(sys.argv[1] + "/x.csv").read()
print(text[:7], sorted(os.listdir("/data")), open("weights").read())
open(sys.argv[2], "w").write(text)"""
    done = predicting.play(Entry("a.zip", zipped({"mine/main.py": source, "mine/weights": "w"})))
    shown = predicting.read(done)
    assert (shown["score"], "id,open ['trial'] w" in str(shown), "id,hint" in str(shown)) == (1, True, False)
    assert "id,hint ['test', 'trial'] w" in done.runs.get(purpose="score").seats.get().log
    leaking = predicting.read(
        predicting.play(
            Entry("main.py", source.replace("write(text)", "write(text.replace('40,', 'LEAK,'))").encode())
        )
    )
    assert (leaking["status"], "LEAK" in str(leaking)) == ("failed", False)
    assert [run.status for run in checklist.stored_reference_runs(predicting.competition)] == ["succeeded"]
    assert "main.py" in predicting.upload(predictions()).text


def test_before_the_start_nothing_of_the_data_is_told(predicting):
    predicting.competition.phases.update(starts_at=timezone.now() + timedelta(days=1))
    assert Client().get(f"{predicting.api}data/").json() == {"files": []}
    assert Client().get(f"{predicting.api}data/data/test.csv").status_code == 404
    assert predicting.upload(predictions()).json()["error"]["code"] == "not_open"


def test_later_training_data_adds_its_labels_and_the_answers_stay_hidden(predicting):
    predicting.set_answers()
    [own] = prediction_problems(predicting.competition)
    set_answers(own, {}, {"data": [("train.csv", table({100: "a", 101: "c"}))]})
    assert predicting.competition.problems.get().settings["other_labels"] == ["c"]
    with pytest.raises(SettingsError, match="needs the audience hidden"):
        add_dataset(own.problem, store_dataset("answers", "public", answers(), "a.csv"))
