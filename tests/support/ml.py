"""Prediction competitions, and Codabench bundles."""

import io
import json

import yaml
from django.core.files.uploadedfile import SimpleUploadedFile

from challenges.contracts.submission_kind import Entry
from challenges.files.archive import pack
from competitions.models import Competition
from competitions.setup.competition_file import Definition
from competitions.setup.definitions import create_competition
from tests.support.admin import Form
from tests.support.commands import invoke
from tests.support.event import Event

ROWS = range(1, 41)  # the odd ones are private
LABELS = {row: "ab"[row % 4 // 2] for row in ROWS}


def table(labels, extra=lambda row: "", header="id,target"):
    return "\n".join([header, *(f"{row},{label}{extra(row)}" for row, label in labels.items())]).encode()


def answers(labels=LABELS):
    return table(labels, lambda row: f",{'Private' if row % 2 else 'Public'}", "id,target,Usage")


def predictions(public=20, private=20):
    """An entry that has this many rows right in each part."""
    is_right = {row: (row + 1) // 2 <= (private if row % 2 else public) for row in ROWS}
    return Entry(
        "mine.csv",
        table({row: each if is_right[row] else {"a": "b", "b": "a"}[each] for row, each in LABELS.items()}),
    )


class Predicting(Event):
    def __init__(self):
        definition = Definition.load("predictions")
        definition.phases[0].daily_limit = 0
        self.open(create_competition(definition))

    def set_answers(self, content=None, files=None, **fields):
        """Fill in both steps of the admin's page, and return the text of what follows."""
        page = "/admin/desk/predictions/answers/"
        upload = {"action": "upload", "file": SimpleUploadedFile("labels.csv", content or answers())}
        shown = Form(self.organizer.post(page, upload, follow=True).text).values
        sent = {name: each for name, each in shown.items() if each} | {
            f"save-{name}": each for name, each in fields.items()
        }
        for name, own in (files or {}).items():
            sent[f"save-{name}"] = [SimpleUploadedFile(*each) for each in own.items()]
        text = self.organizer.post(page, sent | {"action": "save"}, follow=True).text
        self.competition = Competition.objects.get(pk=self.competition.pk)
        return text


SECRET = "73519"
SCORER = """
import json
guess, answer = (open(f"/app/input/{part}/value.txt").read() for part in ("res", "ref"))
scores = {"error": abs(int(guess) - int(answer)), "size": len(guess), "more": 1}
json.dump(scores, open("/app/output/scores.json", "w"))
"""
INGESTION = """
import sys
sys.path.insert(0, sys.argv[3])
import model
open(sys.argv[2] + "/value.txt", "w").write(str(model.predict(open(sys.argv[1] + "/x.txt").read())))
"""
INGESTING = {"input_data": "input", "ingestion_program": "ingestion"}


def zipped(files):
    return pack(
        (name, each if isinstance(each, bytes) else each.encode())
        for name, each in files.items()
        if each is not None
    )


def bundle(files=None, task=None, phase=None, board=None, **keys):
    """A bundle whose entries guess a number. A change of None removes a file."""
    columns = [
        {"key": "error", "title": "Mean error", "index": 0, "sorting": "asc"},
        {"key": "size", "index": 1},
    ]
    manifest = {
        "version": 2,
        "title": "Guess It",
        "tasks": [{"index": 0, "reference_data": "reference", "scoring_program": "scoring/", **(task or {})}],
        "phases": [{"name": "Main", "start": "1-31-2020", "tasks": [0], **(phase or {})}],
        "leaderboards": [{"submission_rule": "Force_Best", "columns": columns, **(board or {})}],
        **keys,
    }
    usual = {
        "competition.yaml": yaml.safe_dump(manifest),
        "reference/value.txt": SECRET,
        "input/x.txt": "100",
        "scoring/metadata.yaml": "command: python3 score.py",
        "scoring/score.py": SCORER,
        "ingestion/metadata": "command: python $ingestion_program/run.py $input $output $submission_program",
        "ingestion/run.py": INGESTION,
    }
    return zipped(usual | (files or {}))


def run_bundle(folder, content, entry, *options):
    (folder / "bundle.zip").write_bytes(content)
    (folder / "entry.zip").write_bytes(zipped(entry))
    options = options or ("--sandbox", "bubblewrap")
    return json.loads(invoke("run", folder / "bundle.zip", folder / "entry.zip", "--json", *options).stdout)


class Imported(Event):
    def __init__(self, content):
        self.definition = Definition.read(io.BytesIO(content))
        self.open(create_competition(self.definition))

    def hand_in(self, files, team="Red"):
        return self.read(self.play(Entry("entry.zip", zipped(files)), team), team)
