"""`podium run` for predictions, and for a Codabench bundle."""

import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import typer

from challenges.codabench.challenge import EXAMPLE, Codabench
from challenges.contracts.challenge import Challenge, Game
from challenges.contracts.faults import ChallengeError, ScoringFailed
from challenges.contracts.submission_kind import Entry
from challenges.files.archive import ArchiveError
from challenges.files.folders import content_of, list_files
from challenges.resources.provision import Dataset, DatasetAudience
from challenges.runtime.driver import Report
from podium.cli.local_runner import LocalRunner, Options
from sandboxing import backends
from sandboxing.contract import SandboxFailure
from sandboxing.files import write_tree

NO_IMAGE = (
    "No Docker engine here has the image {}, so Python has no packages. Add them with --requirements FILE."
)


class PredictionsRunner(LocalRunner):
    """Scores all rows of the answers that it is given."""

    errors = (ChallengeError,)
    can_try_alone = False

    def run(self, files: Sequence[Path], seeds: list[str], *, seeds_given: bool) -> dict[str, Any]:
        self.challenge.check_installed()
        return super().run(files, seeds, seeds_given=seeds_given)


@dataclass(frozen=True)
class BundleRunner(LocalRunner):
    """Plays the first phase's first task, and reports the hidden columns too."""

    errors = (ChallengeError, ArchiveError)
    can_try_alone = False

    parts: Mapping[str, Any] = field(default_factory=dict)  # the files of that task's datasets
    advice: str = ""

    @classmethod
    def of(cls, plugin: type[Challenge], settings: dict[str, Any], sandbox: str, options: Options) -> Self:
        bundle = Codabench.import_competition(list_files(options.package or EXAMPLE))
        own = bundle.document["problems"][0]["settings"]
        task, resources, image = own["phases"][0]["tasks"][0], options.resources, own["docker_image"]
        own |= {
            "phases": [own["phases"][0] | {"tasks": [task]}],
            "columns": [each | {"hidden": False} for each in own["columns"]],
        }
        advice = ""
        if not resources.runtime_digest and sandbox in ("auto", "docker") and _has_image(image):
            sandbox, resources = "docker", resources.with_runtime("", image, backends.choose("docker"))
        elif not resources.runtime_digest:
            typer.echo(advice := NO_IMAGE.format(image), err=True)
        settings = own | bundle.document["submission"]["settings"] | settings
        runner = super().of(plugin, settings, sandbox, replace(options, resources=resources))
        parts = {
            name: each
            for name, each in bundle.attachments.items()
            if name.endswith((f"_program-{task}", f"input_data-{task}", f"reference_data-{task}"))
        }
        return replace(runner, parts=parts, advice=advice)

    def run(self, files: Sequence[Path], seeds: list[str], *, seeds_given: bool) -> dict[str, Any]:
        with tempfile.TemporaryDirectory(prefix="podium-") as scratch:
            datasets = {
                name: Dataset(
                    write_tree(
                        Path(scratch, name), ((inner, content_of(each)) for inner, each in part.items())
                    ),
                    DatasetAudience.PUBLIC if name.startswith("input_data") else DatasetAudience.HIDDEN,
                )
                for name, part in self.parts.items()
            }
            options = replace(self.options, resources=replace(self.options.resources, datasets=datasets))
            return LocalRunner.run(replace(self, options=options), files, seeds, seeds_given=seeds_given)

    def evaluate(self, game: Game, entries: Sequence[Entry]) -> Report:
        report = super().evaluate(game, entries)
        log = b"".join(each.content for each in report.artifacts if each.name.endswith(".log")).decode()
        typer.echo(log, err=True, nl=False)
        if fault := report.fault:
            printed = log if isinstance(fault, ScoringFailed) else "".join(report.logs)
            last = printed.strip().rpartition("\n")[2][:500]
            words = (fault.detail, last, self.advice * ("No module named" in last))
            return replace(report, fault=type(fault)(fault.verdict, " ".join(filter(None, words))))
        return report


def _has_image(name: str) -> bool:
    with suppress(SandboxFailure):
        return backends.backend("docker")().has_image(name) and bool(backends.choose("docker"))
    return False
