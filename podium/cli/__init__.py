"""The `podium` command. Each command imports what it needs when it runs, so that the others start quickly."""

import typer

from podium.cli import competition, run, sandbox, server

app = typer.Typer(
    help="Host competitions in which code and AI agents are run and judged.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(server.serve)
app.command()(run.run)
app.command()(server.rehearse)
app.command()(sandbox.doctor)
app.command(
    add_help_option=False, context_settings={"allow_extra_args": True, "ignore_unknown_options": True}
)(server.manage)
app.add_typer(competition.app, name="competition")
app.add_typer(sandbox.app, name="sandbox")
