"""Running the `podium` command."""

import subprocess
import sys
from contextlib import chdir
from pathlib import Path

from typer.testing import CliRunner

from podium.cli import app

PODIUM = Path(sys.executable).with_name("podium")


def podium(*arguments, **options):
    """In a process of its own, as a command must that starts Django or looks for other plugins."""
    return subprocess.run(
        [PODIUM, *map(str, arguments)], capture_output=True, text=True, timeout=600, **options
    )


def invoke(*arguments, cwd=".", env=None, input=None):
    """The same in this process, which saves the second that imports take. `env` is added to this one's."""
    words = list(map(str, arguments))
    with chdir(cwd):
        done = CliRunner().invoke(app, words, input, env, catch_exceptions=False, prog_name="podium")
    return subprocess.CompletedProcess(words, done.exit_code, done.stdout, done.stderr)
