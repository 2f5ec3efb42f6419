"""What is predicted, and the metrics that can score it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

MAX_MB = 256  # of a table, once it is unpacked
MAX_ROWS = 10_000_000
SCRIPT = "script"


class Measure(NamedTuple):
    title: str
    better: Literal["higher", "lower"]
    takes: Literal["labels", "scores", "probabilities", "numbers", "anything"]


MEASURES = {
    "accuracy": Measure("Accuracy", "higher", "labels"),
    "balanced_accuracy": Measure("Balanced accuracy", "higher", "labels"),
    "f1": Measure("F1", "higher", "labels"),
    "f1_macro": Measure("Macro F1", "higher", "labels"),
    "f1_micro": Measure("Micro F1", "higher", "labels"),
    "quadratic_kappa": Measure("Quadratic kappa", "higher", "labels"),
    "roc_auc": Measure("ROC AUC", "higher", "scores"),
    "average_precision": Measure("Average precision", "higher", "scores"),
    "log_loss": Measure("Log loss", "lower", "probabilities"),
    "rmse": Measure("RMSE", "lower", "numbers"),
    "rmsle": Measure("RMSLE", "lower", "numbers"),
    "mae": Measure("MAE", "lower", "numbers"),
    "mape": Measure("MAPE", "lower", "numbers"),
    "r2": Measure("R\N{SUPERSCRIPT TWO}", "higher", "numbers"),
    "ndcg": Measure("NDCG", "higher", "numbers"),
    SCRIPT: Measure("Score", "higher", "anything"),
}


@dataclass(frozen=True, kw_only=True)
class Task:
    """The settings that decide how the answers are read, split and scored. `Predictions` describes them."""

    id_column: str = "id"
    target_column: str = "target"
    metric: str = "accuracy"
    split_column: str = ""
    private_share: float = 0
    group_column: str = ""
    positive_label: str = ""
    other_labels: tuple[str, ...] = ()
    top_k: int = 0
    seed: str = ""

    @property
    def takes(self) -> str:
        return MEASURES[self.metric].takes
