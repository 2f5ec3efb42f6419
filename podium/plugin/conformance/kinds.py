"""The conformance checks of a submission kind."""

import reprlib
from dataclasses import replace
from functools import cached_property

from challenges.contracts.faults import EntryFault
from challenges.contracts.submission_kind import Aftermath, SubmissionKind
from challenges.runtime.driver import create_players
from podium.plugin.conformance.check import Breach, Subject, require
from podium.plugin.conformance.example_game import ExampleGame
from podium.plugin.conformance.garbage import corrupted_bytes, sampled

MAX_FILES = 40


class KindSubject(Subject[SubmissionKind]):
    @cached_property
    def example(self) -> ExampleGame:
        """Return the example game of a challenge that uses this submission kind."""
        challenges = [each for each in self.partners.values() if type(each.entry) is type(self.plugin)]
        require(challenges, "No installed challenge takes it, so there is no entry to check it with.")
        quickest = min(challenges, key=lambda each: (not each.examples, each.seats))
        return ExampleGame(quickest, None, self.sandbox_name)


def it_takes_and_plays_an_example(subject: KindSubject) -> None:
    example, kind = subject.example, subject.example.plugin.entry
    assert example.played
    require(isinstance(kind.label(example.entry), str), "Its label() must give text.")
    require(isinstance(kind.text(example.entry), str | None), "Its text() must give text, or None.")


def a_bad_file_is_refused_or_fails(subject: KindSubject) -> None:
    example, challenge = subject.example, subject.example.plugin
    for content in sampled(list(corrupted_bytes(example.entry.content)), MAX_FILES):
        entry, when = replace(example.entry, content=content), f"the file is {reprlib.repr(content)}"
        try:
            challenge.entry.check(entry)
            challenge.entry.label(entry)
            challenge.entry.text(entry)
            challenge.entry.screen(entry, example.sandbox)
            example.survives(create_players(challenge, challenge.seated(entry), example.sandbox), when, entry)
        except EntryFault:
            continue
        except Breach:
            raise
        except Exception as error:
            raise Breach(f"When {when}, it raises {error!r}, not EntryRejected.") from error


def its_player_can_always_be_stopped(subject: KindSubject) -> None:
    """Stop a player before it starts, and twice after. The driver stops every seat however a run ends."""
    example = subject.example
    [player] = create_players(example.plugin, [example.entry], example.sandbox)
    aftermaths = [player.stop()]
    player.prepare()
    aftermaths += player.stop(), player.stop()
    for aftermath in aftermaths:
        require(isinstance(aftermath, Aftermath), "Its player's stop() must give an Aftermath.")


CHECKS = (it_takes_and_plays_an_example, a_bad_file_is_refused_or_fails, its_player_can_always_be_stopped)
