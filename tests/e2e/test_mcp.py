"""A season on a real server, over real HTTP."""

import asyncio
import contextlib
import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import httpx
import pytest
import typer

from challenges.office.challenge import Invoices
from podium import example_bot
from tests.support.processes import is_alive
from tests.support.server import Server, prepare, preset
from tests.support.waiting import until

pytestmark = pytest.mark.slow


def prepare_season(folder):
    return prepare(folder / "data", ["Red"], season=preset("season"))["season"]["Red"]


@pytest.fixture(scope="module")
def server(tmp_path_factory, sandbox):
    folder = tmp_path_factory.mktemp("mcp")
    token = prepare_season(folder)
    with Server(folder, "--workers", "0") as running:
        running.token = token
        yield running
    assert "Traceback" not in running.log


class Plain:
    """JSON-RPC by hand, on protocol version 2025-06-18."""

    def __init__(self, server, token=None):
        headers = {
            "Authorization": f"Bearer {token or server.token}",
            "Accept": "application/json, text/event-stream",
            "Connection": "close",  # httpx's pool may close an idle connection while another thread takes it
        }
        limits = httpx.Limits(max_connections=300, max_keepalive_connections=300)
        self.http = httpx.Client(
            base_url=server.address, headers=headers, timeout=60, trust_env=False, limits=limits
        )

    def send(self, method, params=None, **options):
        message = {"jsonrpc": "2.0", "method": method, "params": params or {}}
        numbered = message if method.startswith("notifications/") else message | {"id": 1}
        headers = {"MCP-Protocol-Version": "2025-06-18"} if method != "initialize" else {}
        return self.http.post("/mcp", json=numbered, headers=headers | options)

    def call(self, tool, **arguments):
        result = self.send("tools/call", {"name": tool, "arguments": arguments}).json()["result"]
        assert json.loads(result["content"][0]["text"]) == result["structuredContent"]
        assert result["isError"] == ("error" in result["structuredContent"])
        return result["structuredContent"]

    def join(self, problem):
        return {"attempt_token": self.call("ck_join", round_id=f"practice-{problem}")["attempt_token"]}


def test_a_plain_client_shakes_hands_lists_the_tools_and_calls_them(server):
    client = Plain(server)
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "plain", "version": "1"},
    }
    assert client.send("initialize", hello).json()["result"]["protocolVersion"] == "2025-06-18"
    assert client.send("notifications/initialized").status_code == 202
    tools = client.send("tools/list").json()["result"]["tools"]
    assert [tool["name"] for tool in tools][:5] == [
        "ck_status",
        "ck_schedule",
        "ck_join",
        "ck_submit",
        "list_items",
    ]
    assert all(tool["description"] and tool["inputSchema"]["type"] == "object" for tool in tools)
    assert len(client.call("ck_schedule")["windows"]) == 3
    attempt = client.join("week")
    assert client.call("act", action="dance", **attempt).keys() >= {
        "error",
        "expected",
        "example",
        "calls_left",
    }
    assert client.call("ck_submit", **attempt)["score"] == 0
    assert client.call("list_items", app="mail", **attempt)["attempt_closed"]


def test_what_is_refused_before_any_tool_says_why(server):
    client, headers = Plain(server), {"Content-Type": "application/json"}
    deep = '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"act","arguments":{"a":%s}}}'
    replies = [
        (Plain(server, "wrong").send("tools/list"), 401, "Authorization: Bearer"),
        (client.send("tools/list", Host="elsewhere.example"), 421, "PODIUM_HOSTS"),
        (client.send("tools/list", Origin="https://elsewhere.example"), 403, "other sites"),
        (client.http.post("/mcp", content=b" " * 2**21, headers=headers), 413, "16,000 characters"),
        (
            client.http.post("/mcp/", content=deep % ("[" * 9999 + "]" * 9999), headers=headers),
            400,
            "recursion limit",
        ),
    ]
    for reply, status, says in replies:
        assert (reply.status_code, says in reply.json()["error"]["message"]) == (status, True)


def test_300_simultaneous_calls_over_both_transports_spend_exactly_150(server):
    client, gate = Plain(server), threading.Barrier(300)
    arguments = {"app": "mail", **client.join("inbox")}

    def call(index):
        gate.wait()
        if index % 3:
            return client.call("list_items", **arguments)
        reply = client.http.post("/api/v1/competitions/season/tools/list_items/", json=arguments).json()
        return reply.get("error", reply)

    with ThreadPoolExecutor(300) as pool:
        results = list(pool.map(call, range(300)))
    assert sorted(each["calls_left"] for each in results if "items" in each) == list(range(150))
    assert [each["code"] for each in results if "items" not in each] == ["attempt_closed"] * 150


def test_the_example_bot_practises_through_the_official_client(server):
    command = [sys.executable, "-m", "podium.example_bot", f"{server.address}/mcp"]
    done = subprocess.run([*command, server.token, "--practice"], capture_output=True, text=True)
    assert (done.stdout.count("score 100"), done.stderr) == (3, "")
    refused = subprocess.run([*command, "wrong"], capture_output=True, text=True)
    assert (refused.returncode, refused.stderr.count("\n"), "token" in refused.stderr) == (1, 1, True)


def test_the_example_bot_refuses_an_unknown_agent_and_says_what_it_waits_for(server):
    def stopped_by(agent, say):
        with pytest.raises(ExceptionGroup) as raised:
            asyncio.run(example_bot.play(f"{server.address}/mcp", server.token, agent, say, practice=False))
        return raised

    def interrupt(line):
        raise InterruptedError(line)

    assert stopped_by("hastyy", print).group_contains(example_bot.Refused, match="There is: careful, hasty")
    assert stopped_by("hasty", interrupt).group_contains(InterruptedError, match=r"Waiting 2\d h.* to open")


def test_the_example_bot_names_an_error_that_has_no_text(capsys):
    with mock.patch.object(example_bot, "play", side_effect=httpx.ReadTimeout("")), pytest.raises(typer.Exit):
        example_bot.main("http://127.0.0.1:1/mcp", "token")
    assert capsys.readouterr().err == "The bot stopped: ReadTimeout\n"


def test_killing_the_server_in_mid_attempt_loses_no_acknowledged_call(tmp_path, sandbox):
    token = prepare_season(tmp_path)
    with Server(tmp_path, "--workers", "0") as first:
        client = Plain(first, token)
        attempt, hammered, answered = client.join("invoices"), client.join("week"), []
        moves = Invoices().solver()({})
        move = next(moves)
        for _ in range(30):
            move = moves.send(client.call(move[0], **move[1], **attempt))

        def hammer():
            with contextlib.suppress(httpx.HTTPError):
                while len(answered) < 140:
                    answered.append(client.call("list_items", app="mail", **hammered))

        (thread := threading.Thread(target=hammer)).start()
        until(lambda: len(answered) > 10)
        processes = first.descendants()
        for process in (first.child("web"), first.process):
            process.kill()
        thread.join()
        until(lambda: not any(map(is_alive, processes)))

    with Server(tmp_path, "--workers", "0") as second:
        client = Plain(second, token)
        left = client.call("ck_join", round_id="practice-week")["calls_left"]
        assert answered[-1]["calls_left"] - left in (0, 1)  # one may have been stored, and its answer lost
        assert client.call("ck_join", round_id="practice-invoices")["calls_left"] == 120
        with contextlib.suppress(StopIteration):
            while True:
                move = moves.send(client.call(move[0], **move[1], **attempt))
        assert client.call("ck_submit", **attempt)["score"] == 100
