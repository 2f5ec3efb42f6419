"""What a submission kind promises."""

import reprlib
from dataclasses import replace
from functools import cached_property

from challenges.contracts.faults import EntryFault
from challenges.contracts.submission_kind import Aftermath, SubmissionKind
from challenges.runtime.driver import players_of
from podium.plugin.conformance.check import Breach, Subject, require
from podium.plugin.conformance.example_game import ExampleGame
from podium.plugin.conformance.garbage import sampled, spoiled_bytes

MAX_FILES = 40


class KindExample(Subject[SubmissionKind]):
    @cached_property
    def taken(self) -> ExampleGame:
        """A game of a challenge that takes it."""
        taking = [each for each in self.partners.values() if type(each.entry) is type(self.plugin)]
        require(taking, "No installed challenge takes it, so there is no entry to check it with.")
        quickest = min(taking, key=lambda each: (not each.examples, each.seats))
        return ExampleGame(quickest, None, self.sandbox_name)


def it_takes_and_plays_an_example(subject: KindExample) -> None:
    specimen, kind = subject.taken, subject.taken.plugin.entry
    assert specimen.played
    require(isinstance(kind.label(specimen.entry), str), "Its label() must give text.")
    require(isinstance(kind.text(specimen.entry), str | None), "Its text() must give text, or None.")


def a_bad_file_is_refused_or_fails(subject: KindExample) -> None:
    specimen, challenge = subject.taken, subject.taken.plugin
    for content in sampled(list(spoiled_bytes(specimen.entry.content)), MAX_FILES):
        entry, when = replace(specimen.entry, content=content), f"the file is {reprlib.repr(content)}"
        try:
            challenge.entry.check(entry)
            challenge.entry.label(entry)
            challenge.entry.text(entry)
            challenge.entry.screen(entry, specimen.sandbox)
            specimen.survives(players_of(challenge, challenge.seated(entry), specimen.sandbox), when, entry)
        except EntryFault:
            continue
        except Breach:
            raise
        except Exception as error:
            raise Breach(f"When {when}, it raises {error!r}, not EntryRejected.") from error


def its_player_can_always_be_stopped(subject: KindExample) -> None:
    """Before it has begun, and twice: the driver stops every seat, however a run went."""
    specimen = subject.taken
    [player] = players_of(specimen.plugin, [specimen.entry], specimen.sandbox)
    left = [player.stop()]
    player.prepare()
    left += player.stop(), player.stop()
    require(all(isinstance(each, Aftermath) for each in left), "Its player's stop() must give an Aftermath.")


CHECKS = (it_takes_and_plays_an_example, a_bad_file_is_refused_or_fails, its_player_can_always_be_stopped)
