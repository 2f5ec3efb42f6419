"""A claim's files and pages, on the site and in an export."""

from django.test import Client
from django.urls import reverse

from competitions.blobs import digest_of
from formats.lab.gallery_export import export
from formats.lab.pages import gallery
from tests.support.lab import bundle, example


def report(text):
    return bundle("kiln_report", {"artifacts/report.md": text.encode()})


def test_an_export_changes_links_and_no_text_that_looks_like_one(lab, tmp_path):
    text = f'```\n<a href="/about">\n```\n\nA\u2028 href="/ *lone* [link]({lab.site}gallery/ "a > b")'
    lab.decide(lab.play(report(text)), "show")
    export(lab.competition, tmp_path)
    page = (tmp_path / "record-1.html").read_text()
    assert '<code>&lt;a href="/about"&gt;' in page
    assert ' href="/ <em>lone</em> <a ' in page
    assert 'href="index.html">link</a>' in page


def test_an_export_has_only_displayed_claims_and_pages_that_exist(lab, tmp_path, monkeypatch):
    monkeypatch.setattr(gallery, "PAGE_CARDS", 1)
    hidden = lab.play(bundle())
    links = [hidden.get_absolute_url(), *(f"{lab.site}gallery/?page={n}" for n in (0, "02", 3, 77))]
    for entry in (bundle(), report(" ".join(f"[a]({each})" for each in links))):
        lab.decide(lab.play(entry), "show")
    assert export(lab.competition, tmp_path) == 2
    assert {path.stem for name in ("index*", "record*") for path in tmp_path.glob(name)} == {
        "index",
        "index-page-2",
        "record-2",
        "record-3",
    }


def test_instructions_that_are_not_listed_as_evidence_are_shown_with_the_files(lab):
    submission = lab.play(
        bundle(files={"again.md": b"Wind it up."}, reproducibility__instructions_path="again.md")
    )
    address, exhibit = submission.get_absolute_url(), lab.record(submission, lab.maintainer)["exhibits"][-1]
    assert ["Wind it up." in each.get(address).text for each in (lab.maintainer, Client())] == [True, False]
    assert exhibit["sha256"] == digest_of(lab.maintainer.get(exhibit["url"]).getvalue())
    assert Client().get(exhibit["url"]).status_code == 404


def test_only_a_claims_own_page_can_be_played_and_no_download_can_run(lab):
    shown, hidden = lab.verified(bundle("lights_out")), lab.play(bundle("lights_out_plain"))
    own, log = (
        digest_of(example("lights_out")[1][name]) for name in ("artifacts/index.html", "evidence/run.log")
    )
    other = lab.record(hidden)["exhibits"][0]["sha256"]
    played = (reverse("podium:play", args=["lab", shown.number, digest]) for digest in (own, log, other))
    assert [Client().get(each).status_code for each in played] == [200, 404, 404]
    for exhibit in lab.record(shown)["exhibits"]:
        assert Client().get(exhibit["url"])["Content-Security-Policy"] == "default-src 'none'; sandbox"


def test_only_claims_for_one_brief_are_compared(lab):
    for name in ("clock", "clock_hasty", "orbits"):
        lab.play(bundle(name))
    compared = (reverse("podium:compare", args=["lab", 1, other]) for other in (2, 3))
    assert [Client().get(each).status_code for each in compared] == [200, 404]
