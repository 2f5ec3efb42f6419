"""The clock process starts a process for a large board and for a large download."""

import re

import httpx
import pytest

from podium.client import Client
from tests.support.entries import POLICIES
from tests.support.server import Server, prepare, preset
from tests.support.waiting import until

pytestmark = pytest.mark.slow


def test_a_void_reaches_the_live_board_and_a_download_through_background_processes(tmp_path, sandbox):
    tokens = prepare(
        tmp_path / "data", ["Red", "Blue"], event=preset(ticks=5, seed_count=1, static_screen=False)
    )
    with (
        Server(tmp_path, PODIUM_SMALL_BOARD_RESULTS="0") as server,
        httpx.Client(base_url=server.address) as admin,
    ):

        def post(path, **fields):
            admin.get(path)
            return admin.post(path, data=fields | {"csrfmiddlewaretoken": admin.cookies["csrftoken"]})

        for token in tokens["event"].values():
            client = Client(server.address, "event", token)
            client.verdict(client.submit(POLICIES / "idle.py"))
        post("/accounts/login/", login="admin", password=server.printed(r"Admin password  (\S+)"))
        next(boards := client.boards())
        post(
            "/admin/podium_competitions/submission/",
            action="void",
            _selected_action=1,
            confirmed=1,
            reason="Copied.",
        )
        seen = [next(boards), next(boards)]
        shown = [
            (each["updating"], [row["team"] for row in each["tables"]["standings"]["rows"]]) for each in seen
        ]
        assert shown == [(True, ["Red", "Blue"]), (False, ["Blue"])]

        server.query(
            "UPDATE podium_leaderboards_tally SET sizes = '{\"standings\": 5000}'"
        )  # as if it were large
        page = admin.get("/admin/desk/event/downloads/standings.csv").headers["Location"]
        until(lambda: "The file is ready" in admin.get(page).text)
        assert re.findall("Red|Blue", admin.get(f"{page}?file").text) == ["Blue"]
    assert "ERROR" not in server.log
