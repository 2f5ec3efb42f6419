"""Turns a bundle into a competition, and notes whatever it cannot carry over."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from challenges.codabench import manifest as given
from challenges.codabench.bundle import Bundle, source_of
from challenges.codabench.manifest import METADATA, NAME, FileSet, command_of
from challenges.codabench.settings import BoardColumn, PhaseRules, Solution, dataset_name
from challenges.codabench.site import site_of, slug_of
from challenges.contracts.challenge import ImportedCompetition
from challenges.files.documents import DocumentError
from challenges.files.folders import unwrapped

RUNS_ENTRY = re.compile(
    r"ingested_program|\$submission_program|pickle\.load|joblib\.load|torch\.load|read_pickle|allow_pickle\s*=\s*True"
    r"|sys\.path\.\w+\(.*(\bres\b|submi|predict)"
)
READS_REFERENCE = re.compile(r"\$hidden|input/ref\b")


class Conversion:
    """Raises DocumentError if the bundle is not valid."""

    def __init__(self, files: FileSet) -> None:
        self._bundle = Bundle(files)
        self._manifest = self._bundle.manifest
        self._attachments: dict[str, Any] = {}
        self._datasets: list[dict[str, str]] = []
        self._notes: list[str] = []

    def competition(self) -> ImportedCompetition:
        manifest, board = self._manifest, min(self._manifest.leaderboards, key=lambda each: each.index)
        phases = sorted(manifest.phases, key=lambda each: each.index)
        self._check_indexes()
        for task in manifest.tasks:
            self._add_task(task)
        settings = {
            "columns": [each.model_dump(mode="json") for each in self._columns(board)],
            "phases": [self._rules(index, each).model_dump(mode="json") for index, each in enumerate(phases)],
            "concurrent_tasks": [each.index for each in manifest.tasks if each.ingestion_only_during_scoring],
            "solutions": [each.model_dump(mode="json") for each in self._solutions()],
            "docker_image": manifest.docker_image,
        }
        problem = {
            "slug": "task",
            "plugin": "codabench",
            "image": manifest.docker_image,
            "datasets": self._datasets,
        }
        document = {
            "version": 1,
            **site_of(self._bundle, self._attachments, self._notes),
            "scoring": {"plugin": self._scoring(board)},
            "schedule": {"plugin": "on-submission", "settings": {"trial": False}},
            "submission": {"plugin": "files", "settings": {"max_mb": 250}},
            "problems": [problem | {"settings": settings}],
            "phases": list(self._phases(phases)),
        }
        self._note_the_rest(board)
        return ImportedCompetition(document, self._attachments, self._notes)

    def _check_indexes(self) -> None:
        known = [task.index for task in self._manifest.tasks]
        if twice := [each for each in known if known.count(each) > 1]:
            raise DocumentError(f"In {NAME}, two tasks have the index {twice[0]}.")
        for user in (*self._manifest.phases, *self._manifest.solutions):
            if unknown := set(user.tasks).difference(known):  # type: ignore[attr-defined]
                kind = type(user).__name__.lower()
                raise DocumentError(
                    f"In {NAME}, a {kind} names the task {min(unknown)}, but no task has that index."
                )

    def _add(self, part: str, index: int, files: FileSet, audience: str = "hidden") -> None:
        self._attachments[name := dataset_name(part, index)] = files
        self._datasets.append({"name": name, "path": name, "audience": audience})

    def _add_task(self, task: given.Task) -> None:
        if not task.scoring_program:
            advice = " It names a `key` on Codabench's server. Export the bundle with files." * bool(task.key)
            raise DocumentError(f"In {NAME}, task {task.index} has no scoring_program.{advice}")
        sources = dict.fromkeys(("scoring_program", "ingestion_program"), "")
        for part in sources:
            if path := getattr(task, part):
                self._add(part, task.index, files := self._bundle.program(path))
                sources[part] = source_of(files)
        for part, audience in (("input_data", "entries"), ("reference_data", "hidden")):
            if path := getattr(task, part):
                self._add(part, task.index, self._bundle.data(path, "\n".join(sources.values())), audience)
        never = "Podium never puts reference data and an entry's code into one sandbox"
        if found := RUNS_ENTRY.search(sources["scoring_program"]):
            self._notes.append(
                f"The scoring program of task {task.index} seems to run the entry ({found[0][:40]}). "
                f"{never}, so that program gets no code or pickles. Move that step to an ingestion program."
            )
        if task.ingestion_program and (
            task.ingestion_only_during_scoring or READS_REFERENCE.search(sources["ingestion_program"])
        ):
            self._notes.append(
                f"{never}, so the ingestion program of task {task.index} does not get /app/input/ref."
            )
        if (
            task.input_data
            and task.reference_data
            and self._bundle.part(task.input_data) is self._bundle.part(task.reference_data)
        ):
            raise DocumentError(
                f"In {NAME}, task {task.index} has {task.input_data} as input and as reference data. {never}."
            )

    def _rules(self, index: int, phase: given.Phase) -> PhaseRules:
        for part in ("starting_kit", "public_data"):
            if path := getattr(phase, part):
                self._add(part, index, self._bundle.part(path))
        if len(phase.tasks) > 1:
            self._notes.append(
                f"The board of phase {index + 1} has each column's mean over its {len(phase.tasks)} tasks."
            )
        return PhaseRules(
            tasks=tuple(phase.tasks),
            seconds=phase.execution_time_limit,
            hide_output=phase.hide_output,
            results_only=phase.accepts_only_result_submissions,
        )

    def _phases(self, phases: list[given.Phase]) -> Iterator[dict[str, Any]]:
        slugs, is_blind = list[str](), False
        for number, phase in enumerate(phases, 1):
            title = phase.name[:120] or f"Phase {number}"
            slugs.append(slug_of(title, f"phase-{number}", slugs))
            is_blind = phase.auto_migrate_to_this_phase and number > 1 and not is_blind
            if is_blind:
                self._notes.append(
                    f"{title} is a blind final: it plays each team's entry from the phase before, takes no "
                    "uploads, and hides its board until you reveal it."
                )
            elif phase.auto_migrate_to_this_phase and number > 1:
                self._notes.append(f"{title} follows a blind final, so teams must submit to it themselves.")
            end = phase.end or (phases[number].start if phases[number:] else None)
            if end and end < datetime.now(UTC):
                self._notes.append(
                    f"{title} ended on {end:%Y-%m-%d}. Change its times in Settings to open it."
                )
            yield {
                "slug": slugs[-1],
                "title": title,
                **{key: time for key, time in (("starts_at", phase.start), ("ends_at", end)) if time},
                "daily_limit": phase.max_submissions_per_day,
                "total_limit": phase.max_submissions,
                "blind": is_blind,
            }

    def _solutions(self) -> Iterator[Solution]:
        for index, each in enumerate(each for each in self._manifest.solutions if each.path):
            files = self._bundle.part(each.path)
            command_of(unwrapped(files, METADATA))
            self._add("solution", index, files)
            yield Solution(name=f"{index + 1}. {each.name or each.path}"[:100], tasks=tuple(each.tasks))

    def _columns(self, board: given.Leaderboard) -> Iterator[BoardColumn]:
        """Yield the primary column, and then the others from left to right."""
        by_index = {
            place if each.index is None else each.index: each for place, each in enumerate(board.columns)
        }
        if not len(by_index) == len({each.key for each in board.columns}) == len(board.columns):
            raise DocumentError(f"In {NAME}, two columns of the leaderboard have the same key or index.")
        if (primary := min(by_index) if board.primary_index is None else board.primary_index) not in by_index:
            raise DocumentError(f"In {NAME}, primary_index is {primary}, but no column has that index.")
        for index in sorted(by_index, key=lambda each: (each != primary, each)):
            column = by_index[index]
            if column.computation not in ("", "sum", "avg", "min", "max"):
                if index == primary:
                    raise DocumentError(
                        f"In {NAME}, the primary column needs {column.computation[:40]}, which Podium lacks."
                    )
                self._notes.append(
                    f"The column {column.key} is left out: Podium lacks {column.computation[:40]}."
                )
                continue
            sources = column.computation_indexes if column.computation else []
            if column.computation and (not sources or index in sources or set(sources) - by_index.keys()):
                raise DocumentError(
                    f"In {NAME}, {column.key} needs the computation_indexes of other columns."
                )
            if column.hidden:
                effect = "ranks the board, so it is shown" if index == primary else "breaks no ties"
                self._notes.append(f"The hidden column {column.key} {effect}.")
            yield BoardColumn(
                key=column.key,
                title=column.title[:100],
                better="lower" if column.sorting == "asc" else "higher",
                decimals=column.precision,
                hidden=column.hidden and index != primary,
                computation=column.computation,
                of=tuple(by_index[each].key for each in sources),
            )

    def _scoring(self, board: given.Leaderboard) -> str:
        rule = board.submission_rule.lower()
        scoring = "latest-score" if rule.startswith("force_la") else "best-score"
        if rule not in ("force_last", "force_best"):
            self._notes.append(
                f"The board has each team's {scoring.partition('-')[0]} entry, and not the rule "
                f"{board.submission_rule[:40] or 'Add'}."
            )
        return scoring

    def _note_the_rest(self, board: given.Leaderboard) -> None:
        manifest = self._manifest
        if manifest.fact_sheet:
            self._notes.append("The fact_sheet is left out: Podium asks no questions with a submission.")
        if len(manifest.leaderboards) > 1:
            self._notes.append("Only the first of the leaderboards is used.")
        if not all(each.path for each in manifest.solutions):
            self._notes.append("The solutions that have no `path` are left out.")
        if not all(each.hide_output for each in manifest.phases):
            self._notes.append(
                "Teams see their own code's output, but not the scoring program's, which could quote the "
                "reference data. To show it, set shows_scoring_log."
            )
        sections: dict[str, Sequence[given.Section]] = {
            "": [manifest],
            "tasks.": manifest.tasks,
            "phases.": manifest.phases,
            "leaderboards.": [board],
            "columns.": board.columns,
        }
        keys = {
            prefix + key[:60]
            for prefix, listed in sections.items()
            for each in listed
            for key in each.model_extra or ()
        }
        if keys:
            self._notes.append(f"These keys have no effect: {', '.join(sorted(keys))[:1000]}.")
