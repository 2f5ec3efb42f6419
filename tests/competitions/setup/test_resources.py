"""Runtimes and datasets: who gets them, and that they are stored once and never lost."""

import io
import os
import tarfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from docker import APIClient

from challenges.contracts.submission_kind import Entry
from challenges.files.archive import pack
from challenges.repair.challenge import Repair
from challenges.resources import datasets
from competitions import blobs
from competitions.judging import runs
from competitions.models import Competition, Dataset, Result
from competitions.setup import definitions, exports, resource_changes, resources
from competitions.setup.competition_file import Definition
from sandboxing import runtime
from sandboxing.docker import image
from sandboxing.files import tar_stream, write_tree
from scoring.plugin import SettingsError
from tests.support.programs import CURRENT, RIGHT, doubling, judge
from tests.support.routes import body_of

WHEEL = Repair.examples[0].with_name("wheels") / "podium_buildlog-1.0-py3-none-any.whl"
LISTS_DATA = """import os
try:
    open("/data/open/new", "w")
except OSError:
    print(*sorted(os.listdir("/data")), open("/data/open/a.txt").read())"""


def add(contest, name, audience, content=b"text"):
    stored = resources.store_dataset(name, audience, content, "a.txt")
    resource_changes.add_dataset(contest.competition.problems.get(), stored)


def test_entries_get_only_their_datasets_read_only_and_anybody_only_the_public_one(make_programs):
    contest = make_programs("icpc", doubling({"data/secret/1.ans": "inner open text"}, {"secret/1": 1}))
    for name, audience in {"answers": "hidden", "inner": "entries", "open": "public"}.items():
        add(contest, name, audience)
    assert contest.read(contest.solve(LISTS_DATA))["grade"] == "accepted"
    assert Result.objects.get().resources_digest == contest.competition.problems.get().resources_digest()
    replies = {each.name: Client().get(each.download_path) for each in Dataset.objects.all()}
    assert [name for name, reply in replies.items() if reply.status_code == 200] == ["open"]
    with tarfile.open(fileobj=io.BytesIO(body_of(replies["open"]))) as archive:
        assert archive.extractfile("a.txt").read() == b"text"
    assert [each["name"] for each in Client().get(contest.api).json()["problems"][0]["datasets"]] == [
        "inner",
        "open",
    ]


def test_a_trial_whose_log_is_shown_has_no_dataset_for_entries(make_event):
    event = make_event(kind={"static_screen": False})
    add(event, "inner", "entries")
    source = b"import os\ndef score(trial):\n    return 100 + os.path.exists('/data/inner/a.txt')"
    played = event.read(event.play(Entry("a.py", source)))["runs"]
    assert [(run["purpose"], *run["metrics"].values())[:2] for run in played[1:]] == [
        ("trial", 100),
        ("score", 101),
    ]


def test_a_dataset_of_several_chunks_is_stored_once_and_damage_is_noticed(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets, "CHUNK_BYTES", 4096)
    monkeypatch.setenv("PODIUM_CACHE", str(tmp_path / "cache"))
    files, kept = {"a/b.bin": os.urandom(10_000), "empty": b""}, {}

    def save(content):
        kept[digest := blobs.digest_of(content)] = content
        return digest

    stored = datasets.store(files, save)
    assert (
        datasets.store(
            {name: write_tree(tmp_path / name[0], [("x", each)]) / "x" for name, each in files.items()}, save
        )
        == stored
    )
    with pytest.raises(OSError, match="damaged"):
        datasets.folder(stored.digest, lambda digest: kept[digest] + b" ")
    folder = datasets.folder(stored.digest, kept.get)
    assert (folder / "a/b.bin").read_bytes() == files["a/b.bin"]
    assert datasets.folder(stored.digest, None) == folder


def test_an_export_and_a_copy_keep_packages_and_datasets(make_programs, tmp_path):
    contest = make_programs()
    nested = resources.store_dataset("nested", "public", write_tree(tmp_path / "d", [("train/1", b"x")]), "d")
    resource_changes.add_dataset(contest.competition.problems.get(), nested)
    original = Competition.objects.get()
    exported = Definition.read(io.BytesIO(exports.export_zip(original)))
    exported.slug, copied = "exported", definitions.define_copy(original).model_copy(update={"slug": "copy"})
    made = definitions.create_competition(exported), definitions.create_competition(copied, like=original)
    assert {each.problems.get().resources_digest() for each in made} == {
        original.problems.get().resources_digest()
    }


def test_the_admin_adds_and_removes_a_dataset_and_names_a_bad_zip(event):
    def send(content):
        fields = {"file": SimpleUploadedFile("d.zip", content), "name": "train", "audience": "public"}
        return event.press(
            "resources/", "dataset", **{f"dataset-{name}": each for name, each in fields.items()}
        )

    assert "In d.zip: This is not a zip file" in send(b"no")
    assert "Stored the public dataset train of task. Files: 2." in send(pack([("d/a", b"1"), ("d/b", b"2")]))
    assert "download train.tar" in Client().get(f"{event.site}rules/").text
    assert "Removed the dataset train" in event.press("resources/", "remove", name="train")


def test_entries_and_validators_import_the_runtime_and_its_digest_is_recorded(
    make_programs, monkeypatch, tmp_path
):
    monkeypatch.setenv("PODIUM_WHEELS", str(tmp_path))
    (tmp_path / WHEEL.name).write_bytes(Entry.read(WHEEL).content)
    validator = {"output_validator/v.py": "import buildlog\nraise SystemExit(42)"}
    contest = make_programs("icpc", doubling(validator, {"secret/1": 1}))
    assert "podium-buildlog==1.0" in contest.press(
        "resources/", "runtime", **{"runtime-requirements": "podium_buildlog>=1"}
    ).replace("_", "-")
    shown = contest.read(contest.solve("import buildlog"))
    assert shown["grade"] == "accepted"
    assert shown["runs"][-1]["runtime_digest"] == Result.objects.get().runtime_digest != ""


@pytest.mark.parametrize(
    ("requirements", "image", "message"),
    [
        ("-e .", "", "Line 1 of the requirements"),
        ("a", "b", "only one"),
        ("", "--rm x", "not the name of an image"),
    ],
)
def test_a_bad_runtime_is_refused(requirements, image, message):
    with pytest.raises(SettingsError, match=message):
        resources.checked_runtime(requirements, image)


def test_a_problem_with_an_image_waits_for_a_worker_with_docker(make_programs):
    contest = make_programs()
    resource_changes.set_runtime(contest.competition.problems.get(), "", "example:1")
    contest.post(RIGHT)
    assert runs.claim("plain", lambda: ["Python"]) is None
    assert runs.claim("other", lambda: ["Docker images"]).needs == "Docker images"


def test_an_entry_runs_in_an_image_with_a_dataset(docker, docker_engine, tmp_path):
    with APIClient(docker_engine, version="auto") as api:
        base = image.name()
        container = api.create_container(base, ["true"])["Id"]
        api.put_archive(
            container,
            "/",
            b"".join(tar_stream([("in-image", b"image"), ("usr/bin/python3", runtime.python_shim())])),
        )
        api.commit(container, "own", "1")
        api.remove_container(container)
    data = write_tree(tmp_path / "data", [("a.txt", b"data")])
    files = doubling({"problem.yaml": CURRENT, "data/secret/1.ans": "image data"}, {"secret/1": 1})
    options = ("--sandbox", "docker", "--image", "own:1", "--dataset", f"d={data}")
    assert (
        judge(tmp_path, files, "print(open('/in-image').read(), open('/data/d/a.txt').read())", *options)[
            "code"
        ]
        == "AC"
    )
