"""`podium kit` and `podium pull`. Neither replaces a team's work unless it is told to."""

import re
from pathlib import Path
from typing import Annotated

import typer

from podium.cli.team.login import Competition, connected, kit_around
from podium.cli.team.output import AsJson, Exit, Trouble, emit, explained, say

Force = Annotated[bool, typer.Option("--force", help="Replace files that differ.")]


def kit(
    folder: Annotated[
        Path | None, typer.Argument(help="By default the kit that you are in, or SLUG-kit.")
    ] = None,
    force: Force = False,
    competition: Competition = "",
    as_json: AsJson = False,
) -> None:
    """Download the starter kit, with the rules in AGENTS.md."""
    from challenges.files.archive import LARGE_ARCHIVE, Archive, ArchiveError
    from sandboxing.files import Executable

    with explained(as_json):
        client = connected(competition)
        inside = None if competition else kit_around()
        folder = folder or inside or Path(f"{_name(client.competition)}-kit")
        try:
            files = dict(Archive(client.get("kit/").content, LARGE_ARCHIVE).items())
        except ArchiveError as error:
            raise Trouble(f"The kit cannot be read. {error}", "bad_kit", Exit.SERVER_FAILED) from None
        kept = [name for name in files if not force and _differs(folder / name, files[name])]
        for name in files.keys() - kept:
            (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(files[name])
            if isinstance(files[name], Executable):
                path.chmod(0o755)
    if as_json:
        emit({"folder": str(folder), "files": list(files), "kept": kept})
        return
    say(f"The kit is in {folder}. Begin with {folder / 'AGENTS.md'}, which has the rules and the commands.")
    if kept:
        say(f"Kept, since yours differ from the server's (--force replaces them): {', '.join(kept)}.")


def pull(
    number: Annotated[int | None, typer.Argument(min=1, help="A submission. The record by default.")] = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="SLUG-NUMBER.py, or so, by default.")
    ] = None,
    force: Force = False,
    competition: Competition = "",
    as_json: AsJson = False,
) -> None:
    """Download the source of the record, or of any published entry."""
    with explained(as_json):
        client = connected(competition)
        if number is None:
            if (records := client.read("leaderboard/")["records"]) is None:
                raise Trouble("This competition has no record, so give a submission's number.", "no_record")
            if not records["steps"]:
                raise Trouble("Nobody holds the record yet.", "no_record", Exit.NOT_NOW)
            number = records["steps"][-1]["submission"]
        submission = client.submission(number)
        if not submission["source_url"]:
            raise Trouble(f"The source of submission {number} is not published.", "not_published")
        source = client.get(f"submissions/{number}/source/")
        ending = re.search(r'(\.\w+)"$', source.headers.get("content-disposition", ""), re.ASCII)
        name = f"{_name(client.competition)}-{number}{ending[1] if ending else ''}"
        path = out / name if out and out.is_dir() else out or Path(name)
        if not force and _differs(path, source.content):
            raise Trouble(f"{path} is there already, and differs: use --out or --force.", "file")
        path.write_bytes(source.content)
    if as_json:
        emit({"file": str(path), "submission": submission})
        return
    score = "" if submission["score"] is None else f", which scored {submission['score']:,.10g}"
    say(f"Saved {path}: submission {number} by {submission['team']}{score}.")
    say(f"If you build on it, submit with --based-on {number}.")


def _differs(path: Path, content: bytes) -> bool:
    return path.exists() and path.read_bytes() != content


def _name(slug: str) -> str:
    """A server names the competition, and must not name a path."""
    return re.sub(r"[^\w-]", "_", slug)
