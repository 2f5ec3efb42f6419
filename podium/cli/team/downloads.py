"""`podium kit` and `podium pull`. Neither overwrites a team's files without --force."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

from podium.cli.team.login import Competition, connected, find_kit
from podium.cli.team.output import AsJson, CommandError, Exit, errors_reported, show

DOWNLOADED = ".downloaded"  # in a kit: a digest of each file that `podium kit` has written
Force = Annotated[bool, typer.Option("--force", help="Replace files that differ.")]


def kit(
    folder: Annotated[Path | None, typer.Argument(help="Default: the current kit, or SLUG-kit.")] = None,
    force: Force = False,
    competition: Competition = "",
    as_json: AsJson = False,
) -> None:
    """Download the starter kit, with the rules in AGENTS.md."""
    from challenges.files.archive import LARGE_ARCHIVE, Archive, ArchiveError
    from sandboxing.files import Executable

    with errors_reported(as_json):
        client = connected(competition)
        inside = None if competition else find_kit()
        folder = folder or inside or Path(f"{_safe_name(client.competition)}-kit")
        try:
            files = dict(Archive(client.get("kit/").content, LARGE_ARCHIVE).items())
        except ArchiveError as error:
            raise CommandError(f"The kit cannot be read. {error}", "bad_kit", Exit.SERVER_FAILED) from None
        kept = [] if force else _changed(folder, files)
        for name in files.keys() - kept:
            (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(files[name])
            if isinstance(files[name], Executable):
                path.chmod(0o755)
        with (folder / DOWNLOADED).open("a") as record:
            record.writelines({_mark(name, each) for name, each in files.items()} - _downloaded(folder))
    lines = [f"The kit is in {folder}. Begin with {folder / 'AGENTS.md'}, which has the rules and commands."]
    if kept:
        lines.append(f"Kept your versions of these files (--force replaces them): {', '.join(kept)}.")
    show(as_json, {"folder": str(folder), "files": list(files), "kept": kept}, *lines)


def pull(
    number: Annotated[int | None, typer.Argument(min=1, help="A submission. Default: the record.")] = None,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="Default: SLUG-NUMBER.EXTENSION.")] = None,
    force: Force = False,
    competition: Competition = "",
    as_json: AsJson = False,
) -> None:
    """Download the source of the record, or of any published entry."""
    with errors_reported(as_json):
        client = connected(competition)
        if number is None:
            if (records := client.read("leaderboard/")["records"]) is None:
                raise CommandError("This competition has no record. Name a submission.", "no_record")
            if not records["steps"]:
                raise CommandError("Nobody holds the record yet.", "no_record", Exit.NOT_NOW)
            number = records["steps"][-1]["submission"]
        submission = client.submission(number)
        if not submission["source_url"]:
            raise CommandError(f"The source of submission {number} is not published.", "not_published")
        source = client.get(f"submissions/{number}/source/")
        suffix = re.search(r'(\.\w+)"$', source.headers.get("content-disposition", ""), re.ASCII)
        name = f"{_safe_name(client.competition)}-{number}{suffix[1] if suffix else ''}"
        path = out / name if out and out.is_dir() else out or Path(name)
        if not force and _differs(path, source.content):
            raise CommandError(f"{path} is there already, and differs: use --out or --force.", "file")
        path.write_bytes(source.content)
    score = "" if submission["score"] is None else f", which scored {submission['score']:,.10g}"
    saved = f"Saved {path}: submission {number} by {submission['team']}{score}."
    hint = f"If you build on it, submit with --based-on {number}."
    show(as_json, {"file": str(path), "submission": submission}, saved, hint)


def _changed(folder: Path, files: Mapping[str, bytes]) -> list[str]:
    """Return the files that the team has edited: they are neither this version nor an earlier download."""
    differing, earlier = (name for name in files if _differs(folder / name, files[name])), _downloaded(folder)
    return [name for name in differing if _mark(name, (folder / name).read_bytes()) not in earlier]


def _downloaded(folder: Path) -> set[str]:
    path = folder / DOWNLOADED
    return set(path.read_text(errors="replace").splitlines(keepends=True)) if path.exists() else set()


def _mark(name: str, content: bytes) -> str:
    return hashlib.sha256(name.encode() + b"\0" + content).hexdigest() + "\n"


def _differs(path: Path, content: bytes) -> bool:
    return path.exists() and path.read_bytes() != content


def _safe_name(slug: str) -> str:
    """Make the slug safe as a filename. It comes from the server, and must not be able to name a path."""
    return re.sub(r"[^\w-]", "_", slug)
