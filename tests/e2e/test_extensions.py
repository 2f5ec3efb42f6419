"""A server with an extension from outside, and one with none at all."""

import os
import re
from contextlib import closing

import httpx
import pytest

from tests.e2e.upgrade.organizer import Organizer
from tests.support.commands import podium
from tests.support.packages import ROOT, pip
from tests.support.server import Server, prepare, preset
from tests.support.waiting import until

pytestmark = pytest.mark.slow

NO_FORMATS = {
    "PODIUM_DISABLED_EXTENSIONS": "cases, lab, ladder, ml, notifications, programs, season, tournament"
}
STARTER = ROOT / "challenges/warehouse/examples/starter.py"


def test_the_example_extension_works_once_its_wheel_is_installed(tmp_path, sandbox):
    pip("wheel", "--wheel-dir", tmp_path, ROOT / "examples/highlights")
    pip("install", "--target", tmp_path / "site", *tmp_path.glob("*.whl"))
    token = prepare(tmp_path / "data", ["Red"], cup=preset(seed_count=1))["cup"]["Red"]
    with Server(tmp_path, "--workers", "1", PYTHONPATH=str(tmp_path / "site")) as server:
        site, api = f"{server.address}/competitions/cup/", f"{server.address}/api/v1/competitions/cup/"

        def highlights():
            return httpx.get(f"{api}highlights/").json()["results"]

        assert '/competitions/cup/highlights/">Highlights</a>' in httpx.get(site).text
        upload = {"files": {"file": STARTER.open("rb")}, "headers": {"Authorization": f"Bearer {token}"}}
        httpx.post(f"{api}submissions/", **upload).raise_for_status()
        assert until(highlights) == [{"submission": 1, "pinned": False}]
        assert "Red set a record with submission 1" in httpx.get(f"{site}highlights/").text

        with closing(Organizer(server.address, "admin", server.printed(r"Admin password +(\S+)"))) as admin:
            listing = re.search(r"/admin/podium_highlights/highlight/", admin.get("/admin/").text)[0]
            admin.submit(listing, action="pin", _selected_action=1)
        assert highlights() == [{"submission": 1, "pinned": True}]

        server.query("UPDATE podium_highlights_highlight SET is_pinned = 0, created_at = '2020-01-01 00:00'")
        until(lambda: highlights() == [])


@pytest.mark.release
def test_with_no_format_a_server_rehearses_frontier_and_a_blind_final(tmp_path, tmp_path_factory, sandbox):
    final = '[[phases]]\nslug = "final"\ntitle = "Final"\nblind = true\nseed_count = 1\n'
    (file := tmp_path_factory.mktemp("cup") / "cup.toml").write_text(
        f"private = true\n{preset(seed_count=1)}{final}"
    )
    done = podium("rehearse", file, cwd=tmp_path, env=os.environ | NO_FORMATS | {"TMPDIR": str(tmp_path)})
    assert (done.returncode, done.stderr) == (0, "")
    assert all(each in done.stdout for each in ("Example: planner", "4 chosen entries played blind"))
    assert list(tmp_path.iterdir()) == []
