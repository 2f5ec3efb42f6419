"""`podium run` and `podium pack` for a challenge that takes claims."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from challenges.contracts.challenge import Challenge, Game
from challenges.contracts.faults import ChallengeError
from challenges.contracts.submission_kind import Entry
from challenges.files.archive import Archive, Bounds
from challenges.runtime.driver import Report
from formats.lab.contracts.challenge import CHECKS, ClaimChallenge, Shelf, read_checks
from formats.lab.contracts.values import BriefError, Claim
from podium.cli.local_runner import LocalRunner
from podium.cli.options import stop
from scoring.ledger import CHECKS_FAILED


class ClaimRunner(LocalRunner):
    challenge: ClaimChallenge
    errors = (BriefError,)
    can_try_alone = False

    def evaluate(self, game: Game, entries: Sequence[Entry]) -> Report:
        bundle = self.challenge.examine(entries[0], shelf_of(self.challenge, self.options.briefs))
        _print_warnings(bundle.claim)
        try:
            report = super().evaluate(replace(game, inputs={"brief": bundle.brief}), entries)
        except ChallengeError as error:
            stop(error)  # the mistake is the brief's, and no traceback would show it
        for artifact in (each for each in report.artifacts if each.name == CHECKS):
            for check in read_checks(artifact.content).values():
                outcome = "passed" if check.passed else "FAILED"
                sys.stderr.write(f"Check of {check.criterion}: {outcome}\n{check.output}\n")
        return report

    def has_passed(self, result: dict[str, Any]) -> bool:
        return super().has_passed(result) and not result["metrics"].get(CHECKS_FAILED)

    @classmethod
    def check_packed(cls, challenge: Challenge, entry: Entry, folder: Path, briefs: Path | None) -> None:
        assert isinstance(challenge, ClaimChallenge)
        _print_warnings(challenge.examine(entry, shelf_of(challenge, briefs)).claim)
        if left_out := _left_out(folder, entry.content):
            sys.stderr.write(f"Not listed, and so left out: {', '.join(left_out)}.\n")


def shelf_of(challenge: ClaimChallenge, source: Path | None) -> Shelf:
    """Return the briefs in `source`, or else the challenge's own. Raises BriefError if one is invalid."""
    briefs = list(challenge.read_briefs(path)) if (path := source or challenge.briefs) else []
    return Shelf.of(briefs, "Give your competition's current briefs.zip with --briefs.")


def _print_warnings(claim: Claim) -> None:
    """Print the problems that would not stop an upload, such as reasons why it cannot be ranked."""
    lines = [f"It will be kept, but not ranked. {claim.unranked}"] if claim.unranked else []
    lines += (f"It cannot be verified. {each}" for each in claim.obstacles)
    sys.stderr.writelines(f"{line}\n" for line in (*lines, *claim.remarks))


def _left_out(folder: Path, packed: bytes) -> list[str]:
    unbounded = Bounds(files=10**6, unpacked_bytes=2**40)
    whole, taken = Archive(Entry.read(folder).content, unbounded), Archive(packed, unbounded)
    return [name for name in whole.names if not taken.find(name)]
