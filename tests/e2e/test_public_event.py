"""An open event on a real server, with real mail, a real browser and the light client."""

import json
import os
import re
import shlex
import subprocess
import sys
import zipfile
from html import unescape

import httpx
import pytest
from playwright.sync_api import expect

from benchmarks.services import free_ports
from podium.client import Client
from tests.support.browser import findings
from tests.support.commands import podium
from tests.support.http_servers import in_background
from tests.support.packages import ROOT
from tests.support.processes import is_alive
from tests.support.receivers import Receiver, smtp_server
from tests.support.server import Server, prepare, preset
from tests.support.waiting import until

pytestmark = pytest.mark.slow
STARTER = ROOT / "challenges/warehouse/examples/starter.py"
PASSWORDS = ("x9-lemon-Q", "y8-melon-R")
OPEN = """registration = "open"
terms = "Play *fair*."
questions = [{text = "Student?", choices = ["Yes", "No"]}]
"""
QUICK = preset(ticks=90, cooldown_seconds=0)
HOOKS = """
from competitions.models import Competition
from competitions.teams.messages import announce
from notifications.models import EVENT_TYPES
competition = Competition.objects.get()
for path in ("slow", "hook"):
    hook = competition.webhooks.create(url="http://127.0.0.1:%d/" + path, event_types=list(EVENT_TYPES))
announce(competition, "Hello")
print(hook.secret)
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory, sandbox):
    folder, port = tmp_path_factory.mktemp("public"), free_ports(1)[0]
    tokens = prepare(folder / "data", ["Red"], open=OPEN + QUICK, quick=QUICK)
    with smtp_server() as box, Server(folder, "--port", str(port), PODIUM_EMAIL_URL=box.url) as server:
        server.token, server.box = tokens["quick"]["Red"], box
        yield server
    assert "Traceback" not in server.log


@pytest.mark.release
def test_a_stranger_registers_confirms_accepts_submits_resets_a_password_and_gets_a_notice(server, page):
    def press(name):
        assert findings(page) == []
        with page.expect_navigation():
            page.get_by_role("button", name=name, exact=True).click()

    def link_in_mail(subject):
        [message] = until(lambda: [each for each in server.box.messages if subject in each["Subject"]])
        assert message["To"] == "ada@example.org"
        return re.search(rf"{server.address}/\S+", message.get_content())[0]

    def choose_password(password):
        for name in ("password1", "password2"):
            page.fill(f"[name={name}]", password)

    page.goto(own := f"{server.address}/competitions/open/team/")
    page.get_by_role("link", name="make an account").click()
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Email").fill("ada@example.org")
    choose_password(PASSWORDS[0])
    press("Sign Up")
    expect(page.locator("#unconfirmed")).to_be_visible()
    page.goto(link_in_mail("Confirm"))
    press("Confirm")
    page.goto(own)
    page.get_by_label("Its name").fill("Strangers")
    page.get_by_label("Student?").select_option("Yes")
    page.get_by_label("I accept these terms").check()
    press("Register")
    page.get_by_role("link", name="Choose what you are told").click()
    page.get_by_label("The verdict of").check()
    press("Save")
    page.goto(own)
    page.set_input_files("[name=file]", STARTER)
    press("Submit")
    page.goto(link_in_mail("Submission 1: succeeded"))
    expect(page.locator("#status")).to_have_text("Succeeded")
    press("Sign out")
    page.goto(f"{server.address}/accounts/password/lost/")
    page.get_by_label("Email").fill("ada@example.org")
    press("Reset My Password")
    page.goto(link_in_mail("Password Reset"))
    choose_password(PASSWORDS[1])
    press("Change Password")
    page.goto(f"{server.address}/accounts/login/?next=/accounts/")
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password").fill(PASSWORDS[1])
    press("Sign In")
    expect(page.get_by_role("link", name="Strangers")).to_be_visible()
    assert findings(page) == []


def test_in_an_empty_environment_the_pages_commands_go_from_login_to_a_score(server, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    variables = {
        "HOME": str(tmp_path),
        "PATH": f"{tmp_path}/venv/bin:{os.defpath}",
        "PYTHONIOENCODING": "cp1252",
    }

    def run(*arguments, status=0):
        done = subprocess.run(
            arguments, cwd=tmp_path, env=variables, input=server.token, capture_output=True, encoding="cp1252"
        )
        assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
        return done.stdout + done.stderr

    page = httpx.get(f"{server.address}/competitions/quick/overview/", trust_env=False).text
    download, *commands = (
        shlex.split(unescape(each)) for each in re.findall(r"<span>((?:curl|python3) .*?)</span>", page)
    )
    (client := tmp_path / "podium.pyz").write_bytes(httpx.get(download[-1], trust_env=False).content)
    assert client.stat().st_size < 10**7
    assert not [name for name in zipfile.ZipFile(client).namelist() if name.endswith((".so", ".pyd"))]
    *_, submitted = [run(*command) for command in commands]
    assert re.search(r"scored \d.*cannot check an entry here", submitted, re.DOTALL)
    light = ("python3", "podium.pyz")
    described = run(
        *light, "submit", commands[-1][-1], "--method", "Greedy", "--based-on", "1", "--no-check", "--json"
    )
    assert json.JSONDecoder().raw_decode(described)[0]["method"] == "Greedy"
    assert "Red is in place 1" in run(*light, "status")
    assert "Red (you)" in run(*light, "board")
    run(*light, "pull", "-o", "record.py")
    assert (tmp_path / "record.py").read_bytes() == (tmp_path / commands[-1][-1]).read_bytes()
    assert json.loads(run(*light, "status", "0", "--json", status=2))["error"]["code"] == "usage"
    with subprocess.Popen(
        [*light, "board", "--watch", "--json"], cwd=tmp_path, env=variables, stdout=subprocess.PIPE
    ) as watch:
        first = json.loads(watch.stdout.readline())
        run(*light, "submit", commands[-1][-1], "--no-follow")
        assert json.loads(watch.stdout.readline())["number"] > first["number"]
        watch.kill()


@pytest.mark.release
def test_every_event_arrives_after_the_receiver_was_down_and_the_server_killed(tmp_path, sandbox):
    token, port = prepare(tmp_path / "data", ["Red"], quick=QUICK)["quick"]["Red"], free_ports(1)[0]
    allowed, variables = (
        {"PODIUM_WEBHOOK_NETWORKS": "127.0.0.1"},
        os.environ | {"PODIUM_DATA": str(tmp_path / "data")},
    )
    secret = podium("manage", "shell", "-v0", "-c", HOOKS % port, env=variables).stdout.strip()

    def score(server):
        client = Client(server.address, "quick", token)
        return client.verdict(client.submit(STARTER))["status"]

    with Server(tmp_path, **allowed) as first:
        assert score(first) == "succeeded"
        until(
            lambda: first.query("select 1 from podium_notifications_delivery where outcome like 'No answer%'")
        )
        processes = first.descendants()
        for process in (*map(first.child, ("clock", "worker", "web")), first.process):
            process.kill()
        until(lambda: not any(map(is_alive, processes)))
    with in_background(Receiver(port)) as receiver, Server(tmp_path, **allowed) as second:
        until(lambda: any(path == "/slow" for path, *_ in receiver.requests))
        assert score(second) == "succeeded"  # while the slow receiver has still not answered
        until(lambda: len(receiver.verified(secret)) == 5)
        receiver.gate.set()
    assert sorted(each["type"] for each in receiver.verified(secret)) == [
        *("announcement.published", "phase.changed", "record.broken", "result.published", "result.published")
    ]
