"""The parts of a bundle that are settings of its challenge."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class BoardColumn(Part):
    key: str
    title: str = ""
    better: Literal["higher", "lower"] = "higher"
    decimals: int = Field(default=2, ge=0, le=15)
    hidden: bool = False
    computation: Literal["", "sum", "avg", "min", "max"] = ""
    of: tuple[str, ...] = ()  # the keys of the columns that it is computed from


class PhaseRules(Part):
    tasks: tuple[int, ...] = Field(default=(0,), min_length=1)
    seconds: float = Field(default=600, gt=0, le=1e7)
    hide_output: bool = False
    results_only: bool = False


class Solution(Part):
    name: str
    tasks: tuple[int, ...] = Field(min_length=1)


def dataset_name(part: str, index: int) -> str:
    """Return the name under which a part of a task, phase or solution is stored, as in "input_data-0"."""
    return f"{part}-{index}"
