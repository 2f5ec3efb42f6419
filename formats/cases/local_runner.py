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

    def run(self, files: Sequence[Path], seeds: list[str], *, are_named: bool) -> dict[str, Any]:
        source = self.options.cases or self.options.kit_cases
        cases = chosen_cases(self.challenge, source, self.options.split, seeds if are_named else [])
        entries = [play(self, file, cases, is_quiet=self.options.as_json) for file in files]
        return {"seeds": [case.id for case in cases], "entries": entries}

    def line(self, result: dict[str, Any]) -> str:
        return line(self.challenge, result)

    @classmethod
    def try_with_kit(cls, plugins: PluginSet, entry: Entry, kit: Path, sandbox: str) -> None:
        [challenge] = plugins.challenges.values()
        if not isinstance(challenge, AgentChallenge):  # an agent may take minutes for a case
            with suppress(CaseError, ChallengeError, SandboxFailure):
                game = on_case(Game((), trial=True), next(read_cases(kit / CASES)))
                if fault := evaluate(challenge, game, [entry], _LazySandbox(sandbox), plugins.kind).fault:
                    raise fault


def chosen_cases(
    challenge: CaseChallenge, source: Path | bytes | None, split: str, named: list[str]
) -> list[Case]:
    """Raises CaseError."""
    if split not in (*Split, ALL):
        stop(f"--split is one of {', '.join(Split)} or {ALL}, not {split!r}.")
    if (source := source or challenge.cases) is None:
        stop("This challenge comes with no cases. Name some with --kit or --cases.")
    cases = list(challenge.checked(read_cases(source)))
    if unknown := set(named) - {case.id for case in cases}:
        stop(f"There is no case {min(unknown)!r}. There is: {', '.join(case.id for case in cases[:50])}.")
    if not (cases := [case for case in cases if (case.id in named if named else split in (case.split, ALL))]):
        stop(f"There are no {split} cases. Try --split {ALL}.")
    lacking = {case.id: challenge.missing_tools(case) for case in cases}
    for name, tools in lacking.items():
        if tools:
            typer.echo(f"The case {name} is left out, since there is no {' or '.join(tools)} here.", err=True)
    if all(lacking.values()):
        stop("No case can be run on this machine.")
    return [case for case in cases if not lacking[case.id]]


def play(local: LocalRunner, file: Path, cases: Sequence[Case], *, is_quiet: bool) -> dict[str, Any]:
    """One entry on all the cases. It fails only where a server would fail it."""
    result: dict[str, Any] = {
        "file": str(file),
        "status": "succeeded",
        "score": None,
        "metrics": {},
        "verdict": "",
    }
    board, started, lines, score = Board(), time.monotonic(), [], local.challenge.metrics[0]
    try:
        entry = local.admit(file)
        for number, case in enumerate(cases):
            report = _evaluate(local, entry, case, file.resolve().stem)
            lines.append(done := _of_case(case, report))
            if not is_quiet:
                figures = f"{score.shown(done['metrics'][score.name]):>8} {report.seconds:6.1f} s"
                typer.echo(f"{case.id:<24} {done['outcome']:<14} {figures}  {done['verdict']}".rstrip())
            if done["outcome"] == Grade.AGENT_ERROR:
                typer.echo("".join(report.logs)[-2000:], err=True, nl=False)
            played = Result(number, "", (Performance(0, 0, done["metrics"]),), is_case=True)
            [total] = subtotals.add(board, played, local.challenge.metrics, len(cases)).result.seats
    except EntryFault as fault:
        return {**result, "status": fault.status.value, "verdict": str(fault), "cases": lines}
    if lines[0]["outcome"] == Grade.AGENT_ERROR and cases[0].split is Split.DEVELOPMENT:
        result |= {"status": "failed", "verdict": f"It would fail its smoke case. {lines[0]['verdict']}"}
    totals = {"score": total.metrics[score.name], "metrics": total.metrics}
    return {**result, **totals, "seconds": round(time.monotonic() - started, 3), "cases": lines}


def line(challenge: CaseChallenge, result: dict[str, Any]) -> str:
    if result["verdict"]:
        return f"{result['file']}: {result['status']}. {result['verdict']}"
    passed = sum(case["outcome"] == Grade.SUCCEEDED for case in result["cases"])
    figures = (
        f"{metric.name.replace('_', ' ')} {metric.shown(result['metrics'][metric.name])}"
        for metric in challenge.metrics
        if not metric.is_minor and metric.name not in (*Grade, *challenge.grades)
    )
    return f"{result['file']}: {passed} of {len(result['cases'])} cases succeeded ({', '.join(figures)})"


def _of_case(case: Case, report: Report) -> dict[str, Any]:
    """Raises the EntryFault that ended the run, if one did."""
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


def _evaluate(local: LocalRunner, entry: Entry, case: Case, name: str) -> Report:
    report = evaluate(local.challenge, on_case(Game(()), case), [entry], local.sandbox, local.kind)
    if local.options.replays:
        folder = local.options.replays / f"{name}-{case.id}"
        files = [
            *((each.name, each.content) for each in report.artifacts),
            ("agent.log", "".join(report.logs).encode()),
        ]
        try:
            folder.mkdir(parents=True, exist_ok=True)
            for each, content in files:
                (folder / each).write_bytes(content)
        except OSError as error:
            stop(f"Cannot save in {local.options.replays}: {error.strerror}.")
    return report


class _LazySandbox(Sandbox):
    """Chosen only if something is to run in it, since an entry that is data needs none."""

    def __init__(self, name: str) -> None:
        self._name = name

    def start(self, program: Program) -> Process:
        return self._chosen.start(program)

    @cached_property
    def _chosen(self) -> Sandbox:
        return backends.choose(self._name)
