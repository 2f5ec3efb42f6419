"""A competition's prediction problems, with their answers."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from challenges.contracts.faults import ChallengeError
from challenges.files.cache import cached_folder, digest_of
from challenges.files.sheet import SheetError
from challenges.predictions.challenge import ANSWERS, EXAMPLE, MAIN, TEST, TRIAL, Predictions, trial_answers
from challenges.predictions.task import SCRIPT
from competitions.judging.provisioning import folder_of
from competitions.models import Competition, Dataset, Problem
from sandboxing.files import walk, write_tree
from scoring.plugin import SettingsError

if TYPE_CHECKING:
    from challenges.predictions.answers import Answers

AUDIENCES = {  # those that each dataset may have, the usual one first
    ANSWERS: ("hidden",),
    SCRIPT: ("hidden", "public"),
    TEST: ("entries", "public"),
    TRIAL: ("public",),
}
STARTER = b'''"""Usage: main.py TEST_FOLDER OUTPUT_FILE. This folder can also have modules and weights."""

import shutil
import sys
from pathlib import Path

# Replace this with your model. The trial's folder has its own answers, and the real test's has none.
known = sorted(Path(sys.argv[1]).glob("answers.*"))
shutil.copy(known[0] if known else "sample_submission.csv", sys.argv[2])
'''


@dataclass(frozen=True)
class PredictionProblem:
    problem: Problem
    challenge: Predictions

    @cached_property
    def datasets(self) -> dict[str, Dataset]:
        return {each.name: each for each in self.problem.datasets.all()}

    @cached_property
    def answers(self) -> "Answers":
        """Raises SheetError."""
        from challenges.predictions.answers import Answers

        task = self.challenge.task(split_seed(self.problem.competition))
        return Answers.load(folder_of(self.datasets[ANSWERS]), task)

    @property
    def missing(self) -> list[str]:
        """The datasets that the settings need, and that it lacks."""
        needed = [ANSWERS, *[SCRIPT] * (self.challenge.metric == SCRIPT), *[TEST] * self.challenge.runs_code]
        return [name for name in needed if name not in self.datasets]

    @property
    def is_example(self) -> bool:
        example = (EXAMPLE / ANSWERS / "answers.csv").read_bytes()
        if ANSWERS not in self.datasets or self.datasets[ANSWERS].size > 100 * len(example):
            return False
        return any(path.read_bytes() == example for _, path in walk(folder_of(self.datasets[ANSWERS])))

    def starter(self) -> Path:
        """Return the simplest entry that is valid: the sample submission, or code that writes it."""
        if not self.challenge.runs_code:
            return self.answers.sample
        files = {MAIN: STARTER, self.answers.sample.name: self.answers.sample.read_bytes()}

        def make(draft: Path) -> None:
            draft.mkdir()
            write_tree(draft / "entry", files.items())

        return cached_folder("starters", digest_of(str(self.answers.sample), STARTER), make) / "entry"

    def check(self) -> None:
        """Raise SettingsError if the answers do not fit the settings, or could leak."""
        from challenges.predictions.answers import PARTS, PRIVATE, PUBLIC, Answers

        for name, allowed in AUDIENCES.items():
            if name in self.datasets and self.datasets[name].audience not in allowed:
                raise SettingsError(f"The dataset {name} of {self.problem} needs the audience {allowed[0]}.")
        try:
            answers = self.answers
            if self.challenge.runs_code and TRIAL in self.datasets:
                Answers.load(trial_answers(folder_of(self.datasets[TRIAL])), self.challenge.task(None))
        except (SheetError, ChallengeError) as error:
            raise SettingsError(f"In the answers of {self.problem}: {error}") from None
        for part in (PUBLIC, PRIVATE):
            place, truth = f"The {PARTS[part]} part of {self.problem}", answers.truth[answers.parts == part]
            if len(truth) < 2:
                raise SettingsError(
                    f"{place} has {len(truth)} row(s), and needs two or more. Change the split."
                )
            if answers.task.takes == "scores" and len(set(truth.tolist())) < len(answers.labels):
                raise SettingsError(
                    f"{place} lacks a label, so {answers.task.metric} has no value. Change the split."
                )


def prediction_problems(competition: Competition) -> list[PredictionProblem]:
    challenges = competition.plugins.challenges
    pairs = ((each, challenges[each.slug]) for each in competition.problems.all())
    return [PredictionProblem(problem, each) for problem, each in pairs if isinstance(each, Predictions)]


def complete_problems(competition: Competition) -> list[PredictionProblem]:
    return [each for each in prediction_problems(competition) if not each.missing]


def split_seed(competition: Competition) -> str:
    """Return the first phase's hidden seeds. With its own, a later phase would make private rows public."""
    return ",".join(competition.phases.all()[0].seeds)
