"""A server and its workers, started as an operator does, with this process's Django on the same data."""

import os
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import httpx
import psutil

from benchmarks import services
from benchmarks.services import HOST, Service, Services
from podium import data

if TYPE_CHECKING:
    from competitions.models import Competition

PODIUM = Path(sys.executable).with_name("podium")


class Cluster:
    def __init__(self, folder: Path, stack: ExitStack, scaled: Services | None) -> None:
        self.folder, self.scaled, self._stack = folder, scaled, stack
        self.workers: list[Service] = []

    def serve(self, webs: int) -> None:
        [port] = services.free_ports(1)
        self.address = f"http://{HOST}:{port}"
        self.server = self._started("server", "serve", "--port", port, "--web", webs, "--workers", 0)
        services.until(lambda: httpx.get(f"{self.address}/healthz", trust_env=False).is_success)

    def add_workers(self, count: int) -> None:
        """Of one slot each. In the scaled mode, each has a folder of its own."""
        from competitions.judging.workers import recently_seen

        for _ in range(count):
            self.workers.append(self._started(f"worker-{len(self.workers)}", "worker", "--slots", 1))
        services.until(lambda: recently_seen().count() == len(self.workers))

    def _started(self, name: str, *arguments: object) -> Service:
        log, own = self.folder / f"{name}.log", self.folder / (name if self.scaled else "data")
        command = [PODIUM, *arguments, "--data", own]
        return self._stack.enter_context(
            Service(command, log, lambda: "Ctrl-C" in log.read_text(), signal.SIGINT)
        )


def children(service: Service, role: str) -> list[psutil.Process]:
    found = []
    for child in psutil.Process(service.process.pid).children():
        with suppress(psutil.NoSuchProcess):
            found += [child] * (role in child.cmdline())
    return found


@contextmanager
def running(*, is_scaled: bool, **variables: str) -> Iterator[Cluster]:
    """Once in a process. Nothing is served yet."""
    with tempfile.TemporaryDirectory(prefix="podium-") as folder, ExitStack() as stack:
        scaled = stack.enter_context(services.running()) if is_scaled else None
        os.environ.update(scaled.environment if scaled else {"DATABASE_URL": ""}, **variables)
        data.prepare(Path(folder, "data"))
        yield Cluster(Path(folder), stack, scaled)


def bounty(slug: str, teams: int, ticks: int = 300, **schedule: Any) -> tuple["Competition", list[str]]:
    """The frontier preset with no limits, and its teams' tokens."""
    from competitions.setup.competition_file import Definition
    from competitions.setup.definitions import create_competition
    from competitions.teams.registration import create_team

    definition = Definition.load("frontier")
    definition.slug, [phase] = slug, definition.phases
    phase.cooldown_seconds = phase.failure_limit = phase.in_flight_limit = 0
    definition.scoring.settings["baseline"] = 0
    definition.problems[0].settings["ticks"] = ticks
    definition.schedule.settings.update(schedule)
    competition = create_competition(definition)
    return competition, [create_team(competition, f"Team {number}")[1] for number in range(teams)]
