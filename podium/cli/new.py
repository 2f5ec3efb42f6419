"""`podium new`: create a plugin package that is ready to install."""

import re
import shlex
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from podium.cli.options import stop

SCAFFOLDS = Path(__file__).parents[1] / "scaffolds"
NAME = re.compile(r"(?=.{2,40}\Z)[a-z][a-z0-9]*(-[a-z0-9]+)*")


class PluginType(StrEnum):
    CHALLENGE = "challenge"
    SCORING = "scoring"


def new(
    sort: Annotated[PluginType, typer.Argument(metavar="challenge|scoring", case_sensitive=False)],
    name: Annotated[str, typer.Argument(help="The name in settings and commands, such as maze-runner.")],
) -> None:
    """Create a plugin package in the folder NAME, with a preset, an example entry and tests."""
    from importlib.metadata import version

    from competitions.plugins.registry import CHALLENGES, PRESETS, SCORINGS
    from sandboxing.files import walk

    if not NAME.fullmatch(slug := re.sub(r"[\s_]+", "-", name.strip().lower())):
        stop(f"{name!r} cannot name a plugin. Use 2 to 40 letters, digits and hyphens, with a letter first.")
    for group in (CHALLENGES if sort is PluginType.CHALLENGE else SCORINGS, PRESETS):
        if slug in group.names():
            stop(f"{group.packages(slug)[0]} has a {group.noun} {slug!r} already. Choose another name.")
    words = slug.split("-")
    placeholders = {
        "my-plugin": slug,
        "my_plugin": "_".join(words),
        "MyPlugin": "".join(map(str.capitalize, words)) + sort.capitalize(),  # the suffix avoids name clashes
        "My plugin": " ".join(words).capitalize(),
        "PODIUM_VERSION": version("podium"),
    }

    def fill_in(text: str) -> str:
        return re.sub("|".join(placeholders), lambda found: placeholders[found[0]], text)

    try:
        (folder := Path(slug)).mkdir()
        for relative, source in walk(SCAFFOLDS / sort):
            if "__pycache__" not in relative:
                target = folder / fill_in(relative.removesuffix(".in"))
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_text(fill_in(source.read_text(encoding="utf-8")), encoding="utf-8")
    except FileExistsError:
        stop(f"There is already something called {slug} here. Choose another name, or move it.")
    except OSError as error:
        stop(f"Cannot write {error.filename}: {error.strerror}.")
    install = shlex.join([sys.executable, "-m", "pip", "install", "--editable", f"./{slug}[test]"])
    typer.echo(f"Wrote {slug}/. Install it beside Podium, check it, and play a whole event with it:")
    typer.echo(f"  {install}\n  podium check {slug}\n  podium rehearse {slug}")
