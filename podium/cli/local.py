"""A challenge set up to be played on this machine."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from challenges.claims.challenge import CHECKS, ClaimChallenge, Shelf, read_checks
from challenges.claims.values import Claim
from challenges.contract import Challenge, Game
from challenges.driver import Report, evaluate
from challenges.faults import ChallengeError
from challenges.submission import Entry, SubmissionKind
from challenges.tools.challenge import ToolChallenge
from competitions.plugins import CHALLENGES
from podium.cli.options import stop
from sandboxing import backends
from sandboxing.contract import Sandbox


@dataclass(frozen=True)
class Local:
    challenge: Challenge
    kind: SubmissionKind
    sandbox: Sandbox
    replays: Path | None
    briefs: Path | None

    @classmethod
    def of(
        cls, name: str, settings: dict[str, Any], sandbox: str, replays: Path | None, briefs: Path | None
    ) -> Self:
        """A setting may be the challenge's, or that of its submission kind."""
        plugin = CHALLENGES.load(name)
        if issubclass(plugin, ToolChallenge):
            stop(
                f"{name} is played by remote agents. Start `podium serve --demo`, and join a practice round."
            )
        known = [*plugin.setting_fields(), *plugin.entry.setting_fields()]
        if unknown := sorted(settings.keys() - known):
            stop(f"There is no setting {unknown[0]!r}. There is: {', '.join(known)}.")
        for_kind = settings.keys() & plugin.entry.setting_fields().keys() - plugin.setting_fields().keys()
        kind = plugin.entry.configured({key: settings[key] for key in for_kind}, plugin.entry)
        challenge = plugin.configured({key: settings[key] for key in settings.keys() - for_kind})
        return cls(challenge, kind, backends.choose(sandbox), replays, briefs)

    def admit(self, file: Path) -> Entry:
        """The entry, checked and screened as on a server. Raises EntryFault."""
        entry = Entry.read(file)
        self.kind.check(entry)
        self.kind.screen(entry, self.sandbox)
        return entry

    def play(self, entries: Sequence[Entry], seeds: Sequence[str], name: str) -> Report:
        """What the entries print goes to standard error. `name` begins that of the replay's file."""
        self.challenge.warm_up()
        game = Game(tuple(seeds), len(entries))
        if isinstance(self.challenge, ClaimChallenge):
            bundle = self.challenge.examine(entries[0], shelf_of(self.challenge, self.briefs))
            game = replace(game, brief=bundle.brief)
            warn_of(bundle.claim)
        try:
            report = evaluate(self.challenge, game, entries, self.sandbox, self.kind)
        except ChallengeError as error:
            if game.brief:  # the mistake is the brief's, and no traceback would show it
                stop(error)
            raise
        sys.stderr.write("".join(report.logs))
        for artifact in report.artifacts:
            for check in (
                read_checks(artifact.content).values() if game.brief and artifact.name == CHECKS else ()
            ):
                sys.stderr.write(
                    f"Check of {check.criterion}: {'passed' if check.passed else 'FAILED'}\n{check.output}\n"
                )
            if self.replays and artifact.is_replay:
                try:
                    self.replays.mkdir(parents=True, exist_ok=True)
                    (self.replays / f"{name}-{artifact.name}").write_bytes(artifact.content)
                except OSError as error:
                    stop(f"Cannot save a replay in {self.replays}: {error.strerror}.")
        return report


def shelf_of(challenge: ClaimChallenge, source: Path | None) -> Shelf:
    """Raises BriefError."""
    briefs = list(challenge.read_briefs(chosen)) if (chosen := source or challenge.briefs) else []
    return Shelf.of(briefs, "Give your competition's current briefs.zip with --briefs.")


def warn_of(claim: Claim) -> None:
    """Says what an upload would be taken with, but would suffer from."""
    lines = [f"It will be kept, but not ranked. {claim.unranked}"] if claim.unranked else []
    lines += (f"It cannot be verified. {each}" for each in claim.obstacles)
    sys.stderr.writelines(f"{line}\n" for line in (*lines, *claim.remarks))
