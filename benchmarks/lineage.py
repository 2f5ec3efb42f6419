"""How often lineage names the wrong parent of a near-copy, in a simulated event."""

import random
import re
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figure import Figure
from challenges.contracts.submission_kind import Entry
from challenges.runtime.driver import Report
from challenges.warehouse.challenge import Warehouse
from podium import data
from scoring.values import Outcome

ENTRIES = 300
TEAMS = 16
NUMBER = re.compile(r"(?<![\w.])\d+(?![\w.])")


def figures() -> Iterator[Figure]:
    planner, dice = Warehouse.examples[-1].read_text(), random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        data.prepare(Path(folder))
        for text in (planner, f"{planner}TABLE = {[dice.randrange(1000) for _ in range(8000)]}\n"):
            wrong, seconds = _simulate(f"event-{len(text)}", text, dice)
            label = f"wrong parents of {ENTRIES} near-copies of {len(text) // 1000} KB"
            yield Figure(label, 100 * wrong / ENTRIES, "%", at_most=2)
            yield Figure(
                "  CPU time of an upload, with its inference", 1000 * statistics.median(seconds), "ms"
            )


def _simulate(slug: str, first: str, dice: random.Random) -> tuple[int, list[float]]:
    """Of ten entries, seven copy the record, two their team's last entry, and one any entry."""
    from competitions.judging import runs
    from competitions.setup.competition_file import Definition
    from competitions.setup.definitions import create_competition
    from competitions.submissions import intake
    from competitions.teams import registration

    competition = create_competition(Definition.load("frontier").model_copy(update={"slug": slug}))
    competition.phases.update(cooldown_seconds=0)
    entrants = [registration.create_team(competition, f"Team {number}")[0] for number in range(TEAMS)]
    texts, scores, latest, wrong, seconds = {0: first}, {0: 0}, dict[int, int](), 0, []
    for number in range(1, ENTRIES + 2):
        team, record = dice.choice(entrants), max(scores, key=scores.__getitem__)
        choices = [record, latest.get(team.pk, record), dice.randrange(min(1, number - 1), number)]
        [parent] = dice.choices(choices, [7, 2, 1])
        texts[number], latest[team.pk] = _edited(texts[parent], dice), number
        scores[number] = scores[parent] + dice.randint(-20, 10) if parent else 1000
        started = time.process_time()
        submission, _ = intake.submit(team, Entry("entry.py", texts[number].encode()))
        seconds.append(time.process_time() - started)
        wrong += list(submission.parent_links.values_list("parent__number", flat=True)) != [parent] * bool(
            parent
        )
        metrics = {metric.name: scores[number] for metric in Warehouse.metrics}
        while run := runs.claim():
            runs.finish(run, Report(outcome=Outcome(metrics)))
    return wrong, seconds


def _edited(text: str, dice: random.Random) -> str:
    """With one to three numbers changed, and sometimes a new line."""
    for _ in range(dice.randint(1, 3)):
        found = dice.choice(list(NUMBER.finditer(text)))
        text = f"{text[: found.start()]}{dice.randrange(1000)}{text[found.end() :]}"
    return text + f"WEIGHT_{dice.randrange(1000)} = {dice.randrange(100)}\n" * (dice.random() < 0.3)
