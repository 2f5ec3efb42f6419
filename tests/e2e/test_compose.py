"""deploy/compose.yaml on a real Docker engine, which needs the images that it names and ports 80 and 443."""

import os
import secrets
import shutil
import ssl
import subprocess

import httpx
import pytest

from podium.client import UNFINISHED
from tests.support.entries import POLICIES
from tests.support.packages import ROOT
from tests.support.waiting import until

pytestmark = [
    pytest.mark.release,
    pytest.mark.skipif(
        not os.environ.get("PODIUM_TEST_COMPOSE"),
        reason="Set PODIUM_TEST_COMPOSE=1 to use your Docker engine.",
    ),
]

SECRETS = ("POSTGRES_PASSWORD", "PODIUM_S3_SECRET", "PODIUM_SECRET_KEY")
CADDY_ROOT_CERTIFICATE = "/data/caddy/pki/authorities/local/root.crt"


@pytest.fixture
def compose(tmp_path):
    """Run `docker compose` on a copy of the file, with its own project name, secrets and volumes."""
    shutil.copy(ROOT / "deploy/compose.yaml", tmp_path)
    (tmp_path / "compose.override.yaml").write_text(f"services: {{web: {{build: {{context: '{ROOT}'}}}}}}")
    variables = ["PODIUM_HOST=localhost", *(f"{name}={secrets.token_hex(32)}" for name in SECRETS)]
    (tmp_path / ".env").write_text("\n".join(variables))
    command = ["docker", "compose", "--project-name", f"podium-test-{secrets.token_hex(4)}"]

    def compose(*arguments):
        done = subprocess.run([*command, *arguments], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    yield compose
    compose("down", "--volumes", "--timeout", "10")


def test_an_entry_uploaded_through_the_proxy_is_scored(compose):
    compose("build")
    compose("up", "--detach")
    compose("exec", "web", "podium", "competition", "import", "frontier")
    token = compose("exec", "web", "podium", "competition", "add-team", "frontier", "Red")
    with httpx.Client(
        base_url="https://localhost/api/v1/competitions/frontier/",
        headers={"Authorization": f"Bearer {token}"},
        verify=ssl.create_default_context(cadata=compose("exec", "proxy", "cat", CADDY_ROOT_CERTIFICATE)),
        timeout=30,
    ) as client:
        upload = client.post(
            "submissions/", files={"file": ("entry.py", (POLICIES / "convoy.py").read_bytes())}
        )
        url = upload.raise_for_status().json()["url"]
        until(lambda: client.get(url).json()["status"] not in UNFINISHED)
        assert client.get(url).json()["status"] == "succeeded"
