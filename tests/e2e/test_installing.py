"""Podium and a plugin, installed as their users do it, outside the checkout."""

import os
import re
import shlex
import shutil
import subprocess
import sysconfig
import textwrap
import venv
from pathlib import Path

import httpx
import pytest

from podium.client import ApiError, Client
from tests.support.data_folders import data_folder
from tests.support.packages import OFFLINE, ROOT, pip
from tests.support.server import Server

pytestmark = pytest.mark.slow

TUTORIAL = (ROOT / "docs/tutorial.md").read_text()


class Environment:
    """It borrows the other packages from that of the tests, so that nothing is downloaded."""

    def __init__(self, folder):
        self.folder, self.python, self.podium = folder, folder / "venv/bin/python", folder / "venv/bin/podium"
        data_folder(folder / "data")
        venv.create(folder / "venv", symlinks=True)
        (borrowed := folder / "borrowed").mkdir()
        for path in Path(sysconfig.get_path("purelib")).iterdir():
            if "podium" not in path.name:
                (borrowed / path.name).symlink_to(path)
        (next(folder.glob("venv/lib/*/site-packages")) / "borrowed.pth").write_text(str(borrowed))

    def run(self, script):
        """Gives what it printed."""
        path = f"{self.python.parent}{os.pathsep}{os.environ['PATH']}"
        own = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
        script = re.sub("(pip install .*)", rf"\1 {shlex.join(OFFLINE)}", script)
        variables = own | {"PATH": path, "PYTHON": str(self.python), "PODIUM_DATA": str(self.folder / "data")}
        done = subprocess.run(
            ["sh", "-ec", script], cwd=self.folder, env=variables, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


@pytest.fixture
def environment(tmp_path, sandbox):
    return Environment(tmp_path)


def test_the_tutorial_leads_from_the_wheel_to_a_score_and_a_broken_plugin_stops_only_its_own(environment):
    folder = environment.folder
    pip("wheel", "--wheel-dir", folder, ROOT)
    pip("install", *folder.glob("podium-*.whl"), python=environment.python)
    assert environment.run("python -c 'import scoring; print(scoring.__file__)'").startswith(
        str(folder / "venv")
    )
    assert len(list(folder.glob("venv/lib/*/site-packages/*/py.typed"))) == 6

    making, checking, hosting = re.findall(r"```sh\n(.*?)```", TUTORIAL, re.S)
    assert re.search(r"starter.py: score \d+", environment.run(making))
    assert "11 passed" in environment.run("cd bag && python -m pytest")
    module = folder / "bag/podium_bag/__init__.py"
    kept = module.read_text().partition("        if weight > self.capacity")[0]
    change = textwrap.dedent(re.search(r"```python\n(.*?)```", TUTORIAL, re.S)[1])
    module.write_text(source := kept + textwrap.indent(change, " " * 8))
    assert re.search("bag keeps to its contract.*The rehearsal passed", environment.run(checking), re.S)
    token = environment.run(hosting).split()[-1]
    other = environment.run(
        "podium competition import frontier; podium competition add-team frontier Blue"
    ).split()[-1]

    with Server(folder, program=environment.podium) as server:
        client = Client(server.address, "bag", token)
        score = client.verdict(client.submit(folder / "bag/podium_bag/examples/starter.py"))["score"]
        [row] = client.read("leaderboard/")["tables"]["standings"]["rows"]
        assert (row["team"], row["score"]) == ("Red", score)
        assert f">{score}<" in client.get("/competitions/bag/").text
        assert "Not working" not in server.log

    module.write_text(f"import absent\n{source}")
    with Server(folder, program=environment.podium) as server:
        assert re.search(r"Plugin +The challenge 'bag' does not load.*absent", server.log)
        assert re.search(r"Stopped +bag: ", server.log)
        with pytest.raises(ApiError, match=r"stopped until .* The challenge 'bag' does not load.$"):
            Client(server.address, "bag", token).submit(module)
        client = Client(server.address, "frontier", other)
        assert (
            client.verdict(client.submit(ROOT / "challenges/warehouse/examples/starter.py"))["status"]
            == "succeeded"
        )


@pytest.mark.release
def test_a_git_url_gives_a_whole_podium_for_which_a_scoring_can_be_made(environment):
    listed = subprocess.check_output(
        ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=ROOT, text=True
    )
    for name in (each for each in listed.split("\0") if (ROOT / each).is_file()):
        (copy := environment.folder / "repository" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, copy)
    environment.run("""
        git -C repository init -q && git -C repository add -A
        git -C repository -c user.name=Test -c user.email=test@example.invalid commit -qm All
        python -m pip install "git+file://$PWD/repository"
        cp repository/challenges/warehouse/examples/starter.py . && rm -rf repository
    """)
    assert "45" in environment.run("python -m warehouse.local_runner starter.py")
    printed = environment.run("""
        podium new scoring recent-form
        python -m pip install ./recent-form
        python -m pytest recent-form
    """)
    assert "11 passed" in printed

    with Server(environment.folder, program=environment.podium) as server:
        for preset in ("recent-form", "lab", "agent-zip"):
            environment.run(f"podium competition import {preset}")
        page = httpx.get(f"{server.address}/competitions/recent-form/rules/", trust_env=False).text
        assert "mean of their latest scores" in page
        assert "960 shelves" in page
        for path in (
            *re.findall(r'"(/static/[^"]+)"', page),
            "/challenges/warehouse/viewer.js",
            "/api/v1/competitions/agent-zip/kit/",
        ):
            assert httpx.get(server.address + path, trust_env=False).status_code == 200, path
