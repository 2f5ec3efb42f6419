"""The entry point of podium.pyz, which has the team commands and nothing compiled.

Typer needs a compiled library to parse arguments, so this gives the commands' declarations to argparse.
"""

import argparse
import inspect
import io
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import typer

from podium.cli.team import downloads, login, standing, submit
from podium.cli.team.output import PROGRAM, Exit, emit

COMMANDS = (
    login.login,
    downloads.kit,
    submit.submit,
    standing.status,
    standing.board,
    downloads.pull,
    login.logout,
)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> Any:
        if "--json" not in sys.argv:
            super().error(message)
        emit({"error": {"code": "usage", "message": message, "retry_after": None}})
        sys.exit(Exit.MISTAKE)


def main() -> None:
    for stream in (each for each in (sys.stdout, sys.stderr) if isinstance(each, io.TextIOWrapper)):
        stream.reconfigure(errors="replace")  # a pipe on Windows cannot encode every team's name
    parser = Parser(prog=PROGRAM, description="Compete on a Podium server. Start with login, kit and submit.")
    choices = parser.add_subparsers(metavar="COMMAND", required=True)
    for command in COMMANDS:
        own = choices.add_parser(command.__name__, help=command.__doc__, description=command.__doc__)
        own.set_defaults(command=command)
        for parameter in inspect.signature(command).parameters.values():
            _declare(own, parameter)
    arguments = vars(parser.parse_args())
    try:
        arguments.pop("command")(**arguments)
    except typer.Exit as ending:
        sys.exit(ending.exit_code)
    except (KeyboardInterrupt, EOFError, BrokenPipeError):
        sys.exit(130)


def _declare(parser: argparse.ArgumentParser, parameter: inspect.Parameter) -> None:
    kind, declared = get_args(parameter.annotation)
    default = os.environ.get(declared.envvar or "", parameter.default)
    options: dict[str, Any] = {"help": declared.help, "default": default}
    if isinstance(declared, typer.models.ArgumentInfo):
        count: Any = None if default is parameter.empty else "?"
        parser.add_argument(parameter.name, type=_converter(kind), nargs=count, **options)
        return
    # Inside Annotated, Typer keeps an option's first name as its `default`.
    names = [each for each in (declared.default, *declared.param_decls) if isinstance(each, str)]
    if kind is bool:
        options["action"] = "store_true" if names else argparse.BooleanOptionalAction
    else:
        options |= {"type": _converter(kind), "metavar": declared.metavar}
        options["action"] = "append" if list[int] in get_args(kind) else "store"
    parser.add_argument(*names or [f"--{parameter.name.replace('_', '-')}"], dest=parameter.name, **options)


def _converter(kind: Any) -> Callable[[str], object]:
    kinds = (kind, *get_args(kind))
    return Path if Path in kinds else str if str in kinds else number


def number(text: str) -> int:
    """Parse a number from 1 up. argparse's message names this function."""
    if (value := int(text)) < 1:
        raise ValueError
    return value
