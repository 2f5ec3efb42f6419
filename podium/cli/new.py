"""`podium new`: a plugin's package, ready to install."""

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


class Sort(StrEnum):
    CHALLENGE = "challenge"
    SCORING = "scoring"


def new(
    sort: Annotated[Sort, typer.Argument(metavar="challenge|scoring", case_sensitive=False)],
    name: Annotated[str, typer.Argument(help="Its name in settings and commands, such as maze-runner.")],
) -> None:
    """Write a plugin's package into a new folder of that name, with a preset, an example entry and tests."""
    from importlib.metadata import version

    from competitions.plugins.registry import CHALLENGES, PRESETS, SCORINGS
    from sandboxing.files import walk

    if not NAME.fullmatch(slug := re.sub(r"[\s_]+", "-", name.strip().lower())):
        stop(f"{name!r} cannot name a plugin. Use 2 to 40 letters, digits and hyphens, with a letter first.")
    for group in (CHALLENGES if sort is Sort.CHALLENGE else SCORINGS, PRESETS):
        if slug in group.names():
            stop(f"{group.packages(slug)[0]} has a {group.noun} {slug!r} already. Choose another name.")
    words = slug.split("-")
    names = {
        "my-plugin": slug,
        "my_plugin": "_".join(words),
        "MyPlugin": "".join(map(str.capitalize, words)) + sort.capitalize(),  # so that it hides no import
        "My plugin": " ".join(words).capitalize(),
        "PODIUM_VERSION": version("podium"),
    }

    def named(text: str) -> str:
        return re.sub("|".join(names), lambda found: names[found[0]], text)

    try:
        (folder := Path(slug)).mkdir()
        for relative, source in walk(SCAFFOLDS / sort):
            if "__pycache__" not in relative:
                (target := folder / named(relative.removesuffix(".in"))).parent.mkdir(
                    parents=True, exist_ok=True
                )
                target.write_text(named(source.read_text(encoding="utf-8")), encoding="utf-8")
    except FileExistsError:
        stop(f"There is already something called {slug} here. Choose another name, or move it.")
    except OSError as error:
        stop(f"Cannot write {error.filename}: {error.strerror}.")
    install = shlex.join([sys.executable, "-m", "pip", "install", "--editable", f"./{slug}[test]"])
    steps = (install, f"podium check {slug}", f"podium rehearse {slug}")
    typer.echo(
        "\n  ".join(
            [f"Wrote {slug}/. Install it beside Podium, check it, and play a whole event with it:", *steps]
        )
    )
