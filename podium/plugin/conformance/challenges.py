"""What a challenge promises."""

import base64
import itertools
import reprlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from challenges.contracts.faults import EntryFault, EntryLost, EntryTimedOut, ReplayError
from challenges.contracts.requests import Artifact, Ask, Assign, Audience, Judgement, Turn
from challenges.runtime.replies import parsed
from podium.plugin.conformance.check import Breach, require
from podium.plugin.conformance.example_game import ExampleGame
from podium.plugin.conformance.garbage import MARKER, sampled, spoiled_bytes, spoiled_replies, unpacked
from podium.plugin.conformance.other_process import repeated_elsewhere
from podium.plugin.conformance.recording import Impostor, Lapse, Script, fingerprint, repeated

MAX_GARBAGE = 200  # games
MIN_SECRET_LENGTH = 8  # bytes, so that none is found by chance


def its_example_gets_every_declared_metric(specimen: ExampleGame) -> None:
    assert specimen.played.report.outcome  # the driver has checked them


def the_same_seed_gives_the_same_outcome(specimen: ExampleGame) -> None:
    played = specimen.played
    first = [*itertools.starmap(fingerprint, played.table.requests), repr(played.report.outcome)]
    places = (
        (repeated, "Played again", "Does it keep state, read a clock, or use dice other than game.random?"),
        (repeated_elsewhere, "In another process", "Does it use hash(), or the order of a set?"),
    )
    for repeat, place, hint in places:
        again = repeat(specimen.plugin, specimen.game(specimen.entry), played.table.replies)
        for number, (one, other) in enumerate(zip(first, again, strict=False), 1):
            what = f"its request {number}, {one.rpartition(' ')[0]}, differs"
            what = what if number < len(first) else f"it ends with {other}, not {one}"
            require(one == other, f"{place}, with the same seed and replies, {what}. {hint}")


def it_survives_garbage(specimen: ExampleGame) -> None:
    own, *others = specimen.played.scripts
    for when, impostor in sampled([*_with_bad_replies(own), *_with_bad_outputs(own)], MAX_GARBAGE):
        report = specimen.survives([impostor, *map(Impostor, others)], when)
        require(
            not (report.fault and MARKER in report.fault.verdict),
            f"When {when}, the verdict quotes it, which could carry hidden data out. Put that into `detail`.",
        )


def it_survives_silence(specimen: ExampleGame) -> None:
    own, *others = specimen.played.scripts
    silence, error = EntryTimedOut("It used up its time."), EntryFault("It raised an exception.")
    middle = len(own.replies) // 2
    lapses = {
        "is silent from the start": Lapse(0, silence, is_lasting=True),
        "raises at every question": Lapse(0, error, is_lasting=True),
        "raises once, halfway": Lapse(middle, error),
        "crashes halfway": Lapse(middle, EntryLost("Its process ended."), is_lasting=True),
    }
    for what, lapse in lapses.items():
        specimen.survives([Impostor(own, lapse), *map(Impostor, others)], f"the entry {what}")
    if others:
        players = [Impostor(each, Lapse(0, silence, is_lasting=True)) for each in (own, *others)]
        specimen.survives(players, "every entry is silent")


def it_keeps_its_secrets(specimen: ExampleGame) -> None:
    """It finds a seed as it is, in the usual encodings. It cannot find a number that was derived from one."""
    game = specimen.game(specimen.entry)
    advice = "Keep it back, or declare `reveals_seed = True`."
    forms = () if specimen.plugin.reveals_seed else itertools.chain(*map(_forms, game.seeds))
    seeds = dict.fromkeys(forms, ("The seed", advice))
    public = b"".join(game.case.public.values()) if "case" in game.inputs else b""
    files = {
        content: (f"The case's hidden/{name}", "Send the entry only `case.public`.")
        for name, content in (game.case.hidden if "case" in game.inputs else {}).items()
        if len(content) >= MIN_SECRET_LENGTH and content not in public
    }
    for request, data in specimen.played.table.requests:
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


def its_replays_give_its_outcomes(specimen: ExampleGame) -> None:
    """For a challenge that has `recompute`."""
    report = specimen.played.report
    assert report.outcome
    for replay in (artifact for artifact in report.artifacts if artifact.is_replay):
        if (replayed := specimen.plugin.recompute(replay.content)) is None:
            continue
        for outcome in (replayed.recorded, replayed.recomputed):
            require(
                outcome == report.outcome,
                f"{replay.name} gives {outcome}, and the game gave {report.outcome}.",
            )
        for content in itertools.islice(spoiled_bytes(replay.content), 4):
            try:
                with suppress(ReplayError):
                    specimen.plugin.recompute(content)
            except Exception as error:
                raise Breach(f"For a damaged file, recompute() raises {error!r}, not ReplayError.") from error


def _with_bad_replies(script: Script) -> Iterator[tuple[str, Impostor]]:
    """Of each sort of reply the first is spoiled, in every way that its `expect` lets through."""
    sorts: set[tuple[str, int]] = set()
    for at, (ask, raw) in enumerate(script.replies):
        sort = ask.function, raw.count('":') if isinstance(raw, str) else 0
        is_first = not any(function == ask.function for function, _ in sorts)
        if sort in sorts:
            continue
        sorts.add(sort)
        admitted = [each for each in dict.fromkeys(spoiled_replies(raw)) if _is_admitted(each, ask)]
        for garbage in (*admitted, *[MARKER] * is_first):
            when = f"the entry replies {reprlib.repr(garbage)} to {ask.function}()"
            yield when, Impostor(script, Lapse(at, garbage, is_lasting=is_first))


def _with_bad_outputs(script: Script) -> Iterator[tuple[str, Impostor]]:
    for name, content in script.outputs.items():
        others = {key: each for key, each in script.outputs.items() if key != name}
        yield f"the entry leaves no {name}", Impostor(replace(script, outputs=others))
        for garbage in spoiled_bytes(content):
            when = f"the entry leaves {reprlib.repr(garbage)} as {name}"
            yield when, Impostor(replace(script, outputs=others | {name: garbage}))


def _is_admitted(raw: bytes | str, ask: Ask) -> bool:
    try:
        parsed(raw, ask)
    except EntryFault:
        return False
    return len(raw) <= ask.max_bytes


def _forms(seed: str) -> Iterator[bytes]:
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
