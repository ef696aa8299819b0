"""What a user wants of an operating point, checked and put in terms of class numbers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from baobian.errors import InputError
from baobian.evaluation.sample import class_index


class UnreachableGoalError(InputError):
    """No operating point meets the goal. `nearest` holds what can be had instead."""

    def __init__(self, message: str, nearest: dict[str, float] | None = None) -> None:
        super().__init__(message)
        self.nearest = nearest or {}


@dataclass(frozen=True, eq=False)
class Goal:
    """Limits to keep to, and what to make the best of within them."""

    labels: list[Any]
    target: int  # the class whose threshold moves
    min_recall: dict[int, float] = field(default_factory=dict)
    min_precision: dict[int, float] = field(default_factory=dict)
    max_flagged: float | None = None  # the share of rows that may be named `target`
    f_beta: float | None = None
    costs: np.ndarray | None = None
    min_accuracy: float | None = None
    prevalence: dict[int, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        limited = {*self.min_recall, *self.min_precision}
        if len(self.labels) > 2 and limited - {self.target}:
            names = [self.labels[index] for index in sorted(limited | {self.target})]
            raise InputError.of("goal_for_several_classes", labels=names)
        if self.f_beta is not None and self.costs is not None:
            raise InputError("The best F-beta and the lowest cost are different goals. Give one.")
        if (
            not (self.moves_threshold or self.min_accuracy or self.prevalence)
            and self.costs is None
        ):
            raise InputError.of("no_goal")

    @property
    def moves_threshold(self) -> bool:
        return bool(self.min_recall or self.min_precision or self.max_flagged or self.f_beta)

    def to_dict(self) -> dict[str, Any]:
        def named(shares: dict[int, float]) -> dict[Any, float]:
            return {self.labels[index]: share for index, share in shares.items()}

        parts = {
            "min_recall": named(self.min_recall),
            "min_precision": named(self.min_precision),
            "max_flagged": self.max_flagged,
            "f_beta": self.f_beta,
            "costs": None if self.costs is None else self.costs.tolist(),
            "min_accuracy": self.min_accuracy,
            "prevalence": named(self.prevalence),
        }
        return {name: part for name, part in parts.items() if part}


def read_share(value: Any, name: str) -> float:
    if not isinstance(value, Real) or not 0 < float(value) <= 1:
        raise InputError(f"{name} must be above 0 and at most 1, such as 0.95, not {value!r}.")
    return float(value)


def read_positive(value: Any, name: str) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise InputError(f"{name} must be a number above 0, not {value!r}.")
    return float(value)


def read_shares(given: Any, name: str, labels: list[Any], default: int) -> dict[int, float]:
    """Read {label: share}, or a bare share, which is that of the class `default`."""
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        return {default: read_share(given, name)}
    return {class_index(label, labels): read_share(share, name) for label, share in given.items()}


def read_costs(given: Any, labels: list[Any]) -> np.ndarray:
    """Return the cost of each predicted class (column) for each true class (row).

    `given` is that matrix, a data frame of it, or a mapping from a (true, predicted) pair, or from
    a label for every way of missing it. A mistake that is not mentioned costs 1.

    >>> read_costs({"差评": 10}, ["好评", "差评"]).tolist()
    [[0.0, 1.0], [10.0, 0.0]]
    """
    if isinstance(given, pd.DataFrame):
        given = {(row, column): given.at[row, column] for row in given.index for column in given}
    if isinstance(given, Mapping):
        cells = (1 - np.eye(len(labels))).astype(object)
        for key, cost in sorted(given.items(), key=lambda item: isinstance(item[0], tuple)):
            if isinstance(key, tuple):
                cells[class_index(key[0], labels), class_index(key[1], labels)] = cost
            else:
                missed = class_index(key, labels)
                cells[missed, np.arange(len(labels)) != missed] = cost
    else:
        cells = np.array(given, dtype=object)
    if cells.shape != (len(labels),) * 2:
        raise InputError(
            f"A cost matrix needs a row and a column for each of the {len(labels)} classes, but "
            f"its shape is {cells.shape}. Or give {{label: the cost of missing it}}."
        )
    for cost in cells.flat:
        if not isinstance(cost, Real) or not 0 <= float(cost) < np.inf:
            raise InputError(f"A cost must be a number, 0 or above, not {cost!r}.")
    return cells.astype(float)
