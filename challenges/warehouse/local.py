"""Runs the server's referee on a team's machine, for the `python -m warehouse.*` commands."""

import argparse
import gc
import json
import math
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from challenges.contracts.challenge import Game, Steps
from challenges.contracts.faults import EntryFault
from challenges.contracts.submission_kind import Entry
from challenges.runtime.driver import Report, evaluate
from challenges.runtime.request_handler import Exchange
from challenges.warehouse.challenge import REPLAY, TOTALS_BY_SEED, Warehouse
from challenges.warehouse.layout import Layout, LayoutError
from challenges.warehouse.layout_file import read_layout
from challenges.warehouse.replay import Replay
from sandboxing import backends, runtime
from sandboxing.contract import Sandbox, SandboxFailure
from sandboxing.plain import Plain
from scoring.plugin import SettingsError

NO_BUDGET = 1e9
NO_TOTALS = {metric.name: 0 for metric in Warehouse.metrics}


class LocalWarehouse(Warehouse):
    """The warehouse challenge, with an optional fixed layout and an optional replay of any seed."""

    layout: Any = None
    replay_seed: str | None = None

    def choose_layout(self, earlier: Layout | None = None) -> Steps[Layout]:
        if isinstance(self.layout, Layout):
            return self.layout
        return (yield from super().choose_layout(earlier))

    def replayed_seed(self, game: Game) -> int | None:
        return None if self.replay_seed is None else game.seeds.index(self.replay_seed)


def argument_parser(command: str, description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"python -m warehouse.{command}", description=description)
    parser.add_argument("file", type=Path, help="the entry: one .py file")
    parser.add_argument("--seeds", type=_seeds, default=Warehouse.public_seeds, help="separated by commas")
    parser.add_argument("--ticks", type=int, default=Warehouse().ticks, help="for each seed")
    parser.add_argument("--layout", type=Path, help="a layout file to use instead of create_layout()")
    budget = Warehouse().budget_seconds
    parser.add_argument("--policy-budget-seconds", type=float, default=budget, help="0 or less means none")
    parser.set_defaults(submission_id="local", team_name="local", replay_seed=None, replay_out=None)
    return parser


def _seeds(text: str) -> tuple[str, ...]:
    if seeds := tuple(seed.strip() for seed in text.split(",") if seed.strip()):
        return seeds
    raise argparse.ArgumentTypeError("name at least one seed")


def run(parser: argparse.ArgumentParser) -> tuple[argparse.Namespace, dict[str, Any], Replay | None]:
    """Evaluate the entry on the command line. Return the options, the result, and the replay if requested."""
    options = parser.parse_args()
    if options.replay_seed is None:
        options.replay_seed = options.seeds[0]
    if options.replay_seed not in options.seeds:
        parser.error(f"--replay-seed must be one of the seeds: {', '.join(options.seeds)}")
    budget = options.policy_budget_seconds
    settings = {
        "ticks": options.ticks,
        "budget_seconds": NO_BUDGET if budget <= 0 or budget == math.inf else budget,
        "replay_seed": options.replay_seed if options.replay_out else None,
    }
    exchanges: list[Exchange] = []
    try:
        report = _evaluate(LocalWarehouse.configured(settings), options, exchanges)
    except SettingsError as error:
        parser.error(str(error))
    except SandboxFailure as failure:
        parser.exit(2, f"{failure}\n")
    sys.stderr.write("".join(report.logs))
    artifacts = {artifact.name: artifact.content for artifact in report.artifacts} if report.outcome else {}
    replay = Replay.unpack(artifacts[REPLAY]) if REPLAY in artifacts else None
    totals = json.loads(artifacts[TOTALS_BY_SEED])["seeds"] if artifacts else []
    return options, _result(options, report, exchanges, totals), replay


def _evaluate(challenge: LocalWarehouse, options: argparse.Namespace, exchanges: list[Exchange]) -> Report:
    """Evaluate the entry, and append each exchange to `exchanges` so that its time can be reported."""
    kind = challenge.entry
    try:
        entry = Entry.read(options.file)
        kind.check(entry)
        if options.layout:
            challenge = challenge.model_copy(update={"layout": read_layout(options.layout)})
            kind = kind.model_copy(update={"functions": ("act",)})
    except LayoutError as error:
        return Report(fault=EntryFault("The layout is not valid.", str(error)))
    except EntryFault as fault:  # the local result format has no "rejected" status
        return Report(fault=EntryFault(fault.verdict, fault.detail))
    with ThreadPoolExecutor(1) as pool:  # the sandbox is tested while the libraries are looked up
        sandbox = pool.submit(_sandbox)
        runtime.libraries(kind.required_libraries())
    gc.freeze()  # or the collection at exit would scan every module
    game = Game(tuple(options.seeds))
    return evaluate(
        challenge,
        game,
        [entry],
        sandbox.result(),
        kind,
        lambda each: exchanges.append(each._replace(reply=None)),
    )


def _sandbox() -> Sandbox:
    try:
        return backends.choose()
    except SandboxFailure:
        warning = "No sandbox works here, so the entry runs as a plain process, with your rights."
        print(warning, file=sys.stderr)
        return Plain()


def _result(
    options: argparse.Namespace, report: Report, exchanges: Sequence[Exchange], totals: list[dict[str, int]]
) -> dict[str, Any]:
    breakdown = report.outcome.seats[0] if report.outcome else NO_TOTALS
    return {
        "schema_version": 1,
        "submission_id": options.submission_id,
        "team_name": options.team_name,
        "status": report.status.value,
        "global_seeds": list(options.seeds),
        "replay_seed": options.replay_seed,
        "ticks": options.ticks,
        "score": breakdown["deliveries"],
        "score_breakdown": breakdown,
        "runtime_seconds": round(report.seconds, 6),
        "policy_time_seconds": round(sum(report.spent_seconds), 6),
        "layout_time_seconds": _seconds([each for each in exchanges if each.function == "create_layout"]),
        **({"error": str(report.fault)} if report.fault else {}),
        "seed_results": [_seed_result(options, exchanges, index, each) for index, each in enumerate(totals)],
    }


def _seed_result(
    options: argparse.Namespace, exchanges: Sequence[Exchange], index: int, totals: dict[str, int]
) -> dict[str, Any]:
    ticks = [each for each in exchanges if each.function == "act"]
    ticks = ticks[index * options.ticks : (index + 1) * options.ticks]
    return {
        "global_seed": options.seeds[index],
        "score": totals["deliveries"],
        "score_breakdown": totals,
        "runtime_seconds": round(ticks[-1].asked_at + ticks[-1].seconds - ticks[0].asked_at, 6),
        "policy_time_seconds": _seconds(ticks),
        "replay_saved": bool(options.replay_out) and index == options.seeds.index(options.replay_seed),
    }


def _seconds(exchanges: Sequence[Exchange]) -> float:
    return round(sum(exchange.seconds for exchange in exchanges), 6)
