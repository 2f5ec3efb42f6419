"""An export makes the same competition again, with its cases and briefs, or is refused."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from challenges.files.archive import pack
from competitions.models import Competition
from competitions.setup.competition_file import Definition
from competitions.setup.definitions import create_competition
from formats.cases.models import cases_in_force
from formats.cases.services import cases
from formats.lab.models import Brief
from formats.lab.services import briefs
from scoring.plugin import SettingsError
from tests.support.admin import ADMIN
from tests.support.contest import collection

pytestmark = pytest.mark.both_databases


def exported(event, form):
    reply = event.organizer.get(f"/admin/desk/{event.competition.slug}/downloads/competition.{form}")
    assert reply.status_code == 200
    return reply.getvalue()


def import_copy(admin_client, content):
    form = {"preset": "lab", "title": "Copy", "file": SimpleUploadedFile("export", content)}
    return admin_client.post(f"{ADMIN}competition/add/", form).text


def cases_of(competition):
    return [
        set(cases_in_force(each).values_list("name", "split", "digest")) for each in competition.phases.all()
    ]


def briefs_of(competition):
    return set(
        Brief.objects.filter(problem__competition=competition).values_list("name", "version", "digest")
    )


def test_a_toml_export_is_refused_without_its_cases(contest, admin_client):
    assert "needs contest-main-cases.zip" in import_copy(admin_client, exported(contest, "toml"))
    assert Competition.objects.count() == 1


def test_a_zip_export_carries_each_phases_cases(contest, admin_client):
    cases.add(contest.add_blind_final(), collection(validation=["emu"]), replace_all=True)
    import_copy(admin_client, exported(contest, "zip"))
    copy = Competition.objects.get(slug="copy")
    assert (cases_of(copy), [len(each) for each in cases_of(copy)]) == (cases_of(contest.competition), [5, 1])


def test_briefs_that_the_organizer_changed_are_carried_too(lab, admin_client):
    briefs.revise(Brief.objects.first(), "9.0.0", "Another prompt.")
    assert "needs lab-briefs.zip" in import_copy(admin_client, exported(lab, "toml"))
    import_copy(admin_client, exported(lab, "zip"))
    assert briefs_of(Competition.objects.get(slug="copy")) == briefs_of(lab.competition)


def test_a_file_on_disk_finds_its_cases_beside_it(contest, tmp_path):
    (file := tmp_path / "cup.toml").write_bytes(exported(contest, "toml").replace(b'"contest"', b'"copy"'))
    with pytest.raises(SettingsError, match=r"needs contest-main-cases\.zip"):
        create_competition(Definition.load(str(file)))
    (tmp_path / "contest-main-cases.zip").write_bytes(collection(validation=["emu"]))
    assert create_competition(Definition.load(str(file))).phases.get().cases.get().name == "emu"


def test_an_uploaded_file_cannot_name_cases_on_the_servers_disk(contest, admin_client, tmp_path):
    (path := tmp_path / "cases.zip").write_bytes(collection(validation=["emu"]))
    content = exported(contest, "toml").replace(b"contest-main-cases.zip", bytes(path))
    for upload in (content, pack([("competition.toml", content)])):
        assert f"needs {path}" in import_copy(admin_client, upload)


@pytest.mark.parametrize(
    ("content", "cause"), [(pack([("a.txt", b"")]), "has no competition.toml"), (b"PK\x03\x04", "cut short")]
)
def test_a_zip_that_is_no_export_is_refused(db, admin_client, content, cause):
    assert cause in import_copy(admin_client, content)
