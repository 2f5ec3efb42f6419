"""Prints a command's error as JSON if --json was given, even if the arguments cannot be parsed."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import typer
from typer.core import TyperGroup

from podium.cli.options import Stop
from podium.cli.team.output import Exit, emit


class Commands(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.meta["podium.as_json"] = "--json" in args
        with _errors_as_json(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with _errors_as_json(ctx):
            return super().invoke(ctx)


@contextmanager
def _errors_as_json(ctx: Any) -> Iterator[None]:
    try:
        yield
    except (typer.TyperException, Stop) as error:
        if not ctx.meta["podium.as_json"]:
            raise
        message = error.message if isinstance(error, Stop) else error.format_message()
        code = "usage" if error.exit_code == Exit.MISTAKE else "failed"
        emit({"error": {"code": code, "message": message, "retry_after": None}})
        raise typer.Exit(error.exit_code) from None
