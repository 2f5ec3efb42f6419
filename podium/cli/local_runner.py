"""Playing a challenge on this machine, without a server."""

import pkgutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self, cast

import typer

from challenges.contracts.arena import Arena
from challenges.contracts.challenge import Challenge, Game
from challenges.contracts.faults import EntryFault
from challenges.contracts.submission_kind import Entry, SubmissionKind
from challenges.files.kit import Kit
from challenges.resources.provision import NO_RESOURCES, Resources
from challenges.runtime.driver import Report, admitted, evaluate
from competitions.plugins.plugin_set import PluginSet
from competitions.plugins.registry import CHALLENGES
from podium.cli.options import stop, stop_on_os_error
from sandboxing import backends
from sandboxing.contract import Sandbox


@dataclass(frozen=True)
class Options:
    """The options of `podium run` that a runner may use."""

    replays: Path | None = None
    cases: Path | None = None
    kit_cases: bytes | None = None
    split: str = ""
    briefs: Path | None = None
    as_json: bool = False
    kind: SubmissionKind | None = None  # in place of the challenge's own
    package: Path | None = None  # the folder of a package that was named in place of a challenge
    resources: Resources = NO_RESOURCES


@dataclass(frozen=True)
class LocalRunner:
    """Plays entries for `podium run`. A challenge names a subclass in its `local_runner`."""

    errors: ClassVar[tuple[type[Exception], ...]] = ()  # shown to the user without a traceback
    can_try_alone: ClassVar[bool] = True  # whether `podium submit` can play a trial without the kit

    challenge: Challenge
    kind: SubmissionKind
    sandbox: Sandbox
    options: Options

    @classmethod
    def of(cls, plugin: type[Challenge], settings: dict[str, Any], sandbox: str, options: Options) -> Self:
        """Make a runner. A setting may be the challenge's, or its submission kind's."""
        base = options.kind or plugin.entry
        known = [*plugin.setting_fields(), *base.setting_fields()]
        if unknown := sorted(settings.keys() - known):
            stop(f"There is no setting {unknown[0]!r}. The settings are: {', '.join(known)}.")
        for_kind = settings.keys() & base.setting_fields().keys() - plugin.setting_fields().keys()
        kind = base.configured({key: settings[key] for key in for_kind}, base)
        challenge = plugin.configured({key: settings[key] for key in settings.keys() - for_kind})
        challenge.check_installed()
        return cls(challenge, kind, backends.choose(sandbox), options)

    @classmethod
    def try_with_kit(cls, plugins: PluginSet, entry: Entry, kit: Path, sandbox: str) -> None:
        """Try the entry with the starter kit's files, for `podium submit`. Raises EntryFault."""

    @classmethod
    def check_packed(cls, challenge: Challenge, entry: Entry, folder: Path, briefs: Path | None) -> None:
        """Check the entry that `podium pack` has made of the folder. Raises EntryRejected."""

    def run(self, files: Sequence[Path], seeds: list[str], *, seeds_given: bool) -> dict[str, Any]:
        """Play the files. The returned JSON document has a result for each under "entries"."""
        from podium.cli import games

        if self.options.cases:
            stop("This challenge is not played on cases.")
        if self.challenge.seats > 1:
            return games.play(self, files, seeds)
        return {"entries": [result_of(file, self._play_alone(file, seeds)) for file in files]}

    def line(self, result: dict[str, Any]) -> str:
        if result["verdict"]:
            return verdict_line(result)
        metrics = ", ".join(f"{key.replace('_', ' ')} {value:,}" for key, value in result["metrics"].items())
        details = f"({metrics}) " * (list(result["metrics"]) != ["score"])
        return f"{result['file']}: score {result['score']:,} {details}in {result['seconds']:.1f} s"

    def has_passed(self, result: dict[str, Any]) -> bool:
        return bool(result["status"] == "succeeded")

    def admit(self, file: Path) -> Entry:
        """Read an entry, and check, screen and compile it as a server would. Raises EntryFault."""
        entry = Entry.read(file)
        self.kind.check(entry)
        self.challenge.admit(entry)
        return admitted(entry, self.kind, self.sandbox, self.options.resources)

    def play(self, entries: Sequence[Entry], seeds: Sequence[str], name: str) -> Report:
        """Play one game, and copy the entries' logs to stderr. `name` prefixes the replay's filename."""
        self.challenge.warm_up()
        report = self.evaluate(Game(tuple(seeds), len(entries)), entries)
        sys.stderr.write("".join(report.logs))
        for artifact in report.artifacts:
            if (folder := self.options.replays) and artifact.is_replay:
                with stop_on_os_error(f"save a replay in {folder}"):
                    folder.mkdir(parents=True, exist_ok=True)
                    (folder / f"{name}-{artifact.name}").write_bytes(artifact.content)
        return report

    def evaluate(self, game: Game, entries: Sequence[Entry]) -> Report:
        return evaluate(
            self.challenge, game, entries, self.sandbox, self.kind, resources=self.options.resources
        )

    def _play_alone(self, file: Path, seeds: list[str]) -> Report:
        try:
            report = self.play([self.admit(file)], seeds, file.stem)
        except EntryFault as fault:
            return Report(fault=fault)
        if not (isinstance(self.challenge, Arena) and report.outcome):
            return report
        [seat] = report.seat_reports
        if seat.strikes:
            typer.echo(f"{file}: {seat.strikes} strike(s). {seat.fault}", err=True)
        return replace(report, fault=seat.trial_fault(self.challenge))


def verdict_line(result: dict[str, Any]) -> str:
    return f"{result['file']}: {result['status'].replace('_', ' ')}. {result['verdict']}"


def runner_for(challenge: type[Challenge] | Challenge) -> type[LocalRunner]:
    return cast(type[LocalRunner], pkgutil.resolve_name(challenge.local_runner))


def read_kit(path: Path, challenge: str) -> Kit:
    """Read a starter kit of the challenge. Raises SettingsError."""
    kit = Kit.read(path)
    if kit.challenge != challenge:
        stop(f"That kit is for the challenge {kit.challenge}, not {challenge}.")
    if kit.challenge_version != (own := CHALLENGES.load(challenge).version):
        warning = f"The server has version {kit.challenge_version} of {challenge}, and this is {own}."
        typer.echo(warning, err=True)
    return kit


def result_of(file: Path, report: Report) -> dict[str, Any]:
    metrics = report.outcome.seats[0] if report.outcome else {}
    return {
        "file": str(file),
        "status": report.status.value,
        "score": next(iter(metrics.values()), None),
        "metrics": metrics,
        "verdict": str(report.fault or ""),
        "seconds": round(report.seconds, 3),
        "cpu_seconds": round(sum(each.cpu_seconds for each in report.aftermaths), 3),
        "peak_memory_mb": round(sum(each.peak_memory_mb for each in report.aftermaths), 1),
    }
