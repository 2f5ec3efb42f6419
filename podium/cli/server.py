"""The commands that run or maintain a server."""

import os
import secrets
import shlex
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from podium.cli.options import Data, Preset, SandboxName, require_data, stop, stop_on_errors

if TYPE_CHECKING:
    from competitions.models import Competition

NEED_NO_DATA = ("help", "version", "--version", "check", "makemigrations")  # Django commands
LOOPBACK = "127.0.0.1"
DEMO_DATA = Path("podium-demo")
WORKERS = max(2, (os.cpu_count() or 1) // 2)


def serve(
    demo: Annotated[bool, typer.Option("--demo", help="Run example competitions in ./podium-demo.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 8000,
    host: Annotated[str, typer.Option(help="0.0.0.0 opens it to your network.")] = LOOPBACK,
    workers: Annotated[int, typer.Option(min=0, help="How many runs to play here at once.")] = WORKERS,
    web: Annotated[int, typer.Option(min=1, max=64, help="How many web processes.")] = 1,
    data: Data = None,
    sandbox: SandboxName = "auto",
) -> None:
    """Run the web server, a worker and the clock until Ctrl-C."""
    if host != LOOPBACK and not os.environ.get("PODIUM_HOSTS"):
        from podium.server.hosts import own_names

        os.environ["PODIUM_HOSTS"] = ",".join(names := own_names(host))
        os.environ.setdefault("PODIUM_URL", f"http://{names[0]}:{port}")
    elif not os.environ.get("PODIUM_HOSTS"):
        os.environ.setdefault("PODIUM_URL", f"http://{LOOPBACK}:{port}")
    data = data or (DEMO_DATA if demo else None)
    with suppress(KeyboardInterrupt), _prepared(data, sandbox if workers else None):
        from podium.server import demo as demos
        from podium.server.supervisor import running

        competitions = demos.competitions() if demo else []
        with running(host, port, workers, web) as server:
            lines = [f"Podium is running at {server.address}/"]
            if hosts := os.environ.get("PODIUM_HOSTS"):
                lines.append(f"  Also answers to {hosts.replace(',', ', ')}  (PODIUM_HOSTS changes these)")
            lines += _admin_lines(server.address)

            for competition in competitions:
                lines += _demo_lines(server.address, competition, demos.your_token(competition))
            typer.echo("\n".join([*lines, *_problem_lines(), "", "Press Ctrl-C to stop."]))
            demos.start_feeding(server, competitions)
            while True:
                server.supervise(0.25)


def worker(
    slots: Annotated[int, typer.Option(min=1, help="How many runs to play at once.")] = WORKERS,
    data: Data = None,
    sandbox: SandboxName = "auto",
) -> None:
    """Add a worker to a server. It needs the server's data folder, except in scaled mode.

    On SIGTERM, the worker finishes its runs before it exits.
    """
    with suppress(KeyboardInterrupt), _prepared(require_data(data), sandbox, may_migrate=False):
        from competitions.plugins.registry import CHALLENGES
        from podium.server.supervisor import Child, supervising

        with supervising() as server:
            server.children.append(Child("worker", slots))
            lines = ["A worker is starting.", *_data_lines()]
            lines.append(f"  Challenges      {', '.join(CHALLENGES.usable())}")
            typer.echo("\n".join([*lines, *_problem_lines(), "", "Press Ctrl-C to stop."]))
            while True:
                server.supervise(0.25)


def rehearse(preset: Preset, sandbox: SandboxName = "auto") -> None:
    """Play a whole competition with its example entries on a temporary server. Exits with 1 on a failure."""
    from competitions.setup.competition_file import Definition
    from podium.server import blank_database

    os.environ.pop("DATABASE_URL", None)  # never touch a real event's database
    with ExitStack() as stack:
        blank_database.copy_to(
            folder := Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="podium-")))
        )
        stack.enter_context(_prepared(folder, sandbox))
        from podium.cli.tables import console_for, tables
        from podium.server import rehearsal
        from podium.server.supervisor import running

        competition = rehearsal.create(Definition.load(preset))
        with running(LOOPBACK, 0, WORKERS) as server:
            try:
                for board in rehearsal.rehearse(server, competition, typer.echo):
                    console = console_for(board)
                    for table in tables(board, list(board["tables"]), console.width):
                        console.print(table)
            except rehearsal.RehearsalFailed as failure:
                stop(f"The rehearsal failed. {failure}", code=1)
    typer.echo("The rehearsal passed.")


def manage(context: typer.Context) -> None:
    """Run one of Django's commands, such as changepassword, on the data folder."""
    from podium import data

    command = next(iter(context.args), "help")
    with stop_on_errors(data.SetupError), ExitStack() as stack:
        if command != "migrate" and not data.exists():
            if command not in NEED_NO_DATA and not {"-h", "--help"}.intersection(context.args):
                stop(f"There is no Podium data in {data.folder_path()}. Name the folder in PODIUM_DATA.")
            os.environ["PODIUM_DATA"] = stack.enter_context(tempfile.TemporaryDirectory(prefix="podium-"))
        data.manage(context.args)


@contextmanager
def _prepared(data: Path | None, sandbox: str | None, *, may_migrate: bool = True) -> Iterator[None]:
    """Set up signals, the sandbox and the data folder. `sandbox` is None if this machine plays no runs."""
    from competitions import blobs
    from podium.data import SetupError, prepare
    from podium.server.supervisor import Draining
    from sandboxing import backends

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell leaves it ignored in a background job
    signal.signal(signal.SIGTERM, Draining.request)
    with stop_on_errors(SetupError):
        os.environ["PODIUM_SANDBOX"] = backends.choose(sandbox).name if sandbox else "that of each worker"
        os.environ["PODIUM_ROLE"] = "supervisor"
        prepare(data, may_migrate=may_migrate)
        try:
            blobs.probe()
        except Exception as error:
            raise SetupError(
                f"Cannot use the files' store: {getattr(error, 'strerror', None) or error}"
            ) from None
        yield


def _data_lines() -> list[str]:
    from django.conf import settings

    from podium.data import is_scaled

    database = settings.DATABASES["default"]
    place = f"PostgreSQL, {database['NAME']} on {database['HOST']}" if is_scaled() else settings.DATA
    return [f"  Data            {place}", f"  Sandbox         {settings.PODIUM_SANDBOX}"]


def _admin_lines(address: str) -> list[str]:
    from django.conf import settings
    from django.contrib.auth.models import User

    lines = [*_data_lines(), f"  Admin           {address}/admin/"]
    if User.objects.filter(is_superuser=True).exists():
        command = f"PODIUM_DATA={shlex.join([str(settings.DATA), sys.argv[0]])} manage changepassword admin"
        return [*lines, f"  New password    {command}"]
    password = secrets.token_urlsafe(15)
    User.objects.create_superuser("admin", password=password)
    return [*lines, "  Admin user      admin", f"  Admin password  {password}  (shown only now)"]


def _problem_lines() -> list[str]:
    from competitions.models import Competition
    from competitions.plugins.inventory import inventory

    lines = [f"  Plugin          {item.fault}" for item in inventory(with_own_presets=False) if item.fault]
    stored = Competition.objects.prefetch_related("problems")
    lines += [f"  Stopped         {each.slug}: {each.stoppage}" for each in stored if each.stoppage]
    return ["", "Not working. Fix these, then restart Podium:", *lines] if lines else []


def _demo_lines(address: str, competition: "Competition", token: str) -> list[str]:
    from django.conf import settings

    from challenges.contracts.submission_kind import Entry
    from competitions import extensions
    from podium.server.examples import example_entries

    lines = ["", competition.title, f"  Board           {address}{competition.get_absolute_url()}"]
    lines.append(f"  Projector       {address}{competition.get_absolute_url()}projector/")
    lines.append(f"  Team token      {token}")
    for extension in extensions.of(competition):
        lines += extension.start_demo(competition, address, token)
    examples = example_entries(competition, is_demo=True) if competition.plugins.replays_entries else ()
    for example, _, problem in examples[:1]:
        route = f"{address}/api/v1/competitions/{competition.slug}/submissions/"
        if example.is_dir():  # curl needs a file, so zip the folder
            (packed := settings.DATA / (entry := Entry.read(example)).filename).write_bytes(entry.content)
            example = packed
        file = shlex.quote(f"file=@{os.path.relpath(example)}") + f" -F problem={problem}" * bool(problem)
        lines.append(f"  To submit       curl -H 'Authorization: Bearer {token}' -F {file} {route}")
    return lines
