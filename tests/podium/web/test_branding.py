import io

import PIL.Image
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from hypothesis import given
from hypothesis import strategies as st

from competitions.models import Competition
from competitions.phases import controls
from competitions.setup import exports
from competitions.setup.competition_file import Definition
from competitions.setup.definitions import create_competition
from podium.web import branding
from tests.support.admin import change


def brand(event, uses=("logo", "banner", "sponsor"), **changes):
    PIL.Image.new("RGB", (4, 3)).save(buffer := io.BytesIO(), "png")
    fields = {
        "images-TOTAL_FORMS": len(uses),
        "accent": "#ffee00",
        "images-2-sponsor": "Acme",
        "images-2-link": "acme.example",
    }
    for index, use in enumerate(uses):
        fields |= {
            f"images-{index}-file": SimpleUploadedFile(f"{index}.png", buffer.getvalue()),
            f"images-{index}-use": use,
        }
    return change(event.organizer, event.competition, **fields | changes)


def test_the_brand_is_on_the_pages_and_in_previews_and_survives_an_export(event):
    brand(event)
    exported = Definition.read(io.BytesIO(exports.export_zip(Competition.objects.get())))
    create_competition(exported.model_copy(update={"slug": "copy"}))
    for site in (event.site, "/competitions/copy/"):
        page = Client().get(f"{site}overview/").text
        expected = (
            f'class="logo" src="{site}images/0.png"',
            f'og:image" content="http://testserver{site}images/1.png"',
        )
        assert all(
            each in page
            for each in (*expected, 'href="https://acme.example"', 'alt="Acme"', "--brand-light: #")
        )


@pytest.mark.slow
def test_a_bad_brand_is_refused_with_its_cause(event):
    assert "Only one image can be the logo" in brand(event, ("logo", "logo", "")).text
    assert "such as #0b7a75" in brand(event, accent="red;x").text.partition("errorlist")[2]
    assert "Name the sponsor" in brand(event, **{"images-2-sponsor": ""}).text
    assert "valid URL" in brand(event, **{"images-2-link": "javascript://a.example/%0aalert(1)"}).text
    assert not event.competition.images.exists()


@given(
    st.binary(min_size=3, max_size=3),
    st.sampled_from([branding.LIGHT_BACKGROUND, branding.DARK_BACKGROUND, branding.MASTHEAD_TEXT]),
)
def test_any_accent_is_made_readable_and_a_readable_one_is_kept(colour, other):
    shade = branding.readable(f"#{colour.hex()}", other)
    assert (branding.contrast(shade, other) >= 4.5, branding.readable(shade, other)) == (True, shade)


def test_the_contrast_is_wcags():
    assert (branding.contrast("#000000", "#ffffff"), round(branding.contrast("#767676", "#ffffff"), 2)) == (
        21,
        4.54,
    )


def test_only_the_embedded_board_can_be_framed_and_it_is_the_same_for_everybody(event, time_machine):
    event.play(110)
    controls.freeze_board(event.phase)
    event.play(120)
    time_machine.move_to(event.phase.board_frozen_at, tick=False)
    replies = [each.get(f"{event.site}embed/") for each in (Client(), event.browser(), event.organizer)]
    assert (len({each.text for each in replies}), ">110<" in replies[0].text, "<form" in replies[0].text) == (
        1,
        True,
        False,
    )
    assert ("X-Frame-Options" in replies[0], "ancestors" in replies[0]["Content-Security-Policy"]) == (
        False,
        False,
    )
    assert Client().get(event.site)["X-Frame-Options"] == "DENY"
    Competition.objects.update(is_private=True)
    assert event.organizer.get(f"{event.site}embed/").status_code == 404
