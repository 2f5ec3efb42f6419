"""Plays one task of a bundle: first the entry's code, and then the scoring program in another sandbox."""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from challenges.codabench.bundle import source_of
from challenges.codabench.manifest import command_of
from challenges.codabench.settings import dataset_name
from challenges.contracts.challenge import Steps
from challenges.contracts.faults import ChallengeError, EntryRejected
from challenges.contracts.requests import Executed, Job, JobPair
from challenges.contracts.submission_kind import Entry
from challenges.files.documents import DocumentError
from challenges.kinds.files import check_ending, files_in
from sandboxing.contract import Limits
from sandboxing.files import Files, read_file, walk

# What the variables in a command stand for, relative to /app.
SCORING_PATHS = {
    **dict.fromkeys(("program", "ingestion_program"), "program"),
    **dict.fromkeys(("output", "tmp"), "output"),
    "submission_program": "ingested_program",
    "hidden": "input/ref",
    "shared": "shared",
    "input": "input",
    "predictions": "input/res",
}
PREDICTION_PATHS = SCORING_PATHS | {"input": "input_data", "predictions": "output"}
PREDICTING = "The prediction step"  # in a verdict
SHARED = ("shared", "input/res")  # by programs that run at the same time


def own_command(files: Files) -> str:
    try:
        return command_of(files)
    except DocumentError as error:
        raise EntryRejected("The entry's metadata file is not valid.", str(error)) from None


@dataclass(frozen=True, kw_only=True)
class TaskRun:
    index: int
    datasets: Mapping[str, Path]
    limits: Limits
    is_concurrent: bool
    results_only: bool
    withheld: Sequence[str]

    def play(self, entry: Entry) -> Steps[Executed]:
        """Return how the scoring program ended. Raises EntryFault if the entry's side fails."""
        scoring, ingestion = self._program("scoring_program"), self._program("ingestion_program")
        if not scoring:
            raise ChallengeError(
                f"The problem has no dataset {dataset_name('scoring_program', self.index)!r}."
            )
        # A lone folder is kept only if the programs look for it.
        files = files_in(
            entry,
            re.findall(
                r"[\"'/]([\w.-]+)(?=[\"'/])", source_of({**scoring, **_under("i", ingestion)}).casefold()
            ),
        )
        ingestion = {} if self.results_only else ingestion
        jobs = [self._prediction(files, files)] if not self.results_only and own_command(files) else []
        jobs += [self._prediction(ingestion, files)] if ingestion and not self.is_concurrent else []
        results, seconds = {} if jobs else dict(files), 0.0
        for job in jobs:
            done: Executed = yield job
            check_ending(done, self.limits, PREDICTING)
            seconds += done.seconds
            results |= {"metadata": f"exitCode: 0\nelapsedTime: {seconds}\n".encode(), **done.outputs}
        results = {
            name: each for name, each in results.items() if not name.lower().endswith(tuple(self.withheld))
        }
        judge = Job(
            command=_command(scoring, SCORING_PATHS),
            folder="program",
            files=_under("program", scoring) | _under("input/res", _without_clashes(results)),
            datasets=self._mounts({"input/ref": "reference_data", "input_data": "input_data"}),
            limits=self.limits,
        )
        if not (ingestion and self.is_concurrent):
            judged: Executed = yield judge
            return judged
        beside = self._prediction(ingestion, files, PREDICTION_PATHS | {"predictions": "input/res"})
        ended = yield JobPair(beside, judge, SHARED, self.withheld)
        if ended[0]:
            check_ending(ended[0], self.limits, PREDICTING)
        judged = cast(Executed, ended[1])
        return judged

    def _prediction(self, program: Files, entry: Files, paths: Mapping[str, str] = PREDICTION_PATHS) -> Job:
        return Job(
            command=_command(program, paths),
            folder="program",
            files=_under("program", program)
            | ({} if program is entry else _under("ingested_program", entry)),
            datasets=self._mounts({"input_data": "input_data"}),
            runs_entry=True,
            limits=self.limits,
        )

    def _program(self, part: str) -> Files:
        folder = self.datasets.get(dataset_name(part, self.index))
        return {name: read_file(path) for name, path in walk(folder)} if folder else {}

    def _mounts(self, parts: Mapping[str, str]) -> dict[str, str]:
        names = {path: dataset_name(part, self.index) for path, part in parts.items()}
        return {path: name for path, name in names.items() if name in self.datasets}


def _command(program: Files, paths: Mapping[str, str]) -> str:
    command = re.sub(
        rf"\$({'|'.join(paths)})\b", lambda found: f"${{APP}}/{paths[found[1]]}", command_of(program)
    )
    folders = " ".join(f'"$APP/{each}"' for each in SHARED)
    return f'mkdir -p {folders}; exec "$(command -v bash || echo sh)" -c {shlex.quote(command)}'


def _under(folder: str, files: Files) -> dict[str, bytes]:
    return {f"{folder}/{name}": each for name, each in files.items()}


def _without_clashes(files: Files) -> Files:
    """One step may have left a file where another left a folder."""
    folders = {parent.as_posix() for name in files for parent in Path(name).parents}
    return {name: each for name, each in files.items() if name not in folders}
