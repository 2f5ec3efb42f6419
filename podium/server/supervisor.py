"""Starts the web processes, the worker and the clock, restarts any that dies, and stops them all on exit."""

import logging
import os
import resource
import signal
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import httpx
from django.conf import settings
from django.db import DatabaseError, connection

from podium import data
from podium.server.process import command

READY_SECONDS = 120
MAX_FILES = 65_536
STOP_SECONDS = 3  # a run that takes longer is played again after the next start
RESTART_INTERVAL_SECONDS = 2
RESTART_UNFIT_INTERVAL_SECONDS = 60  # a worker whose sandbox failed its self-test

logger = logging.getLogger(__name__)


class Draining(KeyboardInterrupt):
    """The server was asked to stop after finishing its runs."""

    is_requested = (
        False  # Python ignores an exception that is raised in a finalizer, so it is also noted here
    )

    @classmethod
    def request(cls, *_: object) -> None:
        cls.is_requested = True
        raise cls


class Child:
    """A child process in its own process group, so that killing it also kills its descendants."""

    def __init__(self, role: str, *arguments: object, descriptors: tuple[int, ...] = ()) -> None:
        self.role = role
        self._command = command(role, *arguments)
        self._descriptors = descriptors
        self.start()

    def start(self) -> None:
        self.started_at = time.monotonic()
        self.process = subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,  # all that matters is logged
            pass_fds=self._descriptors,
            start_new_session=True,
        )

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()

    def release_runs(self) -> None:
        """Requeue a killed worker's runs. If the database is down, they wait for their leases to expire."""
        from competitions.judging import workers

        # A worker whose sandbox failed its self-test has no runs, and stays listed with the cause.
        if self.role == "worker" and self.process.returncode != os.EX_CONFIG:
            with suppress(DatabaseError), closing(connection):
                workers.remove(self.process.pid)


class Server:
    def __init__(self, address: str) -> None:
        self.address = address
        self.children: list[Child] = []
        self.crashes = 0  # a child that was killed from outside is restarted too, but is not counted
        self.stopping = threading.Event()

    def supervise(self, seconds: float) -> None:
        """Sleep for `seconds`, then restart any child that has died."""
        time.sleep(seconds)
        if Draining.is_requested:
            raise Draining
        for child in self.children:
            code = child.process.poll()
            pause = RESTART_UNFIT_INTERVAL_SECONDS if code == os.EX_CONFIG else RESTART_INTERVAL_SECONDS
            if code is not None and time.monotonic() > child.started_at + pause:
                logger.warning("The %s process ended with code %d. Starting it again.", child.role, code)
                child.kill()
                child.release_runs()
                child.start()
                self.crashes += code != -signal.SIGKILL

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + READY_SECONDS
        while time.monotonic() < deadline and self.children[0].process.poll() is None:
            with suppress(httpx.HTTPError):
                if not httpx.get(f"{self.address}/healthz", timeout=10, trust_env=False).is_server_error:
                    return
            time.sleep(0.1)
        if self.children[0].process.poll() is None:
            raise data.SetupError(
                f"The server did not answer within {READY_SECONDS} s. The host may be overloaded."
            )
        raise data.SetupError("The server did not start. The cause is in the log above.")

    def drain(self) -> None:
        """Let the worker finish its runs while the site stays up. Another signal cuts the wait short."""
        self.stopping.set()
        workers = [child for child in self.children if child.role == "worker"]
        for child in workers:
            child.process.terminate()
        for child in workers:
            with suppress(subprocess.TimeoutExpired):
                child.process.wait(settings.PODIUM_DRAIN_SECONDS)

    def stop(self) -> None:
        self.stopping.set()
        for child in self.children:
            child.process.terminate()
        deadline = time.monotonic() + STOP_SECONDS
        try:
            for child in self.children:
                with suppress(subprocess.TimeoutExpired):
                    child.process.wait(max(0, deadline - time.monotonic()))
        finally:
            for child in self.children:
                child.kill()
            for child in self.children:
                child.release_runs()


@contextmanager
def running(host: str, port: int, workers: int, web_processes: int = 1) -> Iterator[Server]:
    """Run a server on the prepared data folder. Port 0 picks a free port."""
    with ExitStack() as stack:
        if not data.is_scaled():
            from competitions.judging.workers import remove_dead

            try:
                stack.enter_context(data.locked("server", wait=False))
            except BlockingIOError:
                raise data.SetupError(f"A server is already running on {data.folder()}.") from None
            remove_dead()  # in scaled mode, a worker with this host name may be in another container
        listener = stack.enter_context(_listen(host, port))
        name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        address = httpx.URL(scheme="http", host=name, port=listener.getsockname()[1])
        server = stack.enter_context(supervising(str(address)))
        # The listener stays open here, so requests wait while a web process restarts.
        for _ in range(web_processes):
            server.children.append(Child("web", listener.fileno(), descriptors=(listener.fileno(),)))
        if workers:
            server.children.append(Child("worker", workers))
        server.children.append(Child("clock"))
        server.wait_until_ready()
        yield server


@contextmanager
def supervising(address: str = "") -> Iterator[Server]:
    """Yield a server with no children, and stop all that were added on exit."""
    # Celery leaves temporary files behind, as does any process that is killed.
    with tempfile.TemporaryDirectory(prefix="podium-") as scratch:
        os.environ["TMPDIR"] = scratch
        Path(scratch).chmod(0o711)  # the self-test plants files here that only a sandbox should keep hidden
        hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]  # each open WebSocket uses a file
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard_limit, MAX_FILES), hard_limit))
        server = Server(address)
        try:
            yield server
        except Draining:
            server.drain()
            raise
        finally:
            server.stop()


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        message = f"Cannot listen on {host}:{port}: {cause}. Try another --port or --host."
        raise data.SetupError(message) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
