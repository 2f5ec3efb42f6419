"""PostgreSQL, Redis and an S3-compatible store of one's own, on loopback. The tests use them too."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Self, TypeVar

T = TypeVar("T")
HOST = "127.0.0.1"
BUCKET = "podium"
KEYS = {"PODIUM_S3_KEY": "podium", "PODIUM_S3_SECRET": secrets.token_hex(16)}
PACKAGES = {"initdb": "PostgreSQL", "postgres": "PostgreSQL", "redis-server": "Redis", "weed": "SeaweedFS"}


class Missing(Exception):
    """A program is not installed."""


def program(name: str) -> str:
    debians = sorted(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: float(path.parent.name))
    if not (
        found := shutil.which(name, path=os.pathsep.join(map(str, [os.environ["PATH"], *debians[::-1]])))
    ):
        raise Missing(f"There is no {name} on PATH. It comes with {PACKAGES[name]}.")
    return found


def require(*, with_store: bool = True) -> None:
    """Raise Missing if a program that the services need is not installed."""
    for name in PACKAGES.keys() - (() if with_store else {"weed"}):
        program(name)


def free_ports(count: int) -> list[int]:
    with ExitStack() as held:
        return [held.enter_context(socket.create_server((HOST, 0))).getsockname()[1] for _ in range(count)]


def until(condition: Callable[[], T], seconds: float = 120) -> T:
    """The first true value that it gives. Until the end, an exception counts as none."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(Exception):
            if value := condition():
                return value
        time.sleep(0.05)
    if not (value := condition()):
        raise TimeoutError(f"Waited {seconds:g} s in vain.")
    return value


class Service:
    """A program that can be stopped rudely, and started again."""

    def __init__(
        self, command: list[Any], log: Path, is_up: Callable[[], object], stopped_by: int, **options: Any
    ) -> None:
        self._command, self._log, self._is_up = list(map(str, command)), log, is_up
        self._stopped_by, self._options = stopped_by, options

    def __enter__(self) -> Self:
        with self._log.open("a") as log:
            self.process = subprocess.Popen(self._command, stdout=log, stderr=log, **self._options)
        try:
            until(lambda: self.process.poll() is not None or self._is_up())
            if self.process.poll() is not None:
                raise RuntimeError(f"{self._command[0]} did not start. {self.log[-2000:]}")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self.process.send_signal(self._stopped_by)
        self.process.wait(60)

    def restart(self, seconds: float) -> None:
        self.__exit__()
        time.sleep(seconds)
        self.__enter__()

    @property
    def log(self) -> str:
        return self._log.read_text()


def _postgresql(folder: Path, port: int) -> tuple[Service, str]:
    import psycopg

    (cluster := folder / "postgresql").mkdir()
    user: dict[str, Any] = {"cwd": folder}
    if os.geteuid() == 0:  # it refuses to run as root
        user |= {"user": 65534, "group": 65534, "extra_groups": []}
        os.chown(cluster, 65534, 65534)
    making = [program("initdb"), "-D", str(cluster), "-U", "podium", "-A", "trust", "-E", "UTF8", "--no-sync"]
    subprocess.run([*making, "--locale", "C"], check=True, capture_output=True, **user)
    command = [program("postgres"), "-D", cluster, "-h", HOST, "-p", port, "-k", ""]
    url = f"postgresql://podium@{HOST}:{port}/postgres"

    def is_up() -> object:
        with psycopg.Connection.connect(url) as connection:
            return connection.execute("SELECT 1")

    # SIGQUIT is as a crash: the next start recovers from the log.
    return Service(command, folder / "postgresql.log", is_up, signal.SIGQUIT, **user), url


def _redis(folder: Path, port: int) -> tuple[Service, str]:
    import redis

    command = [program("redis-server"), "--bind", HOST, "--port", port, "--save", "", "--dir", folder]
    return Service(
        command, folder / "redis.log", lambda: redis.Redis(HOST, port).ping(), signal.SIGKILL
    ), f"redis://{HOST}:{port}"


def _store(folder: Path, ports: list[int]) -> tuple[Service, str]:
    import boto3
    from botocore.config import Config

    names = [f"-{part}.port{end}" for part in ("s3", "master", "volume", "filer") for end in ("", ".grpc")]
    (files := folder / "store").mkdir()
    command = [program("weed"), "server", "-s3", f"-dir={files}", f"-ip={HOST}"]
    command += [f"{name}={port}" for name, port in zip(names, ports, strict=True)]
    command += [f"-{part}.localSocket={folder}/{part}.socket" for part in ("s3", "filer")]
    command += [
        "-s3.port.iceberg=0",
        "-master.peers=none",
        "-master.telemetry=false",
        "-master.volumeSizeLimitMB=256",
        "-volume.max=32",
    ]
    keys = dict(zip(("aws_access_key_id", "aws_secret_access_key"), KEYS.values(), strict=True))
    address, once = f"http://{HOST}:{ports[0]}", Config(retries={"total_max_attempts": 1}, proxies={})
    client = boto3.client("s3", endpoint_url=address, config=once, **keys)

    def is_up() -> object:
        with suppress(client.exceptions.BucketAlreadyExists, client.exceptions.BucketAlreadyOwnedByYou):
            client.create_bucket(Bucket=BUCKET)
        return client.put_object(Bucket=BUCKET, Key="up", Body=b"up")

    variables = os.environ | {name.upper(): value for name, value in keys.items()}
    return Service(
        command, folder / "store.log", is_up, signal.SIGKILL, env=variables, cwd=folder
    ), f"{address}/{BUCKET}/files"


class Services:
    def __init__(self, folder: Path, stack: ExitStack, with_store: bool) -> None:
        first, second, *others = free_ports(10)
        self.postgresql, database_url = _postgresql(folder, first)
        self.redis, redis_url = _redis(folder, second)
        stack.enter_context(self.postgresql)
        stack.enter_context(self.redis)
        store_url = f"http://{HOST}:{others[0]}/{BUCKET}"
        if with_store:
            self.store, store_url = _store(folder, others)
            stack.enter_context(self.store)
        self.environment = {
            "DATABASE_URL": database_url,
            "REDIS_URL": redis_url,
            "PODIUM_S3_URL": store_url,
            "PODIUM_SECRET_KEY": secrets.token_hex(32),
            "PODIUM_HTTPS": "false",
            "NO_PROXY": HOST,
            "AWS_EC2_METADATA_DISABLED": "true",
            **KEYS,
        }


@contextmanager
def running(*, with_store: bool = True) -> Iterator[Services]:
    """Start the services, and stop them afterwards. Raises Missing if one is not installed."""
    with (
        tempfile.TemporaryDirectory(prefix="podium-", ignore_cleanup_errors=True) as folder,
        ExitStack() as stack,
    ):
        Path(folder).chmod(0o711)
        yield Services(Path(folder), stack, with_store)
