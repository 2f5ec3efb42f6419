"""Competitions that are imported from Codabench bundles."""

import io
import re
from datetime import UTC, datetime

import PIL.Image
import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from competitions.judging import workers
from competitions.models import Competition, Dataset
from competitions.phases import blind_finals, controls
from competitions.setup import checklist, definitions
from scoring.plugin import SettingsError
from tests.support.admin import ADMIN
from tests.support.event import work
from tests.support.ml import INGESTING, SCORER, SECRET, Imported, bundle, zipped
from tests.support.routes import body_of

pytestmark = pytest.mark.usefixtures("make_event")


def test_the_admin_imports_a_bundle_and_lists_what_it_leaves_out(client):
    PIL.Image.new("RGB", (2, 2)).save(logo := io.BytesIO(), "PNG")
    files = {
        "logo.png": logo.getvalue(),
        "a.html": "<h1>Goal</h1><p><b>Win</b><script>x()</script>",
        "terms.md": "Be *fair*.",
    }
    files |= {"solution.zip": zipped({"value.txt": "73500"}), "scoring/score.py": f"{SCORER}# pickle.load"}
    content = bundle(
        files,
        phase={"end": "2099-06-30 12:00:00", "max_submissions": 9, "max_submissions_per_day": 3, "colour": 1},
        pages=[{"title": "Overview", "file": "a.html"}],
        solutions=[{"index": 0, "path": "solution.zip", "tasks": [0]}],
        image="logo.png",
        terms="terms.md",
        fact_sheet={"a": 1},
        registration_auto_approve=True,
        docker_image="own:1",
    )
    client.force_login(User.objects.create_superuser("root"))
    form = {"preset": "frontier", "title": "Mine", "file": SimpleUploadedFile("b.zip", content)}
    page = client.post(f"{ADMIN}competition/add/", form, follow=True).text
    for words in (
        "fact_sheet is left out",
        "phases.colour",
        "seems to run the entry",
        "not the image own:1",
        "--requirements FILE",
    ):
        assert words in page
    made = Competition.objects.get()
    assert list(made.pages.values_list("title", "text")) == [
        ("Overview", "# Goal\n\n**Win**"),
        ("Terms", "Be *fair*."),
    ]
    assert (made.registration, made.images.get().name, made.problems.get().image) == ("open", "logo.png", "")
    assert list(made.phases.values_list("starts_at", "ends_at", "total_limit", "daily_limit")) == [
        (datetime(2020, 1, 31, tzinfo=UTC), datetime(2099, 6, 30, 12, tzinfo=UTC), 9, 3)
    ]
    work()
    assert [run.verdict for run in checklist.stored_reference_runs(made)] == ["Mean error: 19."]


def test_the_image_stays_if_a_worker_runs_images():
    workers.register("docker", 1, abilities=["Docker images"])
    event = Imported(bundle(docker_image="own:1"))
    assert (event.competition.problems.get().image, event.competition.registration) == ("own:1", "approved")


@pytest.mark.parametrize(
    ("rule", "rows"),
    [
        ("Force_Best", [("Green", 1), ("Red", 1), ("Blue", 1)]),
        ("Force_Last", [("Green", 1), ("Blue", 1), ("Red", 9)]),
    ],
)
def test_rows_rank_by_the_primary_column_then_the_others_then_the_upload(rule, rows):
    columns = [
        {"key": "size"},
        {"key": "error", "sorting": "asc", "precision": 1},
        {"key": "more", "hidden": True},
        {"key": "unwritten"},
    ]
    event = Imported(bundle(board={"submission_rule": rule, "columns": columns, "primary_index": 1}))
    for team, guess in (("Red", "73518"), ("Blue", "73520"), ("Green", "073518"), ("Red", "73510")):
        shown = event.hand_in({"value.txt": guess}, team)
    assert event.standings("score") == rows
    assert (
        "more" in str(event.board()),
        "more" in str(shown),
        "unwritten" in Client().get(event.site).text,
    ) == (False, False, True)


@pytest.mark.parametrize("is_hidden", [False, True])
def test_a_team_sees_its_own_output_unless_it_is_hidden_and_never_the_scorers(is_hidden):
    event = Imported(
        bundle(
            {"scoring/score.py": f"{SCORER}print(answer); 1 / 0"},
            INGESTING,
            {"hide_output": is_hidden, "max_submissions": 1},
        )
    )
    shown = str(event.hand_in({"model.py": "def predict(x): print('saw', x); return 1"}))
    assert (
        "saw 100" in shown,
        "scoring-0.log" in shown,
        SECRET in shown,
        "scoring program crashed" in shown,
    ) == (not is_hidden, False, False, True)
    assert event.hand_in({"model.py": "1 / 0"})["verdict"].startswith(
        "The prediction step crashed."
    )  # the first was free


def test_each_phase_has_its_own_tasks_and_files_and_entries_move_on(time_machine):
    tasks = [
        {
            "index": index,
            "scoring_program": "scoring",
            "reference_data": "reference",
            **INGESTING,
            "input_data": f"in{index}",
        }
        for index in (0, 1, 2)
    ]
    phases = [
        {
            "index": 1,
            "name": "Final",
            "start": "2090-01-01",
            "tasks": [1, 2],
            "public_data": "in1",
            "auto_migrate_to_this_phase": True,
        },
        {"index": 0, "name": "Feedback", "start": "2020-01-01", "tasks": [0], "starting_kit": "kit.zip"},
    ]
    files = {
        "in0/x.txt": "73518",
        "in1/x.txt": "73509",
        "in2/x.txt": "73499",
        "kit.zip": zipped({"model.py": "start"}),
    }
    event = Imported(bundle(files, tasks=tasks, phases=phases))
    source = "import os\ndef predict(x):\n    assert len(os.listdir('/mounts')) == 1\n    return x"
    assert event.hand_in({"model.py": source})["score"] == 1
    assert body_of(Client().get(f"{event.api}data/starting_kit-0/model.py")) == b"start"
    for path in (
        "data/public_data-1/x.txt",
        "data/input_data-0/x.txt",
        "problems/task/datasets/public_data-1/",
    ):
        assert Client().get(event.api + path).status_code == 404
    time_machine.move_to(datetime(2090, 1, 2, tzinfo=UTC))
    blind_finals.seat_due_finalists()
    work()
    controls.reveal(event.competition.phases.last())
    assert (event.standings("score"), body_of(Client().get(f"{event.api}data/public_data-1/x.txt"))) == (
        [("Red", 15)],
        b"73509",
    )
    event.competition.phases.create(slug="more", title="More", starts_at=datetime(2091, 1, 1, tzinfo=UTC))
    with pytest.raises(SettingsError, match="There are 3 phases"):
        definitions.complete(event.competition)


BAD = [
    ({"files": {"competition.yaml": None}}, "Nor is it a bundle"),
    ({"files": {"competition.yaml": "title: [x\nb: 1"}}, "Line 2 of competition.yaml is not valid YAML"),
    ({"version": 1.5}, "competition.yaml is not of version 2"),
    ({"leaderboards": None}, "In competition.yaml: leaderboards: Field required"),
    ({"phase": {"start": "soon"}}, "phases.0.start: 'soon' is not a date"),
    ({"phase": {"end": "2019-01-01"}}, "A phase must end after it starts"),
    ({"phase": {"tasks": [3]}}, "a phase names the task 3"),
    ({"task": {"scoring_program": None, "key": "k"}}, "task 0 has no scoring_program"),
    ({"task": {"reference_data": "../gone.zip"}}, "names ../gone.zip, which is not in the bundle"),
    ({"task": {"input_data": "reference/"}}, "as input and as reference data"),
    (
        {"files": {"scoring/metadata.yaml": "description: x"}},
        "scoring/ needs a file metadata.yaml with a `command`",
    ),
    ({"files": {"r.zip": "text"}, "task": {"reference_data": "r.zip"}}, "In r.zip: This is not a zip file"),
    ({"pages": [{"title": "A", "file": "a.md"}]}, "names a.md, which is not in the bundle"),
    ({"board": {"primary_index": 7}}, "primary_index is 7"),
]


@pytest.mark.parametrize(("changes", "message"), BAD, ids=[message for _, message in BAD])
def test_a_bad_bundle_names_the_file_and_the_cause_and_leaves_nothing(changes, message, settings):
    stored = set(settings.DATA.rglob("*"))
    with pytest.raises(SettingsError, match=re.escape(message)):
        Imported(
            bundle(
                {"reference/value.txt": message} | changes.get("files", {}),
                **{k: v for k, v in changes.items() if k != "files"},
            )
        )
    new = [
        each
        for each in set(settings.DATA.rglob("*")) - stored
        if each.is_file() and "sqlite" not in each.name
    ]
    assert (Competition.objects.count(), Dataset.objects.count(), new) == (0, 0, [])
