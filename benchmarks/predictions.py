"""A large file of predictions from upload to board, beside pandas and scikit-learn alone."""

import gzip
import io
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
import psutil
from sklearn.metrics import roc_auc_score

from benchmarks import cluster
from benchmarks.figure import Figure, interleaved
from challenges.files.archive import pack
from challenges.predictions.task import MAX_MB
from podium.client import ApiError, Client
from sandboxing.contract import MB

FEW, MANY, ROUNDS = 100_000, 1_000_000, 7


def figures() -> Iterator[Figure]:
    with cluster.running(is_scaled=False) as running:
        running.serve(1)
        running.add_workers(1)
        seconds, memory = {}, {}
        for rows in (1000, FEW, MANY):
            answers, file = _files(rows, running.folder)
            with closing(_team(running, rows, answers)) as client:
                _scored(client, file)  # the worker's imports
                times = interleaved(ROUNDS, lambda: _scored(client, file), lambda: _alone(answers, file))  # noqa: B023
                seconds[rows], alone = map(median, times)
                memory[rows] = _peak_mb(running)
                if rows == MANY:
                    yield Figure(f"pandas and scikit-learn read, join and score {MANY:,} rows", alone, "s")
                    yield Figure("Podium, from upload to board", seconds[rows], "s")
                    yield Figure("their ratio", seconds[rows] / alone, "x", 2)
                    yield Figure(
                        "the peak memory of the web process and the slot together", memory[rows], "MB", 1024
                    )
                    yield from _refusals(client, running.folder)
        yield Figure(
            f"the time for {MANY:,} rows over that for {FEW:,}", seconds[MANY] / seconds[FEW], "x", 10
        )
        yield Figure("the same for memory", memory[MANY] / memory[FEW], "x", 10)


def _files(rows: int, folder: Path) -> tuple[Path, Path]:
    """The predictions are in another order than the answers."""
    random, paths = np.random.default_rng(rows), (folder / f"answers-{rows}.csv", folder / f"mine-{rows}.csv")
    truth = pd.DataFrame({"id": np.arange(rows), "target": random.integers(2, size=rows)})
    truth.to_csv(paths[0], index=False)
    guessed = truth.assign(target=(truth.target + 3 * random.random(rows)) / 4)
    guessed.sample(frac=1, random_state=1).to_csv(paths[1], index=False)
    return paths


def _team(running: cluster.Cluster, rows: int, answers: Path) -> Client:
    from competitions.setup.competition_file import DatasetDefinition, Definition
    from competitions.setup.definitions import create_competition
    from competitions.teams.registration import create_team

    definition = Definition.load("predictions")
    definition.slug, definition.phases[0].daily_limit = f"of-{rows}", 0
    own = {
        "settings": {"metric": "roc_auc"},
        "datasets": [DatasetDefinition(name="answers", path=str(answers))],
    }
    definition.problems[0] = definition.problems[0].model_copy(update=own)
    return Client(running.address, definition.slug, create_team(create_competition(definition), "Team")[1])


def _scored(client: Client, file: Path) -> None:
    """The board changes in the transaction that ends the submission."""
    from competitions.models import Submission

    sent = Submission.objects.filter(competition__slug=client.competition, number=client.submit(file)["id"])
    while sent.filter(status__in=Submission.UNFINISHED).exists():
        time.sleep(0.02)
    assert client.read("leaderboard/")["tables"]["standings"]["rows"][0]["score"] > 0.7


def _alone(answers: Path, file: Path) -> None:
    joined = pd.read_csv(answers).merge(pd.read_csv(file), on="id", validate="one_to_one")
    roc_auc_score(joined.target_x, joined.target_y)


def _peak_mb(running: cluster.Cluster) -> float:
    [web], [worker] = cluster.children(running.server, "web"), cluster.children(running.workers[0], "worker")
    return sum(_peak_kb(each) for each in (web, *worker.children())) / 1024


def _peak_kb(process: psutil.Process) -> int:
    return int(Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2].split()[0])


def _refusals(client: Client, folder: Path) -> Iterator[Figure]:
    content = b"id,target\n" + b"1,0.5\n" * (MAX_MB * MB // 5)
    with gzip.GzipFile(fileobj=(packed := io.BytesIO()), mode="wb", compresslevel=1) as file:
        file.write(content)
    for name, each in (("large.csv.gz", packed.getvalue()), ("large.zip", pack([("a.csv", content)]))):
        (folder / name).write_bytes(each)
        started = time.perf_counter()
        with suppress(ApiError):
            client.submit(folder / name)
            raise AssertionError(f"{name} was accepted.")
        yield Figure(
            f"refusing {name}, which unpacks to {len(content) // MB} MiB",
            time.perf_counter() - started,
            "s",
            2,
        )
