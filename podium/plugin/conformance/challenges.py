"""The conformance checks of a challenge."""

import base64
import itertools
import reprlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from challenges.contracts.faults import EntryFault, EntryLost, EntryTimedOut, ReplayError
from challenges.contracts.requests import Artifact, Ask, Assign, Audience, Judgement, Turn
from challenges.runtime.replies import parse_reply
from podium.plugin.conformance.check import Breach, require
from podium.plugin.conformance.example_game import ExampleGame
from podium.plugin.conformance.garbage import MARKER, corrupted_bytes, corrupted_replies, sampled, unpacked
from podium.plugin.conformance.recording import (
    Failure,
    Script,
    ScriptedPlayer,
    fingerprint,
    rerun,
    rerun_elsewhere,
)

MAX_GARBAGE = 200  # games
MIN_SECRET_LENGTH = 8  # bytes; a shorter secret could match by chance


def its_example_gets_every_declared_metric(example: ExampleGame) -> None:
    assert example.played.report.outcome  # the driver has checked them


def the_same_seed_gives_the_same_outcome(example: ExampleGame) -> None:
    played = example.played
    first = [*itertools.starmap(fingerprint, played.handler.requests), repr(played.report.outcome)]
    places = (
        (
            rerun,
            "Played again",
            "Does it keep state, read a clock, or use randomness other than game.random?",
        ),
        (rerun_elsewhere, "In another process", "Does it use hash(), or the order of a set?"),
    )
    for repeat, place, hint in places:
        again = repeat(example.plugin, example.game(example.entry), played.handler.replies)
        for number, (one, other) in enumerate(zip(first, again, strict=False), 1):
            what = f"its request {number}, {one.rpartition(' ')[0]}, differs"
            what = what if number < len(first) else f"it ends with {other}, not {one}"
            require(one == other, f"{place}, with the same seed and replies, {what}. {hint}")


def it_survives_garbage(example: ExampleGame) -> None:
    own, *others = example.played.scripts
    for when, impostor in sampled([*_with_bad_replies(own), *_with_bad_outputs(own)], MAX_GARBAGE):
        report = example.survives([impostor, *map(ScriptedPlayer, others)], when)
        if report.fault and MARKER in report.fault.verdict:
            raise Breach(f"When {when}, the verdict quotes it, which could leak hidden data. Use `detail`.")


def it_survives_silence(example: ExampleGame) -> None:
    own, *others = example.played.scripts
    silence, error = EntryTimedOut("It used up its time."), EntryFault("It raised an exception.")
    middle = len(own.replies) // 2
    failures = {
        "is silent from the start": Failure(0, silence, is_lasting=True),
        "raises at every question": Failure(0, error, is_lasting=True),
        "raises once, halfway": Failure(middle, error),
        "crashes halfway": Failure(middle, EntryLost("Its process ended."), is_lasting=True),
    }
    for what, failure in failures.items():
        example.survives([ScriptedPlayer(own, failure), *map(ScriptedPlayer, others)], f"the entry {what}")
    if others:
        players = [ScriptedPlayer(each, Failure(0, silence, is_lasting=True)) for each in (own, *others)]
        example.survives(players, "every entry is silent")


def it_keeps_its_secrets(example: ExampleGame) -> None:
    """Look for seeds and hidden files, in common encodings. A number derived from a seed is not found."""
    game = example.game(example.entry)
    advice = "Do not send it, or declare `reveals_seed = True`."
    encodings = () if example.plugin.reveals_seed else itertools.chain(*map(_encodings, game.seeds))
    seeds = dict.fromkeys(encodings, ("The seed", advice))
    public = b"".join(game.case.public.values()) if "case" in game.inputs else b""
    files = {
        content: (f"The case's hidden/{name}", "Send the entry only `case.public`.")
        for name, content in (game.case.hidden if "case" in game.inputs else {}).items()
        if len(content) >= MIN_SECRET_LENGTH and content not in public
    }
    for request, data in example.played.handler.requests:
        if isinstance(request, Ask | Turn | Assign):
            place, secrets = f"the entry, in {fingerprint(request, ()).rpartition(' ')[0]}", seeds | files
        elif isinstance(request, Artifact) and request.audience in (Audience.OWNER, Audience.PUBLIC):
            place, secrets = f"teams, in the artifact {request.name}, though game.secret is set", seeds
        elif isinstance(request, Judgement):
            place, secrets = "teams, in a judgement", seeds
        else:
            continue
        text = b"\0".join(each for piece in set(data) for each in unpacked(piece)) if secrets else b""
        for secret, (what, fix) in secrets.items():
            require(secret not in text, f"{what} reaches {place}. {fix}")


def its_replays_give_its_outcomes(example: ExampleGame) -> None:
    """Check the replays, if the challenge has `recompute`."""
    report = example.played.report
    assert report.outcome
    for replay in (artifact for artifact in report.artifacts if artifact.is_replay):
        if (replayed := example.plugin.recompute(replay.content)) is None:
            continue
        for outcome in (replayed.recorded, replayed.recomputed):
            if outcome != report.outcome:
                raise Breach(f"{replay.name} gives {outcome}, and the game gave {report.outcome}.")
        for content in itertools.islice(corrupted_bytes(replay.content), 4):
            try:
                with suppress(ReplayError):
                    example.plugin.recompute(content)
            except Exception as error:
                raise Breach(f"For a damaged file, recompute() raises {error!r}, not ReplayError.") from error


def _with_bad_replies(script: Script) -> Iterator[tuple[str, ScriptedPlayer]]:
    """Corrupt the first reply of each shape, in every way that the request's `expect` accepts."""
    shapes: set[tuple[str, int]] = set()
    for at, (ask, raw) in enumerate(script.replies):
        shape = ask.function, raw.count('":') if isinstance(raw, str) else 0
        is_first = not any(function == ask.function for function, _ in shapes)
        if shape in shapes:
            continue
        shapes.add(shape)
        accepted = [each for each in dict.fromkeys(corrupted_replies(raw)) if _is_accepted(each, ask)]
        for garbage in (*accepted, *[MARKER] * is_first):
            when = f"the entry replies {reprlib.repr(garbage)} to {ask.function}()"
            yield when, ScriptedPlayer(script, Failure(at, garbage, is_lasting=is_first))


def _with_bad_outputs(script: Script) -> Iterator[tuple[str, ScriptedPlayer]]:
    for name, content in script.outputs.items():
        others = {key: each for key, each in script.outputs.items() if key != name}
        yield f"the entry leaves no {name}", ScriptedPlayer(replace(script, outputs=others))
        for garbage in corrupted_bytes(content):
            when = f"the entry leaves {reprlib.repr(garbage)} as {name}"
            yield when, ScriptedPlayer(replace(script, outputs=others | {name: garbage}))


def _is_accepted(raw: bytes | str, ask: Ask) -> bool:
    try:
        parse_reply(raw, ask)
    except EntryFault:
        return False
    return len(raw) <= ask.max_bytes


def _encodings(seed: str) -> Iterator[bytes]:
    start, number = seed[:12], int(seed, 16)
    yield from (text.encode() for text in (start, start.upper(), str(number)))
    yield from (bytes.fromhex(seed), base64.b64encode(start.encode()))


CHECKS = (
    its_example_gets_every_declared_metric,
    the_same_seed_gives_the_same_outcome,
    it_survives_garbage,
    it_survives_silence,
    it_keeps_its_secrets,
    its_replays_give_its_outcomes,
)
