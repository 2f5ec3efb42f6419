"""A real game of a challenge with its example entry. The challenge's checks start from this game."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from challenges.contracts.challenge import Challenge, Game
from challenges.contracts.faults import ChallengeError, EntryFault
from challenges.contracts.requests import Grade
from challenges.contracts.submission_kind import Entry, Player
from challenges.resources.provision import Dataset, Resources
from challenges.runtime.driver import Report, admitted, create_players, drive
from challenges.runtime.request_handler import RequestHandler
from challenges.runtime.watchdog import PlayTimedOut
from formats.cases.contracts.case import Case, Split, read_cases
from formats.cases.contracts.challenge import CaseChallenge
from formats.lab.contracts.challenge import ClaimChallenge, Shelf
from formats.season.contracts.challenge import ToolChallenge
from formats.season.contracts.transcript import Ending, transcript
from podium.plugin.conformance.check import Breach, Subject, require
from podium.plugin.conformance.recording import Recorder, RecordingHandler, Script

SEEDS = tuple(hashlib.sha256(b"conformance %d" % number).hexdigest()[:32] for number in range(1000))
MAX_CALLS = 5000
SPARE_SECONDS = 20  # a game may take this long, plus ten times the example game's time


@dataclass(frozen=True)
class Played:
    report: Report
    handler: RecordingHandler
    scripts: Sequence[Script]


class ExampleGame(Subject[Challenge]):
    @cached_property
    def entry(self) -> Entry:
        """Return the challenge's first example, or a transcript of its solver's calls."""
        if isinstance(challenge := self.plugin, ToolChallenge):
            require(not (flaw := challenge.flaw(SEEDS[0], MAX_CALLS)), flaw)
            (session := challenge.session(*SEEDS[:2])).host(challenge.solver(), MAX_CALLS)
            return Entry("", transcript((call for call, _ in session.steps), Ending(ending="submitted")))
        require(challenge.examples, "List an entry that succeeds in its `examples`, to check it with.")
        entry = Entry.read(challenge.examples[0])
        challenge.entry.check(entry)
        return admitted(entry, challenge.entry, self.sandbox)

    @property
    def resources(self) -> Resources:
        return Resources(
            datasets={name: Dataset(each) for name, each in self.plugin.example_datasets.items()}
        )

    def game(self, entry: Entry) -> Game:
        """Return a game on hidden seeds. Raises EntryRejected."""
        challenge = self.plugin
        seeds = SEEDS[: 2 if isinstance(challenge, ToolChallenge) else len(challenge.public_seeds)]
        game = Game(seeds, challenge.seats, secret=True)
        if challenge.example_datasets:
            game = replace(game, inputs={"datasets": dict(challenge.example_datasets)})
        if isinstance(challenge, ClaimChallenge):
            return replace(game, inputs={"brief": challenge.examine(entry, self._shelf).brief})
        return replace(game, inputs={"case": self._case}) if isinstance(challenge, CaseChallenge) else game

    @cached_property
    def _shelf(self) -> Shelf:
        challenge = self.plugin
        assert isinstance(challenge, ClaimChallenge)
        require(challenge.briefs, "Give it `briefs`, to check it with.")
        return Shelf.of(list(challenge.read_briefs(challenge.briefs or b"")))

    @cached_property
    def played(self) -> Played:
        challenge = self.plugin
        challenge.warm_up()
        try:
            entries, game = challenge.seated(self.entry), self.game(self.entry)
            if len(entries) != game.seats:
                raise Breach(f"It has {game.seats} seats, and no `house_bots` to fill them.")
            players = [Recorder(each) for each in create_players(challenge, entries, self.sandbox)]
            report = drive(
                game, handler := RecordingHandler(challenge, players, self.sandbox, self.resources)
            )
        except EntryFault as fault:
            raise Breach(f"Its example is refused. {fault}") from None
        except ChallengeError as error:
            raise Breach(str(error)) from error
        require(not report.fault, f"Its example fails. {report.fault}")
        if report.judgement and report.judgement.grade == Grade.AGENT_ERROR:
            raise Breach(f"Its example fails. {report.judgement.verdict} {report.judgement.detail}")
        for seat, each in enumerate(report.seat_reports):
            require(not (each.out or each.faulty), f"The bot in seat {seat} fails. {each.fault}")
        return Played(report, handler, [player.script for player in players])

    def survives(self, players: Sequence[Player], when: str, entry: Entry | None = None) -> Report:
        """Play a game with these players. Raises Breach if the challenge itself fails or hangs."""
        game = self.game(entry or self.entry)
        handler = RequestHandler(self.plugin, players, self.sandbox, resources=self.resources)
        handler.max_play_seconds = SPARE_SECONDS + 10 * self.played.report.seconds
        try:
            report = drive(game, handler)
        except PlayTimedOut:
            raise Breach(f"When {when}, it does not come to an end.") from None
        except ChallengeError as error:
            raise Breach(f"When {when}: {error}") from error
        require(report.outcome or game.seats == 1, f"When {when}, the match has no outcome for the others.")
        return report

    @cached_property
    def _case(self) -> Case:
        challenge = self.plugin
        assert isinstance(challenge, CaseChallenge)
        cases = challenge.checked(read_cases(challenge.cases)) if challenge.cases else ()
        usable = [case for case in cases if not challenge.missing_tools(case)]
        require(usable, "Give it `cases` that this machine can run, to check it with.")
        return next((case for case in usable if case.split is Split.VALIDATION), usable[0])
