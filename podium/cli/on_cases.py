"""`podium run` for a challenge that is played on cases."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import typer

from challenges.cases.case import Case, Split, read_cases
from challenges.cases.challenge import CaseChallenge
from challenges.contract import Game
from challenges.driver import Report, evaluate
from challenges.faults import EntryFault
from challenges.kit import Kit
from challenges.requests import Grade
from challenges.submission import Entry
from competitions.plugins import CHALLENGES
from podium.cli.local import Local
from podium.cli.options import stop
from scoring import subtotals
from scoring.board import Board
from scoring.ledger import Performance, Result

ALL = "all"


def read_kit(path: Path, challenge: str) -> tuple[dict[str, Any], bytes]:
    """Its settings and its cases. Raises CaseError."""
    kit = Kit.read(path)
    if kit.challenge != challenge:
        stop(f"That kit is for the challenge {kit.challenge}, not {challenge}.")
    if kit.challenge_version != (own := CHALLENGES.load(challenge).version):
        typer.echo(
            f"The server has version {kit.challenge_version} of {challenge}, and this is {own}.", err=True
        )
    return kit.settings, kit.cases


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


def play(local: Local, file: Path, cases: Sequence[Case], *, is_quiet: bool) -> dict[str, Any]:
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
            if done["outcome"] is Grade.AGENT_ERROR:
                typer.echo("".join(report.logs)[-2000:], err=True, nl=False)
            played = Result(number, "", (Performance(0, 0, done["metrics"]),), is_case=True)
            [total] = subtotals.add(board, played, local.challenge.metrics, len(cases)).result.seats
    except EntryFault as fault:
        return {**result, "status": fault.status.value, "verdict": str(fault), "cases": lines}
    if lines[0]["outcome"] is Grade.AGENT_ERROR and cases[0].split is Split.DEVELOPMENT:
        result |= {"status": "failed", "verdict": f"It would fail its smoke case. {lines[0]['verdict']}"}
    totals = {"score": total.metrics[score.name], "metrics": total.metrics}
    return {**result, **totals, "seconds": round(time.monotonic() - started, 3), "cases": lines}


def line(challenge: CaseChallenge, result: dict[str, Any]) -> str:
    if result["verdict"]:
        return f"{result['file']}: {result['status']}. {result['verdict']}"
    passed = sum(case["outcome"] is Grade.SUCCEEDED for case in result["cases"])
    figures = (
        f"{metric.name.replace('_', ' ')} {metric.shown(result['metrics'][metric.name])}"
        for metric in challenge.metrics
        if not metric.is_minor and metric.name not in list(Grade)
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


def _evaluate(local: Local, entry: Entry, case: Case, name: str) -> Report:
    report = evaluate(local.challenge, Game((case.id,), case=case), [entry], local.sandbox, local.kind)
    if local.replays:
        folder = local.replays / f"{name}-{case.id}"
        files = [
            *((each.name, each.content) for each in report.artifacts),
            ("agent.log", "".join(report.logs).encode()),
        ]
        try:
            folder.mkdir(parents=True, exist_ok=True)
            for each, content in files:
                (folder / each).write_bytes(content)
        except OSError as error:
            stop(f"Cannot save in {local.replays}: {error.strerror}.")
    return report
