"""Scores predictions with scikit-learn, on a part of the answers and on resamples of that part."""

import hashlib
import math
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn import metrics

from challenges.predictions.answers import Answers

PLAIN = {
    "accuracy": metrics.accuracy_score,
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "f1_macro": partial(metrics.f1_score, average="macro"),
    "f1_micro": partial(metrics.f1_score, average="micro"),
    "quadratic_kappa": partial(metrics.cohen_kappa_score, weights="quadratic"),
    "rmse": metrics.root_mean_squared_error,
    "rmsle": metrics.root_mean_squared_log_error,
    "mae": metrics.mean_absolute_error,
    "mape": metrics.mean_absolute_percentage_error,
    "r2": metrics.r2_score,
}


def score(answers: Answers, predicted: Any, part: int) -> float | None:
    """Return the score on a part, or None if the metric has no value there, as ROC AUC on one label."""
    rows = np.flatnonzero(answers.parts == part)
    return _score(answers, predicted, rows, None if answers.groups is None else answers.groups[rows])


def resampled(answers: Answers, predicted: Any, part: int, count: int) -> Iterator[float | None]:
    """Yield the scores on resamples of the part's rows or groups. Every entry gets the same resamples."""
    rows = np.flatnonzero(answers.parts == part)
    units = np.arange(len(rows)) if answers.groups is None else answers.groups[rows]
    rows, sizes = rows[units.argsort(kind="stable")], np.unique(units, return_counts=True)[1]
    starts = sizes.cumsum() - sizes
    random = np.random.default_rng(list(hashlib.sha256(answers.task.seed.encode()).digest()))
    for _ in range(count):
        drawn = random.integers(len(sizes), size=len(sizes))
        groups = np.repeat(np.arange(len(drawn)), lengths := sizes[drawn])
        offsets = np.arange(len(groups)) - (lengths.cumsum() - lengths)[groups]
        yield _score(
            answers,
            predicted,
            rows[starts[drawn][groups] + offsets],
            None if answers.groups is None else groups,
        )


def _score(answers: Answers, predicted: Any, rows: Any, groups: Any) -> float | None:
    with warnings.catch_warnings(action="ignore"):
        try:
            value = float(_measure(answers, answers.truth[rows], predicted[rows], groups))
        except ValueError:
            return None
    return value if math.isfinite(value) else None


def _measure(answers: Answers, truth: Any, predicted: Any, groups: Any) -> Any:
    labels, is_binary = np.arange(len(answers.labels)), predicted.ndim == 1
    match answers.task.metric:
        case "f1":
            return metrics.f1_score(truth == answers.positive, predicted == answers.positive)
        case "log_loss" if is_binary:
            return metrics.log_loss(truth == answers.positive, predicted, labels=[False, True])
        case "log_loss":
            return metrics.log_loss(truth, predicted, labels=labels)
        case "roc_auc" if is_binary:
            return metrics.roc_auc_score(truth == answers.positive, predicted)
        case "roc_auc":
            return metrics.roc_auc_score(truth, predicted, multi_class="ovr", labels=labels)
        case "average_precision":
            return metrics.average_precision_score(
                truth == answers.positive if is_binary else truth[:, None] == labels, predicted
            )
        case "ndcg":
            return _ndcg(
                truth,
                predicted,
                np.zeros(len(truth)) if groups is None else groups,
                answers.task.top_k or None,
            )
    return PLAIN[answers.task.metric](truth, predicted)


def _ndcg(truth: Any, predicted: Any, groups: Any, top_k: int | None) -> Any:
    """Return the mean over the groups. scikit-learn takes only lists of one length, above 1, at a time."""
    order, sizes = groups.argsort(kind="stable"), np.unique(groups, return_counts=True)[1]
    total = 0.0
    for size in np.unique(sizes):
        rows = order[np.repeat(sizes, sizes) == size].reshape(-1, size)
        total += (
            (truth[rows] > 0).sum()
            if size == 1
            else len(rows) * metrics.ndcg_score(truth[rows], predicted[rows], k=top_k)
        )
    return total / len(sizes)
