"""What `podium submit` tries on this machine first, so that a slip costs the team nothing."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from challenges.cases.case import CaseError, read_cases
from challenges.contract import Game
from challenges.driver import evaluate
from challenges.faults import ChallengeError, ServiceFailure
from challenges.kit import CASES
from challenges.submission import Entry
from competitions.format import Choice, Format
from podium.cli.team.login import kit_around
from podium.cli.team.output import note
from sandboxing import backends
from sandboxing.contract import Process, Program, Sandbox, SandboxFailure
from sandboxing.plain import Plain
from scoring.plugin import SettingsError

LONGEST_LOG = 4000


def prepared(file: Path, competition: dict[str, Any], sandbox: str | None) -> Entry:
    """The entry, checked under the competition's settings unless `sandbox` is None. Raises EntryFault."""
    try:
        chosen = _format(competition)
    except SettingsError as error:
        if sandbox:
            note(f"It cannot be checked here. {error}")
        return Entry.read(file)
    entry = chosen.kind.pack(file) if file.is_dir() else Entry.read(file)
    if sandbox is None:
        return entry
    for kind in chosen.kinds.values():
        kind.check(entry)
    if (played := chosen.case_challenge) and not chosen.agent_challenge and (kit := kit_around(file)):
        with suppress(CaseError, ChallengeError, SandboxFailure):
            case = next(read_cases(kit / CASES))
            game = Game((case.id,), trial=True, case=case)
            if fault := evaluate(played, game, [entry], _Later(sandbox), chosen.kind).fault:
                raise fault
    if chosen.case_challenge or chosen.claim_challenge:  # playing those takes the kit, and `podium run`
        note("Checked here: it has the right form.")
        return entry
    try:
        _try_out(chosen, entry, sandbox)
    except (ChallengeError, SandboxFailure, ServiceFailure) as failure:
        note(f"It cannot be played here. {str(failure).splitlines()[0]}")
    return entry


class _Later(Sandbox):
    """Chosen only if something is to run in it, since an entry that is data needs none."""

    def __init__(self, name: str) -> None:
        self._name = name

    def start(self, program: Program) -> Process:
        return self._chosen.start(program)

    @cached_property
    def _chosen(self) -> Sandbox:
        return backends.choose(self._name)


def _format(competition: dict[str, Any]) -> Format:
    problems = {
        each["slug"]: Choice(plugin=each["challenge"], settings=each["settings"])
        for each in competition["problems"]
    }
    others = {
        name: Choice(plugin=competition[name], settings=competition[f"{name}_settings"])
        for name in ("kind", "scoring", "schedule")
    }
    return Format.assemble(problems=problems, **others)


def _try_out(chosen: Format, entry: Entry, sandbox_name: str) -> None:
    """The screen and the trial, as a worker does them."""
    for kind in chosen.kinds.values():
        kind.screen(entry, Plain())  # which reads the entry, and runs nothing of it
    sandbox = backends.choose(sandbox_name)
    for problem, challenge in chosen.challenges.items():
        entries = challenge.seated(entry)
        challenge.warm_up()
        game = Game((challenge.public_seeds[0],), len(entries), trial=True)
        report = evaluate(challenge, game, entries, sandbox, chosen.kinds[problem])
        if log := next(iter(report.logs), "").rstrip():  # also of an error that the game only takes as a pass
            note(f"In its trial it printed:\n{log[-LONGEST_LOG:]}")
        if report.fault:
            raise report.fault
    note("Checked here: it passes the screen and its trial.")
