import io

import PIL.Image
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from competitions.models import Competition
from competitions.setup import exports
from competitions.setup.competition_file import Definition
from competitions.setup.definitions import create_competition
from scoring.plugin import SettingsError
from tests.support.admin import ADMIN, change


def picture(form="png"):
    PIL.Image.new("RGB", (4, 3)).save(buffer := io.BytesIO(), form)
    return buffer.getvalue()


def add(event, *files):
    uploads = {f"images-{index}-file": SimpleUploadedFile(*file) for index, file in enumerate(files)}
    return change(event.organizer, event.competition, **{"images-TOTAL_FORMS": len(files), **uploads})


@pytest.mark.parametrize("form", ["png", "jpeg", "gif", "webp"])
def test_an_image_is_served_as_what_it_is_and_only_to_those_who_may_visit(event, form):
    add(event, ("MAP.HTML", picture(form)))
    reply = Client().get(f"{event.site}images/MAP.HTML")
    assert (reply["Content-Type"], reply.content) == (f"image/{form}", picture(form))
    Competition.objects.update(is_private=True)
    assert Client().get(f"{event.site}images/MAP.HTML").status_code == 404


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ([("a.svg", b"<svg onload='alert(1)'/>")], "not a PNG, JPEG, GIF or WebP"),
        ([("a.png", picture()[:40])], "or it is damaged"),
        ([("a.png", picture() + bytes(5 * 2**20))], "larger than 5 MiB"),
        ([("a.png", picture()), ("a.png", picture())], "duplicate"),
    ],
)
def test_a_bad_image_is_refused_with_its_cause(event, files, cause):
    assert (cause in add(event, *files).text, event.competition.images.exists()) == (True, False)


def test_an_image_that_is_named_but_not_uploaded_is_warned_of(event):
    add(event, ("map.png", picture()))
    Competition.objects.update(rules="![A](map.png) ![B](hall.png) `![C](code.png)`")
    assert "a page show hall.png. Upload" in event.organizer.get("/admin/desk/event/checklist/").text


def test_a_copy_and_an_exported_zip_keep_the_images_and_a_bare_file_is_refused(event, admin_client):
    add(event, ("map.png", picture()))
    admin_client.post(f"{ADMIN}competition/add/", {"preset": "clone:event", "title": "Copy"})
    exported = Definition.read(io.BytesIO(exports.export_zip(event.competition)))
    create_competition(exported.model_copy(update={"slug": "imported"}))
    for slug in ("copy", "imported"):
        assert admin_client.get(f"/competitions/{slug}/images/map.png").content == picture()
    bare = Definition.parse(exports.export(event.competition).to_toml().encode())
    with pytest.raises(SettingsError, match=r"needs images/map\.png"):
        create_competition(bare.model_copy(update={"slug": "bare"}))
