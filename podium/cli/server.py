"""The commands that run a server, or look after one."""

import os
import secrets
import shlex
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from podium.cli.options import Data, Preset, SandboxName, mistakes_explained, stop

if TYPE_CHECKING:
    from competitions.models import Competition

LOOPBACK = "127.0.0.1"
WORKERS = max(2, (os.cpu_count() or 1) // 2)


def serve(
    demo: Annotated[
        bool, typer.Option("--demo", help="Add example competitions, teams and entries.")
    ] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    host: Annotated[str, typer.Option(help="0.0.0.0 opens it to your network.")] = LOOPBACK,
    workers: Annotated[int, typer.Option(min=1, help="How many runs may go on at once.")] = WORKERS,
    data: Data = None,
    sandbox: SandboxName = "auto",
) -> None:
    """Run the web server, a worker and the clock until Ctrl-C."""
    if host != LOOPBACK:
        os.environ.setdefault("PODIUM_HOSTS", "*")
    with suppress(KeyboardInterrupt), _prepared(data, sandbox):
        from podium.server import demo as demos
        from podium.server.supervisor import running

        competitions = demos.competitions() if demo else []
        with running(host, port, workers) as server:
            lines = [f"Podium is running at {server.address}/", *_admin_lines(server.address)]
            for competition in competitions:
                lines += _demo_lines(server.address, competition, demos.your_token(competition))
            typer.echo("\n".join([*lines, "", "Press Ctrl-C to stop."]))
            demos.feed(server, competitions)
            while True:
                server.tend(0.25)


def rehearse(preset: Preset, sandbox: SandboxName = "auto") -> None:
    """Play a whole competition with its example entries on a throwaway server. Fails if anything does."""
    from competitions.definition import Definition

    with tempfile.TemporaryDirectory(prefix="podium-") as folder, _prepared(Path(folder), sandbox):
        from competitions.services.definitions import create_competition
        from podium.server import rehearsal
        from podium.server.supervisor import running

        competition = create_competition(Definition.load(preset))
        with running(LOOPBACK, 0, WORKERS) as server:
            try:
                for board in rehearsal.rehearse(server, competition, typer.echo):
                    _print_board(board)
            except rehearsal.RehearsalFailed as failure:
                stop(f"The rehearsal failed. {failure}", code=1)
    typer.echo("The rehearsal passed.")


def manage(context: typer.Context) -> None:
    """Run one of Django's commands, such as changepassword, on the data folder."""
    from podium import data

    with mistakes_explained(data.SetupError):
        data.manage(context.args)


@contextmanager
def _prepared(data: Path | None, sandbox: str) -> Iterator[None]:
    from podium.data import SetupError, prepare
    from sandboxing import backends

    # Set even for SIGINT, which a shell leaves ignored in a background job.
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, signal.default_int_handler)
    with mistakes_explained(SetupError):
        os.environ["PODIUM_SANDBOX"] = backends.choose(sandbox).name
        prepare(data)
        yield


def _admin_lines(address: str) -> list[str]:
    from django.conf import settings
    from django.contrib.auth.models import User

    lines = [f"  Data            {settings.DATA}", f"  Sandbox         {settings.PODIUM_SANDBOX}"]
    lines.append(f"  Admin           {address}/admin/")
    if User.objects.filter(is_superuser=True).exists():
        command = f"PODIUM_DATA={shlex.join([str(settings.DATA), sys.argv[0]])} manage changepassword admin"
        return [*lines, f"  New password    {command}"]
    password = secrets.token_urlsafe(15)
    User.objects.create_superuser("admin", password=password)
    return [*lines, "  Admin user      admin", f"  Admin password  {password}  (shown only now)"]


def _demo_lines(address: str, competition: "Competition", token: str) -> list[str]:
    from podium.server.examples import example_entries

    lines = ["", competition.title, f"  Board           {address}{competition.get_absolute_url()}"]
    lines.append(f"  Team token      {token}")
    for example in example_entries(competition)[:1]:
        route = f"{address}/api/v1/competitions/{competition.slug}/submissions/"
        file = shlex.quote(f"file=@{os.path.relpath(example)}")
        lines.append(f"  To submit       curl -H 'Authorization: Bearer {token}' -F {file} {route}")
    return lines


def _print_board(board: dict[str, Any]) -> None:
    from rich.console import Console
    from rich.table import Table

    from leaderboards.templatetags.podium import figure

    for shown in board["tables"].values():
        table = Table("Rank", "Team", title=f"{shown['title']} ({board['phase']})")
        for column in shown["columns"]:
            table.add_column(column["label"], justify="right")
        for row in shown["rows"]:
            table.add_row(
                str(row["rank"]), row["team"], *(figure(row.get(c["key"])) for c in shown["columns"])
            )
        Console(markup=False).print(table)
