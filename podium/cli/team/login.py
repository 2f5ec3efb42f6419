"""`podium login` and `logout`, and the login that the other commands use."""

import json
import os
import re
import sys
import tempfile
import tomllib
from dataclasses import asdict, dataclass
from getpass import getpass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from podium.cli.team.output import PROGRAM, AsJson, CommandError, Exit, errors_reported, show

if TYPE_CHECKING:
    from podium.client import Client

VERSION = 1
COMPETITION_HELP = "Which login to use. Default: the current kit's competition, or your last login."
Competition = Annotated[str, typer.Option("--competition", "-c", metavar="SLUG", help=COMPETITION_HELP)]


@dataclass(frozen=True)
class Login:
    server: str
    competition: str
    token: str


def login(
    address: Annotated[str, typer.Argument(help="The server's address, or the URL of any page on it.")],
    token: Annotated[str, typer.Option(envvar="PODIUM_TOKEN", help="Your team's token. Default: ask.")] = "",
    as_json: AsJson = False,
) -> None:
    """Store your team's token for the other commands."""
    from podium.client import Client

    with errors_reported(as_json):
        server = server_of(address)
        Client(server, "").read("")  # check the address before sending the token to it
        new, team = _verify_token(server, token or _ask_for_token())
        others = [old for old in _load_logins() if (old.server, old.competition) != (server, new.competition)]
        _save_logins([*others, new])
    text = f"Logged in to {new.competition} as {team}. `{PROGRAM} kit` gets the starter kit."
    show(as_json, {"server": server, "competition": new.competition, "team": team}, text)


def logout(as_json: AsJson = False) -> None:
    """Delete every token stored on this machine."""
    with errors_reported(as_json):
        _file().unlink(missing_ok=True)
    show(as_json, {}, "No token is stored on this machine now.")


def find_kit(*paths: Path) -> Path | None:
    """Return the starter kit that contains one of the paths or, failing that, the working directory."""
    places = (each for path in (*paths, Path()) for each in (path.resolve(), *path.resolve().parents))
    return next((each for each in places if _competition_of(each)), None)


def _competition_of(kit: Path) -> str:
    try:
        return str(tomllib.loads((kit / "policies.toml").read_text(encoding="utf-8-sig"))["competition"])
    except (OSError, ValueError, KeyError):
        return ""


def connected(competition: str = "", *paths: Path) -> "Client":
    """Return a client for PODIUM_SERVER and PODIUM_TOKEN if they are set, or else for a stored login."""
    from podium.client import Client

    if not competition and (kit := find_kit(*paths)):
        competition = _competition_of(kit)
    if (address := os.environ.get("PODIUM_SERVER")) and (token := os.environ.get("PODIUM_TOKEN")):
        logins = [_verify_token(server_of(address), token)[0]]
    else:
        logins = _load_logins()
    if not (matching := [each for each in logins if competition in ("", each.competition)]):
        where = f" to {competition}" if competition else ""
        message = f"You are not logged in{where}: run `{PROGRAM} login ADDRESS` with your team's token."
        raise CommandError(message, "not_logged_in", Exit.NO_TOKEN)
    return Client(matching[-1].server, matching[-1].competition, matching[-1].token)


def server_of(address: str) -> str:
    """Return an address's origin. The default scheme is https, but http for localhost, an IP or a port."""
    import httpx

    address = address.strip()
    if "://" not in address:
        is_local = re.match(r"(localhost|[0-9.]+|[^/]+:[0-9]+)(/|$)", address)
        address = f"{'http' if is_local else 'https'}://{address}"
    try:
        url = httpx.URL(address)
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16:
            return f"{url.scheme}://{url.netloc.decode()}"
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise CommandError(f"{address!r} is not a server's address, such as https://example.org.", "invalid")


def _ask_for_token() -> str:
    if sys.stdin.isatty():
        return getpass("Your team's token: ")
    return sys.stdin.buffer.readline(1024).replace(b"\0", b"").decode(errors="replace")  # UTF-16 too


def _verify_token(server: str, pasted: str) -> tuple[Login, str]:
    """Check a pasted token with the server. Return the login and the team's name."""
    from podium.client import Client

    if not (found := re.search(r"podium_[\w-]+", pasted, re.ASCII)):  # ignore text pasted around it
        message = "That is not a token: it is one word, which begins with podium_."
        raise CommandError(message, "not_a_token", Exit.NO_TOKEN)
    team = Client(server, "", token := found[0]).read("/api/v1/team/")
    return Login(server, team["competition"], token), team["name"]


def _file() -> Path:
    return Path(typer.get_app_dir("podium")) / "logins.json"


def _load_logins() -> list[Login]:
    try:
        document = json.loads(_file().read_bytes())
        if document["version"] == VERSION:
            return [Login(**each) for each in document["logins"]]
    except FileNotFoundError:
        return []
    except (ValueError, KeyError, TypeError):
        pass
    message = f"{_file()} is damaged, or is from a later Podium: run `{PROGRAM} logout`, then log in."
    raise CommandError(message, "not_logged_in", Exit.NO_TOKEN)


def _save_logins(logins: list[Login]) -> None:
    _file().parent.mkdir(parents=True, exist_ok=True)
    descriptor, temporary = tempfile.mkstemp(dir=_file().parent)  # only its owner can read it
    with os.fdopen(descriptor, "w") as file:
        json.dump({"version": VERSION, "logins": list(map(asdict, logins))}, file, indent=2)
    Path(temporary).replace(_file())
