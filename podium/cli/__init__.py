"""The `podium` command. Each command imports what it needs when it runs, so that the others start quickly."""

import itertools
from typing import Any

import typer

from competitions.plugins.extension_apps import extension_modules
from podium import gc_tuning
from podium.cli import (
    backups,
    competition,
    new,
    pack,
    plugins,
    replay,
    resources,
    run,
    sandbox,
    server,
    verify,
    view,
)
from podium.cli.json_errors import Commands
from podium.cli.team import downloads, login, standing, submit

app = typer.Typer(
    cls=Commands,
    help="Host competitions in which code and AI agents are run and judged, or compete in one.\n\n"
    "Teams start with login, kit and submit. Organizers start with serve, and plugin authors with new.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Rich would double the time that --help takes
    context_settings={"max_content_width": 110},
)
app.callback()(gc_tuning.tune)
COMMANDS: tuple[tuple[Any, ...], ...] = (  # in the order in which --help lists them
    (login.login, downloads.kit, submit.submit, standing.status, standing.board, downloads.pull),
    (login.logout, run.run, view.view, pack.pack, replay.replay, verify.verify),
    (new.new, plugins.check, plugins.plugins),
    (server.serve, server.worker, backups.backup, backups.restore, server.rehearse, sandbox.doctor),
)
for _command in itertools.chain(*COMMANDS):
    app.command()(_command)
PASS_ARGUMENTS_ON = {"allow_extra_args": True, "ignore_unknown_options": True}
app.command(add_help_option=False, context_settings=PASS_ARGUMENTS_ON)(server.manage)
for _command in (resources.add_problem, resources.add_dataset, resources.set_runtime):
    competition.app.command()(_command)
app.add_typer(competition.app, name="competition")
app.add_typer(sandbox.app, name="sandbox")

for _module in extension_modules("cli"):
    app.add_typer(_module.app)
