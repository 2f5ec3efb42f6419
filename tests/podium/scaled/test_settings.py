import os
import secrets
import signal
import subprocess

import pytest
from redis import Redis

from benchmarks import services
from tests.support.commands import podium
from tests.support.services import require

SCALED = {
    "DATABASE_URL": "postgresql://podium@127.0.0.1:1/podium",
    "REDIS_URL": "redis://127.0.0.1:1",
    "PODIUM_S3_URL": "http://127.0.0.1:1/podium",
    "PODIUM_S3_KEY": "podium",  # or the library would look for one elsewhere
    "PODIUM_S3_SECRET": "podium",
    "PODIUM_SECRET_KEY": secrets.token_hex(32),
}


def run(folder, *arguments, **changes):
    return podium(*arguments, env=os.environ | SCALED | {"PODIUM_DATA": str(folder), **changes})


@pytest.mark.slow
def test_djangos_check_for_deployment_is_clean(tmp_path):
    done = run(tmp_path, "manage", "check", "--deploy", "--fail-level", "WARNING")
    assert done.stdout == "System check identified no issues (0 silenced).\n", done.stderr


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"REDIS_URL": "", "PODIUM_S3_URL": ""}, "also needs REDIS_URL, PODIUM_S3_URL."),
        ({"PODIUM_SECRET_KEY": "short"}, "needs 50 characters"),
        ({"DATABASE_URL": "mysql://127.0.0.1/podium"}, "must begin with postgresql://"),
        ({"PODIUM_S3_URL": "s3://podium"}, "must name the endpoint and the bucket"),
        ({}, "Cannot use the database: connection failed"),
    ],
)
def test_a_setting_that_cannot_work_is_named_in_one_line(tmp_path, changes, said):
    done = run(tmp_path, "serve", "--workers", 0, **changes)
    assert (done.returncode, done.stderr.count("\n"), said in done.stderr) == (2, 1, True), done.stderr


@pytest.mark.services
def test_the_broker_checks_the_certificate_of_redis(tmp_path):
    require(with_store=False)
    key, certificate, (port,) = tmp_path / "key.pem", tmp_path / "certificate.pem", services.free_ports(1)
    request = ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=redis"]
    request += ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(request, check=True, capture_output=True)
    command = [services.program("redis-server"), "--bind", "127.0.0.1", "--port", 0, "--tls-port", port]
    command += ["--tls-cert-file", certificate, "--tls-key-file", key, "--tls-auth-clients", "no"]
    url = f"rediss://127.0.0.1:{port}"
    trusting = f"{url}?ssl_ca_certs={certificate}"
    connect = "from podium.celery import app; app.connection().connect()"

    with services.Service(command, tmp_path / "log", Redis.from_url(trusting).ping, signal.SIGKILL):
        refused = run(tmp_path, "manage", "shell", "--no-imports", "-c", connect, REDIS_URL=url)
        accepted = run(tmp_path, "manage", "shell", "--no-imports", "-c", connect, REDIS_URL=trusting)
    assert "CERTIFICATE_VERIFY_FAILED" in refused.stderr
    assert accepted.returncode == 0, accepted.stderr
