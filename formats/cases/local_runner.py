"""`podium run` for a challenge that is played on cases."""

import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import typer

from challenges.contracts.challenge import Game
from challenges.contracts.faults import ChallengeError, EntryFault
from challenges.contracts.requests import Grade
from challenges.contracts.submission_kind import Entry
from challenges.files.kit import CASES
from challenges.runtime.driver import Report, evaluate
from competitions.plugins.plugin_set import PluginSet
from formats.cases.contracts.agents import AgentChallenge
from formats.cases.contracts.case import Case, CaseError, Split, read_cases
from formats.cases.contracts.challenge import CaseChallenge, on_case
from podium.cli.local_runner import LocalRunner
from podium.cli.options import stop
from sandboxing import backends
from sandboxing.contract import Process, Program, Sandbox, SandboxFailure
from scoring import subtotals
from scoring.board import Board
from scoring.ledger import Performance, Result

ALL = "all"


class CaseRunner(LocalRunner):
    challenge: CaseChallenge
    errors = (CaseError,)
    can_try_alone = False

    def run(self, files: Sequence[Path], seeds: list[str], *, seeds_given: bool) -> dict[str, Any]:
        cases = self._select_cases(seeds if seeds_given else [])
        entries = [self._play_cases(file, cases) for file in files]
        return {"seeds": [case.id for case in cases], "entries": entries}

    def line(self, result: dict[str, Any]) -> str:
        if result["verdict"]:
            return f"{result['file']}: {result['status']}. {result['verdict']}"
        passed = sum(case["outcome"] == Grade.SUCCEEDED for case in result["cases"])
        figures = (
            f"{metric.name.replace('_', ' ')} {metric.shown(result['metrics'][metric.name])}"
            for metric in self.challenge.metrics
            if not metric.is_minor and metric.name not in (*Grade, *self.challenge.grades)
        )
        return f"{result['file']}: {passed} of {len(result['cases'])} cases succeeded ({', '.join(figures)})"

    @classmethod
    def try_with_kit(cls, plugins: PluginSet, entry: Entry, kit: Path, sandbox: str) -> None:
        [challenge] = plugins.challenges.values()
        if not isinstance(challenge, AgentChallenge):  # an agent may take minutes for a case
            with suppress(CaseError, ChallengeError, SandboxFailure):
                game = on_case(Game((), trial=True), next(read_cases(kit / CASES)))
                if fault := evaluate(challenge, game, [entry], _LazySandbox(sandbox), plugins.kind).fault:
                    raise fault

    def _select_cases(self, names: list[str]) -> list[Case]:
        """Return the named cases, or else the split's cases, without those that cannot be run here."""
        if (split := self.options.split) not in (*Split, ALL):
            stop(f"--split is one of {', '.join(Split)} or {ALL}, not {split!r}.")
        if (source := self.options.cases or self.options.kit_cases or self.challenge.cases) is None:
            stop("This challenge comes with no cases. Name some with --kit or --cases.")
        cases = list(self.challenge.checked(read_cases(source)))
        if unknown := set(names) - {case.id for case in cases}:
            stop(f"There is no case {min(unknown)!r}. There is: {', '.join(case.id for case in cases[:50])}.")
        cases = [case for case in cases if (case.id in names if names else split in (case.split, ALL))]
        if not cases:
            stop(f"There are no {split} cases. Try --split {ALL}.")
        runnable = []
        for case in cases:
            if tools := " or ".join(self.challenge.missing_tools(case)):
                typer.echo(f"The case {case.id} is left out, since there is no {tools} here.", err=True)
            else:
                runnable.append(case)
        if not runnable:
            stop("No case can be run on this machine.")
        return runnable

    def _play_cases(self, file: Path, cases: Sequence[Case]) -> dict[str, Any]:
        """Play one entry on all the cases. The entry fails only if a server would fail it."""
        result: dict[str, Any] = {"file": str(file), "status": "succeeded"}
        result |= {"score": None, "metrics": {}, "verdict": ""}
        board, started, rows, score = Board(), time.monotonic(), [], self.challenge.metrics[0]
        try:
            entry = self.admit(file)
            for number, case in enumerate(cases):
                report = self._play_case(entry, case, file.resolve().stem)
                rows.append(row := _case_row(case, report))
                if not self.options.as_json:
                    figures = f"{score.shown(row['metrics'][score.name]):>8} {report.seconds:6.1f} s"
                    typer.echo(f"{case.id:<24} {row['outcome']:<14} {figures}  {row['verdict']}".rstrip())
                if row["outcome"] == Grade.AGENT_ERROR:
                    typer.echo("".join(report.logs)[-2000:], err=True, nl=False)
                played = Result(number, "", (Performance(0, 0, row["metrics"]),), is_case=True)
                [total] = subtotals.add(board, played, self.challenge.metrics, len(cases)).result.seats
        except EntryFault as fault:
            return {**result, "status": fault.status.value, "verdict": str(fault), "cases": rows}
        if rows[0]["outcome"] == Grade.AGENT_ERROR and cases[0].split is Split.DEVELOPMENT:
            result |= {"status": "failed", "verdict": f"It would fail its smoke case. {rows[0]['verdict']}"}
        totals = {"score": total.metrics[score.name], "metrics": total.metrics}
        return {**result, **totals, "seconds": round(time.monotonic() - started, 3), "cases": rows}

    def _play_case(self, entry: Entry, case: Case, name: str) -> Report:
        report = self.evaluate(on_case(Game(()), case), [entry])
        if replays := self.options.replays:
            try:
                (folder := replays / f"{name}-{case.id}").mkdir(parents=True, exist_ok=True)
                for artifact in report.artifacts:
                    (folder / artifact.name).write_bytes(artifact.content)
                (folder / "agent.log").write_bytes("".join(report.logs).encode())
            except OSError as error:
                stop(f"Cannot save in {replays}: {error.strerror}.")
        return report


def _case_row(case: Case, report: Report) -> dict[str, Any]:
    """Return one case's part of the result. Raises the EntryFault that ended the run, if any."""
    if report.fault:
        raise report.fault
    assert report.judgement
    assert report.outcome
    return {
        "case": case.id,
        "split": case.split,
        "outcome": report.judgement.grade,
        "verdict": f"{report.judgement.verdict} {report.judgement.detail}".strip(),
        "metrics": report.outcome.seats[0],
    }


class _LazySandbox(Sandbox):
    """A sandbox whose backend is chosen on first use, because an entry that is data needs none."""

    def __init__(self, name: str) -> None:
        self._name = name

    def start(self, program: Program) -> Process:
        return self._backend.start(program)

    @cached_property
    def _backend(self) -> Sandbox:
        return backends.choose(self._name)
