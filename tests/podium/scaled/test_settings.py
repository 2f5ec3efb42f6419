import os
import secrets

import pytest

from tests.support.commands import podium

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
