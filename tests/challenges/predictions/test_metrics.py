"""Each metric, from the bytes of both files, equals scikit-learn's own on the plain values."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as reference

from challenges.predictions import metrics
from challenges.predictions.answers import PUBLIC, Answers
from challenges.predictions.predicted import read_predictions
from challenges.predictions.task import MEASURES, SCRIPT, Task

TWO, THREE, RATINGS = ["no", "yes"], ["cat", "dog", "eel"], [1, 2, 4, 10]


def ndcg(truth, predicted):
    groups = [np.arange(len(truth)) % 5 == group for group in range(5)]
    return np.mean([reference.ndcg_score([truth[each]], [predicted[each]], k=3) for each in groups])


CASES = [
    ("accuracy", THREE, reference.accuracy_score),
    ("balanced_accuracy", THREE, reference.balanced_accuracy_score),
    ("f1", TWO, partial(reference.f1_score, pos_label="yes")),
    ("f1_macro", THREE, partial(reference.f1_score, average="macro")),
    ("f1_micro", THREE, partial(reference.f1_score, average="micro")),
    ("quadratic_kappa", RATINGS, partial(reference.cohen_kappa_score, weights="quadratic")),
    ("roc_auc", TWO, reference.roc_auc_score),
    ("roc_auc", THREE, partial(reference.roc_auc_score, multi_class="ovr")),
    ("average_precision", TWO, partial(reference.average_precision_score, pos_label="yes")),
    ("average_precision", THREE, reference.average_precision_score),
    ("log_loss", TWO, reference.log_loss),
    ("log_loss", THREE, reference.log_loss),
    ("rmse", None, reference.root_mean_squared_error),
    ("rmsle", None, reference.root_mean_squared_log_error),
    ("mae", None, reference.mean_absolute_error),
    ("mape", None, reference.mean_absolute_percentage_error),
    ("r2", None, reference.r2_score),
    ("ndcg", None, ndcg),
]


def test_every_metric_has_a_case():
    assert {name for name, _, _ in CASES} == MEASURES.keys() - {SCRIPT}


@pytest.mark.parametrize(("name", "labels", "function"), CASES)
@settings(max_examples=6)
@given(seed=st.integers(0, 2**32), size=st.integers(12, 60))
def test_a_metric_equals_scikit_learns(tmp_path_factory, name, labels, function, seed, size):
    random, header = np.random.default_rng(seed), ["target"]
    truth = (
        np.array([*labels, *random.choice(labels, size)])[:size]
        if labels
        else random.integers(1, 50, size) / 4
    )
    if MEASURES[name].takes == "labels":
        predicted = random.choice(labels, size)
    elif labels and len(labels) > 2:
        predicted, header = random.dirichlet([1] * 3, size), labels
    else:
        predicted = random.random(size).round(2) * (1 if labels else 12)
    file = tmp_path_factory.mktemp("answers") / "answers.csv"
    file.write_text(
        "id,target,query\n" + "".join(f"{row},{each},q{row % 5}\n" for row, each in enumerate(truth))
    )
    rows = (",".join(map(str, [row, *np.ravel(predicted[row])])) for row in random.permutation(size))
    answers = Answers.load(file, Task(metric=name, group_column="query", top_k=3))
    read = read_predictions("\n".join([",".join(["id", *header]), *rows]).encode(), answers)
    assert metrics.score(answers, read, PUBLIC) == pytest.approx(function(truth, predicted), rel=1e-12)


def test_a_resample_takes_whole_groups_and_is_the_same_for_every_entry(tmp_path):
    (tmp_path / "a.csv").write_text("id,target,g\n1,0,a\n2,8,b\n3,0,a\n4,0,a")
    answers = Answers.load(tmp_path / "a.csv", Task(metric="mae", group_column="g", seed="s"))
    zeros, lower = (list(metrics.resampled(answers, np.full(4, each), PUBLIC, 40)) for each in (0.0, -1.0))
    assert (set(zeros), lower) == ({0, 2, 8}, [each + 1 for each in zeros])
