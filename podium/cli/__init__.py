"""The `podium` command. Each command imports what it needs when it runs, so that the others start quickly."""

import typer

from competitions.plugins.extension_apps import extension_modules
from podium import garbage_collection
from podium.cli import backups, competition, new, pack, plugins, replay, run, sandbox, server, verify, view
from podium.cli.team import downloads, login, standing, submit

app = typer.Typer(
    help="Host competitions in which code and AI agents are run and judged, or compete in one.\n\n"
    "A team begins with login, kit and submit. An organizer begins with serve, and an author with new.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Rich would double the time that --help takes
    context_settings={"max_content_width": 110},
)
app.callback()(garbage_collection.tune)
app.command()(login.login)
app.command()(downloads.kit)
app.command()(submit.submit)
app.command()(standing.status)
app.command()(standing.board)
app.command()(downloads.pull)
app.command()(login.logout)
app.command()(run.run)
app.command()(view.view)
app.command()(pack.pack)
app.command()(replay.replay)
app.command()(verify.verify)
app.command()(new.new)
app.command()(plugins.check)
app.command()(plugins.plugins)
app.command()(server.serve)
app.command()(server.worker)
app.command()(backups.backup)
app.command()(backups.restore)
app.command()(server.rehearse)
app.command()(sandbox.doctor)
app.command(
    add_help_option=False, context_settings={"allow_extra_args": True, "ignore_unknown_options": True}
)(server.manage)
app.add_typer(competition.app, name="competition")
app.add_typer(sandbox.app, name="sandbox")


for _module in extension_modules("cli"):
    app.add_typer(_module.app)
