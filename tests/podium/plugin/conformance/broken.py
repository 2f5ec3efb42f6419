"""Plugins that each break one promise. They are in a module so that another process can import them."""

import gzip
import itertools
import json
import random
import time
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from podium_guess import Guess
from podium_prediction.challenge import Prediction
from podium_prediction.kind import PredictionFile
from podium_test_plugin import Auction

from challenges.office.challenge import Inbox
from competitions.schedules.on_submission import OnSubmission
from formats.cases.each_case_schedule import EachCase
from formats.ladder.rounds_schedule import Rounds
from formats.season.windows_schedule import Windows
from podium.plugin import (
    STANDINGS,
    Artifact,
    Ask,
    Audience,
    DataPlayer,
    EntryFault,
    Metric,
    Outcome,
    Purpose,
    Replayed,
    SettingsError,
    Split,
)
from scoring.best_score import BestScore
from scoring.ladder_rating import Ladder

TURNS = itertools.count()


def variant(base, name, **changes):
    """A subclass that this module has under that name."""
    globals()[name] = made = type(name, (base,), {"__module__": __name__, "__doc__": "Broken.", **changes})
    return made


def playing(name, play, base=Guess, **changes):
    return variant(base, name, play=play, **changes)


def after(name, request, **changes):
    """Guess, with one more request at its end."""

    def play(self, game):
        outcome = yield from Guess.play(self, game)
        yield request(game)
        return outcome

    return playing(name, play, **changes)


def scored(name, score):
    def play(self, game):
        return Outcome(**score((yield Ask("guess", None, expect=int))))

    return playing(name, play)


def quoting(self, game):
    if not isinstance(guess := (yield Ask("guess", None)), int):
        raise EntryFault(f"{guess} is not a number.")
    return Outcome(guesses=1)


def trusting(self, game):
    guess = None
    with suppress(EntryFault):
        yield Ask("guess", None, expect=int)
        guess = 1
    return Outcome(guesses=guess + 1)


def insisting(self, game):
    while True:
        with suppress(EntryFault):
            yield Ask("guess", None, expect=int)
            return Outcome(guesses=1)


def telling_labels(self, game):
    yield Ask("predictions", game.case.hidden["labels.csv"])
    return (yield from Prediction.play(self, game))


def brittle_world(self, seed, marks):
    world = Inbox.world(self, seed, marks)
    call = world.call
    world.call = lambda tool: call(tool) if "" not in tool.model_dump(exclude_unset=True).values() else {}[""]
    return world


def recomputing(name, read):
    replay = Artifact("replay.json", b'{"guesses": 1000}')
    return after(name, lambda game: replay, recompute=classmethod(lambda cls, content: read(content)))


class Forgetful(Guess):
    """TOML has no null, so this comes back as 3."""

    lives: int | None = 3


class Careless(Auction):
    """It lets one bot's fault end the match."""

    examples = Auction.house_bots
    is_careless: bool = True


class Stubborn(DataPlayer):
    def stop(self):
        return self._reply


def with_kind(name, **changes):
    kind = variant(PredictionFile, name, **changes)
    return kind, variant(Prediction, f"Taking{name}", entry=kind())()


def counting(name, change, base=BestScore, **changes):
    """The scoring, with each row of the standings changed as it is put."""

    def count(self, board, result, measures):
        before = board.get(STANDINGS, result.seats[0].team)
        base.count(self, board, result, measures)
        if (row := board.get(STANDINGS, result.seats[0].team)) != before:
            board.put(replace(row, **change(row, before)))

    return variant(base, name, count=count, **changes)


def planning(name, change, base=OnSubmission):
    return variant(
        base,
        name,
        plan=lambda self, each: [replace(run, **change(run, each)) for run in base.plan(self, each)],
    )


def drawing(name, change):
    return variant(
        Rounds,
        name,
        draw=lambda self, draw: [each._replace(**change(each)) for each in Rounds.draw(self, draw)],
    )


def refuse(*arguments):
    raise SettingsError("No.")


def crash(*arguments):
    raise KeyError("oops")


# The promise, then each plugin that breaks it, with words of the finding.
BROKEN = {
    "it describes itself": [
        (variant(Guess, "Mute", __doc__=None), "docstring"),
        (variant(BestScore, "Numbered", version=2), "must be text"),
    ],
    "its settings survive being stored": [(Forgetful(lives=None), "lives is None, and comes back as 3")],
    "what it declares is there": [
        (variant(Guess, "Ruleless", rules=Path("/absent/rules.md")), "There is no /absent/rules.md"),
        (variant(Guess, "Backwards", metrics=(Metric("guesses", "less"),)), "must be better"),
        (variant(Guess, "Commaless", metrics=Metric("guesses")), "`metrics` must be a list of Metric"),
        (variant(Guess, "Worded", rules="Guess it."), "`rules` must be a Path"),
        (variant(Guess, "Named", examples=("one.py",)), "`examples` must be a list of Path"),
        (variant(Guess, "Spelled", public_seeds="public"), "must be a list"),
    ],
    "its example gets every declared metric": [
        (scored("Misspelt", lambda guess: {"guess": 1}), "gave None for its metric 'guesses'"),
        (scored("Infinite", lambda guess: {"guesses": float("inf")}), "not a finite number"),
        (variant(Guess, "Unexampled", examples=()), "List an entry"),
        (playing("Hasty", lambda self, game: Outcome(guesses=1)), "must be a generator"),
    ],
    "the same seed gives the same outcome": [
        (scored("Dicey", lambda guess: {"guesses": random.random()}), "Played again"),
        (after("Clocked", lambda game: Ask("guess", str(time.monotonic_ns()))), "Ask('guess'), differs"),
        (scored("Stateful", lambda guess: {"guesses": next(TURNS)}), "Played again"),
        (scored("Hashing", lambda guess: {"guesses": hash("seed")}), "In another process"),
    ],
    "it survives garbage": [
        (scored("Indexing", lambda guess: {"guesses": list(range(100))[guess]}), "IndexError"),
        (
            scored("Dividing", lambda guess: {"guesses": 1 / guess}),
            "replies '0' to guess(): The challenge raised ZeroDivision",
        ),
        (playing("Quoting", quoting), "the verdict quotes it"),
        (variant(Inbox, "Brittle", world=brittle_world), "KeyError"),
    ],
    "it survives silence": [
        (playing("Trusting", trusting), "is silent from the start: The challenge raised TypeError"),
        (playing("Insisting", insisting), "does not come to an end"),
        (Careless, "no outcome for the others"),
    ],
    "it keeps its secrets": [
        (after("Telling", lambda game: Ask("guess", {"seed": game.seeds[0]})), "The seed reaches the entry"),
        (after("Counting", lambda game: Ask("guess", int(game.seeds[0], 16))), "The seed reaches the entry"),
        (
            after(
                "Posting",
                lambda game: Artifact("replay.gz", gzip.compress(game.seeds[0].encode()), Audience.PUBLIC),
            ),
            "reaches teams, in the artifact replay.gz",
        ),
        (playing("Labelling", telling_labels, Prediction), "hidden/labels.csv reaches the entry"),
    ],
    "its replays give its outcomes": [
        (
            recomputing("Misreading", lambda content: Replayed(*[Outcome(**json.loads(content))] * 2)),
            "and the game gave",
        ),
    ],
    "it takes and plays an example": [
        (with_kind("Nameless", label=lambda self, entry: None), "label() must give text")
    ],
    "a bad file is refused or fails": [
        (
            with_kind("Decoding", check=lambda self, entry: entry.content.decode() and None),
            "raises UnicodeDecodeError",
        ),
    ],
    "its player can always be stopped": [
        (with_kind("Unstoppable", player=lambda *_: Stubborn(str)), "AttributeError")
    ],
    "it accepts a challenge or says why not": [
        (variant(BestScore, "Refusing", tables=refuse), "refuses every challenge"),
        (variant(BestScore, "Crashing", tables=crash), "Refuse with SettingsError"),
        (variant(BestScore, "Tableless", tables=lambda *_: []), "no table with the key STANDINGS"),
        (variant(OnSubmission, "Declining", check=refuse), "refuses every challenge"),
        (variant(OnSubmission, "Stumbling", check=crash), "Refuse with SettingsError"),
    ],
    "its rows fill its tables": [
        (counting("Blank", lambda row, before: {"cells": {}}), "has no cell ['score']"),
        (counting("Mistaken", lambda row, before: {"submission": 10**6}), "not its team's"),
        (variant(BestScore, "Idle", count=lambda *_: None), "no row gets into"),
    ],
    "the same ledger gives the same board": [
        (
            counting("Numbering", lambda row, before: {"memory": {"turn": next(TURNS)}}),
            "counting the ledger again changes",
        )
    ],
    "a stored board goes on like one in memory": [
        (
            counting(
                "Keyed", lambda row, before: {"memory": {7: 1 + (before.memory.get(7, 0) if before else 0)}}
            ),
            "storing the board",
        ),
        (counting("Collecting", lambda row, before: {"memory": {"seen": {1}}}), "must be plain data"),
    ],
    "a late result commutes if it says so": [
        (variant(Ladder, "Optimist", commutes=lambda *_: True), "counting a result late")
    ],
    "better results never rank lower": [
        (counting("Upward", lambda row, before: {"order": (-row.cells["score"],)}), "worst in every result")
    ],
    "it survives extreme scores": [
        (
            counting("Inverting", lambda row, before: {"memory": {"odds": 1 / row.cells["score"]}}),
            "ZeroDivisionError",
        )
    ],
    "every submission comes to a verdict": [
        (
            planning("Endless", lambda run, each: {"key": f"{run.key}/{len(each.candidates[0].runs)}"}),
            "still planning",
        ),
        (variant(OnSubmission, "Lazy", plan=lambda *_: ()), "never plans a run with the purpose SCORE"),
    ],
    "its runs can be played": [
        (planning("Samey", lambda run, each: {"key": run.purpose}), "has the key of another"),
        (planning("Lonely", lambda run, each: {"seats": run.seats[:1]}), "It needs 5"),
        (planning("Seedless", lambda run, each: {"seeds": ()}), "has no seed"),
    ],
    "the same situation gives the same plan": [
        (planning("Whimsical", lambda run, each: {"seeds": (str(next(TURNS)),)}), "other runs")
    ],
    "what is hidden is played only unseen": [
        (planning("Open", lambda run, each: {"seeds": each.hidden_seeds}), "shows a hidden seed"),
        (
            planning(
                "Early",
                lambda run, each: {"case": each.cases[Split.TEST][0]} if run.purpose is Purpose.SCORE else {},
                EachCase,
            ),
            "another split",
        ),
    ],
    "its rounds are whole and repeatable": [
        (drawing("Short", lambda lobby: {"seats": lobby.seats[1:]}), "cannot be played"),
        (drawing("Stale", lambda lobby: {"seed": "same"}), "needs a fresh one"),
        (drawing("Lucky", lambda lobby: {"seed": str(next(TURNS))}), "other lobbies"),
        (variant(Rounds, "Restless", next_round_at=lambda self, opening, last: opening), "no later than"),
    ],
    "its calendar is in order": [
        (
            variant(
                Windows,
                "Cramped",
                windows=lambda *given: [
                    replace(each, closes_at=each.opens_at + timedelta(minutes=1))
                    for each in Windows.windows(*given)
                ],
            ),
            "out of order",
        ),
    ],
}
Declared = after("Declared", lambda game: Ask("guess", game.seeds[0]), reveals_seed=True)
