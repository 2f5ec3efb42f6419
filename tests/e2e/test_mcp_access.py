"""The ways in for MCP clients that cannot send a header: OAuth, and a secret address."""

import asyncio
import base64
import hashlib
import os
import re
from urllib.parse import parse_qsl, urlsplit

import httpx
import httpx2
import pytest
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata

from podium import example_bot
from tests.support.commands import podium
from tests.support.server import Server, prepare, preset
from tests.support.waiting import until

pytestmark = pytest.mark.slow
CALLBACK, VERIFIER = "http://127.0.0.1:1/callback", "v" * 43
OPEN_WINDOW = """
from competitions.models import Phase
from formats.season.rehearsal import _open_first_window
_open_first_window(Phase.objects.first())
"""
LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


@pytest.fixture(scope="module")
def server(tmp_path_factory, sandbox):
    folder = tmp_path_factory.mktemp("access")
    tokens = prepare(folder / "data", ["Red", "Blue"], season=preset("season"))["season"]
    podium("manage", "shell", "-c", OPEN_WINDOW, env=os.environ | {"PODIUM_DATA": str(folder / "data")})
    with Server(folder, "--workers", "0", "--web", "2", PODIUM_HOSTS="plain.example") as running:
        running.tokens = tokens
        yield running
    assert not re.search("Traceback|podium_", running.log)


@pytest.fixture
def http(server):
    with httpx.Client(
        base_url=server.address, trust_env=False, headers={"Accept": "application/json, text/event-stream"}
    ) as client:
        yield client


def submit_form(http, address, **fields):
    page = http.get(address, follow_redirects=True)
    key = re.search(r'csrfmiddlewaretoken" value="(\w+)', page.text)[1]
    return http.post(page.url, data={"csrfmiddlewaretoken": key, **fields})


def answer(reply):
    return dict(parse_qsl(urlsplit(reply.headers["Location"]).query))


def status(http, token):
    return http.post("/mcp", json=LIST, headers={"Authorization": f"Bearer {token}"}).status_code


class Storage:
    tokens = client = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client


def test_the_official_client_completes_oauth_and_plays_a_window(server, http):
    returned, storage, said = {}, Storage(), []

    async def visit(address):
        returned.update(answer(submit_form(http, address, token=server.tokens["Red"])))

    async def callback():
        return AuthorizationCodeResult(**returned)

    async def play():
        metadata = OAuthClientMetadata(client_name="Chat", redirect_uris=[CALLBACK])
        auth = OAuthClientProvider(address := f"{server.address}/mcp", metadata, storage, visit, callback)
        async with (
            httpx2.AsyncClient(auth=auth, timeout=30, trust_env=False) as connection,
            Client(streamable_http_client(address, http_client=connection)) as client,
        ):
            for each in (await example_bot.call(client, "ck_schedule"))["windows"][0]["rounds"]:
                said.append(await example_bot.attempt(client, each["round_id"], ""))

    asyncio.run(play())
    assert server.query("select ending, count(window_id) from podium_competitions_attempt group by 1") == [
        ("submitted", 3)
    ]
    headers = {"Authorization": f"Bearer {storage.tokens.access_token}"}
    assert "only for playing" in http.post("/api/v1/competitions/season/team/token/", headers=headers).text


def test_a_code_and_a_refresh_token_work_once_and_the_team_can_revoke_the_grant(server, http):
    metadata = {"redirect_uris": [CALLBACK], "token_endpoint_auth_method": "none", "client_name": "<App>"}
    key = {"client_id": http.post("/register", json=metadata).json()["client_id"]}
    challenge = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode().rstrip("=")
    asked = key | {"response_type": "code", "code_challenge": challenge, "state": "s"}
    address = httpx.URL("/authorize", params=asked)
    assert answer(submit_form(http, address, deny="")) == {"error": "access_denied", "state": "s"}
    assert submit_form(http, address, token="podium_wrong", team="1").status_code == 403
    assert (
        answer(http.get("/authorize", params=asked | {"resource": "https://other.example/mcp"}))["error"]
        == "invalid_target"
    )
    assert http.get("/authorize", params=asked | {"redirect_uri": "https://other.example"}).status_code == 400
    assert http.get(http.get(address).headers["Location"] + "x").status_code == 403
    submit_form(http, "/sign-in/", token=server.tokens["Blue"])
    team = re.search(
        r'name="team" value="(\d+)">Allow for <bdi>Blue', http.get(address, follow_redirects=True).text
    )[1]
    exchange = key | {
        "grant_type": "authorization_code",
        "code": answer(submit_form(http, address, team=team))["code"],
    }
    assert http.post("/token", data=exchange | {"code_verifier": "w" * 43}).status_code == 400
    first, again = (http.post("/token", data=exchange | {"code_verifier": VERIFIER}).json() for _ in range(2))
    refresh = key | {"grant_type": "refresh_token", "refresh_token": first["refresh_token"]}
    second, spent = (http.post("/token", data=refresh).json() for _ in range(2))
    assert (again["error"], spent["error"]) == ("invalid_grant", "invalid_grant")
    assert [status(http, each["access_token"]) for each in (first, second)] == [401, 200]
    page = "/competitions/season/team/tokens/"
    submit_form(http, page, revoke=re.search(r'value="(\d+)"[^>]*Revoke &lt;App&gt;', http.get(page).text)[1])
    assert status(http, second["access_token"]) == 401
    assert http.post("/token", data=refresh | {"refresh_token": second["refresh_token"]}).status_code == 400


def test_oauth_takes_no_unsafe_redirect_and_is_not_offered_over_plain_http(http):
    for address in ("javascript:alert(1)", "http://other.example/callback"):
        assert (
            http.post("/register", json={"redirect_uris": [address]}).json()["error"]
            == "invalid_redirect_uri"
        )
    assert "resource_metadata=" in http.post("/mcp", json=LIST).headers["WWW-Authenticate"]
    for host in ("plain.example", "unknown.example"):
        assert http.get("/.well-known/oauth-authorization-server", headers={"Host": host}).status_code == 404
    proxied = {"Host": "plain.example", "X-Forwarded-Proto": "https"}
    assert (
        http.get("/.well-known/oauth-protected-resource/mcp", headers=proxied).json()["resource"]
        == "https://plain.example/mcp"
    )


def test_a_secret_address_plays_and_takes_no_token_that_could_do_more(server, http):
    submit_form(http, "/sign-in/", token=server.tokens["Blue"])
    submit_form(http, page := "/competitions/season/connect/", secret_address="")
    address = re.search(r'id="secret-address">([^<]+)', http.get(page).text)[1]

    async def play():
        async with (
            httpx2.AsyncClient(trust_env=False) as connection,
            Client(streamable_http_client(address, http_client=connection)) as client,
        ):
            return await example_bot.attempt(client, "practice-week", "")

    assert asyncio.run(play())["score"] == 100
    assert http.post(f"/mcp/t/{server.tokens['Blue']}", json=LIST).status_code == 403
    assert http.post(address, json=LIST, headers={"Host": "unknown.example"}).status_code == 421
    assert http.post(f"{address}/more").status_code == 404


def test_metrics_count_the_requests_of_all_web_processes_by_route_and_name_no_secret(http):
    for _ in range(20):
        http.get("/competitions/season/rules/", headers={"Connection": "close"})
    http.post("/mcp/t/hush")
    expected = 'podium_request_seconds_count{method="GET",route="podium:rules",status="2xx"} 20.0'
    until(
        lambda: all(each in http.get("/metrics").text for each in (expected, 'route="/mcp/t/",status="4xx"'))
    )
    assert "hush" not in http.get("/metrics").text
