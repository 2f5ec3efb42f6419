"""`podium verify`: checking a competition's public archive."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from podium.cli.options import SandboxName, stop_on_errors, stop_on_os_error

if TYPE_CHECKING:
    from leaderboards.archive.checking import Checker

MAX_SHOWN = 50


def verify(
    archive: Annotated[Path, typer.Argument(help="The zip, or the folder that it unpacks to.")],
    boards_only: Annotated[bool, typer.Option("--boards-only", help="Do not play entries again.")] = False,
    sandbox: SandboxName = "auto",
) -> None:
    """Recompute an archive's boards, and play its public entries again. Exits with 1 if anything differs."""
    from challenges.files.archive import ArchiveError, pack_folder
    from leaderboards.archive.checking import BOUNDS, Checker
    from sandboxing import backends

    with stop_on_errors(ArchiveError):
        with stop_on_os_error(f"read {archive}"):
            limit = BOUNDS.unpacked_bytes
            content = pack_folder(archive, limit) if archive.is_dir() else archive.read_bytes()
        checker = Checker(content)
        typer.echo(f"{checker.definition.title!r}")
        if not archive.is_dir():
            digest = hashlib.sha256(content).hexdigest()
            typer.echo(f"SHA-256 {digest}. Compare it with the competition's own page.")
        for line in _changed_rules(checker):
            typer.echo(line)
        is_intact = _report("Ledger items", len(checker.digests.records), checker.check_ledger())
        is_sound = _report("Boards recomputed", len(checker.definition.phases), checker.check_boards())
        if is_intact and not is_sound and checker.has_other_scoring:
            typer.echo(
                "The ledger is intact, so the other version of the scoring may explain these rows. To tell "
                f"that from an edit of the boards, verify with version {checker.event.scoring_version} of it."
            )
        public = checker.playable() if is_intact and not boards_only else []
        if playable := list(filter(checker.is_installed, public)):
            backend = backends.choose(sandbox)
            findings = (finding for item in playable for finding in checker.check_by_playing(item, backend))
            is_sound &= _report("Results played again", len(playable), findings)
        elif is_intact and not (boards_only or public):
            typer.echo("No entry's source is public, so none was played again.")
        if left := len(public) - len(playable):
            typer.echo(f"Not played again, because their version of the challenge is not installed: {left}.")
    raise typer.Exit(0 if is_intact and is_sound else 1)


def _changed_rules(checker: "Checker") -> Iterator[str]:
    if checker.version == 1:
        yield (
            "It was made by Podium 0.1.0, which ranked house bots and counted cancelled entries and the "
            "copies of void ones. Its boards are checked on those terms."
        )
    if checker.event.scoring_version != checker.plugins.scoring.version:
        scoring, old = checker.plugins.scoring, checker.event.scoring_version
        yield f"It was made with version {old} of the scoring, and is checked with version {scoring.version}."
        yield from (f"  Changed since: {change}" for change in scoring.changes_since(old))


def _report(what: str, count: int, findings: Iterable[str]) -> bool:
    found = 0
    for found, finding in enumerate(findings, 1):
        if found <= MAX_SHOWN:
            typer.echo(f"FAILED {finding}")
    typer.echo(f"{what}: {count:,}. {f'Findings: {found:,}.' if found else 'All agree.'}")
    return not found
