"""`podium instance`: check a revealed seed, and make its instance again."""

import hashlib
import json
from typing import Annotated

import typer

from podium.cli.options import stop, stop_on_errors

app = typer.Typer()


@app.command()
def instance(
    challenge: Annotated[str, typer.Argument(help="A challenge that is played by tool calls.")],
    seed: Annotated[str, typer.Argument(help="From the schedule, once its window has closed.")],
    commitment: Annotated[str | None, typer.Option(metavar="SHA256", help="From the schedule.")] = None,
) -> None:
    """Print a seed's instance as JSON. Exits with 1 if the seed does not match the commitment."""
    from competitions.plugins.registry import CHALLENGES
    from formats.season.contracts.challenge import ToolChallenge

    with stop_on_errors():
        plugin = CHALLENGES.load(challenge).configured({})
    if not isinstance(plugin, ToolChallenge):
        advice = f"Play its seeds with `podium run {challenge} FILE --seeds`."
        stop(f"{challenge} has no instances to print. {advice}")
    seed = seed.strip().encode(errors="replace").decode()
    digest = hashlib.sha256(seed.encode()).hexdigest()
    if commitment is not None:
        if digest != commitment.strip().lower():
            stop(f"The seed does NOT match the commitment. Its SHA-256 is {digest}.", code=1)
        typer.echo("The seed matches the commitment.", err=True)
    session = plugin.session(seed, "published")
    document = {"version": 1, "challenge": challenge, "challenge_version": plugin.version, "seed": seed}
    typer.echo(json.dumps({**document, **session.marks.redacted(session.world.instance())}, indent=2))
