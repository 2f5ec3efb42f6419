"""`podium login` and `logout`, and the login that the other commands use."""

import json
import os
import re
import sys
import tempfile
import tomllib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from podium.cli.team.output import AsJson, Exit, Trouble, emit, explained, say

if TYPE_CHECKING:
    from podium.client import Client

VERSION = 1
Competition = Annotated[
    str,
    typer.Option(
        "--competition",
        "-c",
        metavar="SLUG",
        help="Which of your logins. That of the kit you are in, or the last.",
    ),
]


@dataclass(frozen=True)
class Login:
    server: str
    competition: str
    token: str


def login(
    address: Annotated[str, typer.Argument(help="The server's address, or that of any of its pages.")],
    token: Annotated[
        str, typer.Option(envvar="PODIUM_TOKEN", help="Your team's. It is asked for if it is not given.")
    ] = "",
    as_json: AsJson = False,
) -> None:
    """Keep your team's token for the other commands."""
    from podium.client import Client

    with explained(as_json):
        server = server_of(address)
        Client(server, "").read("")  # a wrong address is not sent the token
        if not token:
            is_typed = sys.stdin.isatty()
            token = typer.prompt("Your team's token", hide_input=True, err=True) if is_typed else _piped()
        made, team = _checked(server, token)
        others = [each for each in _stored() if (each.server, each.competition) != (server, made.competition)]
        _store([*others, made])
    if as_json:
        emit({"server": server, "competition": made.competition, "team": team})
    else:
        say(f"Logged in to {made.competition} as {team}. `podium kit` gets the starter kit.")


def logout(as_json: AsJson = False) -> None:
    """Forget every token that is kept on this machine."""
    with explained(as_json):
        _file().unlink(missing_ok=True)
    if as_json:
        emit({})
    else:
        say("No token is kept here now.")


def kit_around(*paths: Path) -> Path | None:
    """The starter kit that one of these lies in, or else the working folder."""
    places = (each for path in (*paths, Path()) for each in (path.resolve(), *path.resolve().parents))
    return next((each for each in places if _competition_of(each)), None)


def _competition_of(kit: Path) -> str:
    try:
        return str(tomllib.loads((kit / "policies.toml").read_text(encoding="utf-8-sig"))["competition"])
    except (OSError, ValueError, KeyError):
        return ""


def connected(competition: str = "", *paths: Path) -> "Client":
    """For the environment's server and token, or else for a stored login."""
    from podium.client import Client

    if not competition and (kit := kit_around(*paths)):
        competition = _competition_of(kit)
    if (address := os.environ.get("PODIUM_SERVER")) and (token := os.environ.get("PODIUM_TOKEN")):
        logins = [_checked(server_of(address), token)[0]]
    else:
        logins = _stored()
    if not (fitting := [each for each in logins if competition in ("", each.competition)]):
        where = f" to {competition}" if competition else ""
        message = f"You are not logged in{where}: run `podium login ADDRESS` with your team's token."
        raise Trouble(message, "not_logged_in", Exit.NO_TOKEN)
    return Client(fitting[-1].server, fitting[-1].competition, fitting[-1].token)


def server_of(address: str) -> str:
    """Without a scheme, a name with a port or an IP address is taken for a venue's own, which has no TLS."""
    import httpx

    address = address.strip()
    if "://" not in address:
        is_near = re.match(r"(localhost|[0-9.]+|[^/]+:[0-9]+)(/|$)", address)
        address = f"{'http' if is_near else 'https'}://{address}"
    try:
        url = httpx.URL(address)
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16:
            return f"{url.scheme}://{url.netloc.decode()}"
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise Trouble(f"{address!r} is not a server's address, such as https://podium.example.org.", "invalid")


def _piped() -> str:
    return sys.stdin.buffer.readline(1024).replace(b"\0", b"").decode(errors="replace")  # UTF-16 too


def _checked(server: str, pasted: str) -> tuple[Login, str]:
    """The login, and its team's name."""
    from podium.client import Client

    if not (found := re.search(r"podium_[\w-]+", pasted, re.ASCII)):  # without whatever was copied with it
        message = "That is not a token: it is one word, which begins with podium_."
        raise Trouble(message, "not_a_token", Exit.NO_TOKEN)
    team = Client(server, "", token := found[0]).read("/api/v1/team/")
    return Login(server, team["competition"], token), team["name"]


def _file() -> Path:
    return Path(typer.get_app_dir("podium")) / "logins.json"


def _stored() -> list[Login]:
    try:
        document = json.loads(_file().read_bytes())
        if document["version"] == VERSION:
            return [Login(**each) for each in document["logins"]]
    except FileNotFoundError:
        return []
    except (ValueError, KeyError, TypeError):
        pass
    message = f"{_file()} is damaged, or is from a later Podium: run `podium logout`, and log in again."
    raise Trouble(message, "not_logged_in", Exit.NO_TOKEN)


def _store(logins: list[Login]) -> None:
    _file().parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=_file().parent)  # only its owner can read it
    with os.fdopen(descriptor, "w") as file:
        json.dump({"version": VERSION, "logins": list(map(asdict, logins))}, file, indent=2)
    Path(draft).replace(_file())
