"""What a user wants of an operating point, checked and put in terms of class numbers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd

from baobian._utils.frames import as_pandas, is_foreign
from baobian.errors import InputError
from baobian.evaluation.sample import class_index


class UnreachableGoalError(InputError):
    """No operating point meets the goal. `nearest` holds what can be had instead."""

    def __init__(self, message: str = "", nearest: dict[str, float] | None = None) -> None:
        super().__init__(message)
        self.nearest = nearest or {}

    def reaching(self, measure: str, nearest: float) -> Self:
        """Return this error, with `nearest` as what can be had of `measure`."""
        self.nearest = {measure: nearest}
        return self


@dataclass(frozen=True, eq=False)
class Goal:
    """Limits to keep to, and what to make the best of within them."""

    labels: list[Any]
    target: int  # the focus: with two classes, the one whose threshold moves
    min_recall: dict[int, float] = field(default_factory=dict)
    min_precision: dict[int, float] = field(default_factory=dict)
    max_flagged: float | None = None  # the share of rows that may be named `target`
    f_beta: float | None = None
    costs: np.ndarray | None = None
    min_accuracy: float | None = None
    prevalence: dict[int, float] = field(default_factory=dict)
    class_weights: tuple[float, ...] | None = None  # for `prevalence`, if they are known already
    thresholds: dict[int, float] = field(default_factory=dict)  # set outright
    lower_bound: bool = False  # whether a limit is on the lower end of its interval

    def check(self) -> None:
        """Refuse a goal that asks for nothing, or for things that exclude each other."""
        if self.f_beta is not None and self.costs is not None:
            raise InputError.of("beta_and_costs")
        if self.thresholds and self.moves_threshold:
            raise InputError.of("threshold_and_goal")
        if self.lower_bound and not (self.limits or self.min_accuracy):
            raise InputError.of("lower_bound_of_nothing")
        aims = (self.moves_threshold, self.min_accuracy, self.prevalence, self.thresholds)
        if not any(aims) and self.costs is None:
            raise InputError.of("no_goal")

    @property
    def moves_threshold(self) -> bool:
        return bool(self.min_recall or self.min_precision or self.max_flagged or self.f_beta)

    @property
    def limits(self) -> list[tuple[str, int, float]]:
        """The measure, class and least value of each recall and precision asked for."""
        wanted = {"recall": self.min_recall, "precision": self.min_precision}
        return [(name, *limit) for name, shares in wanted.items() for limit in shares.items()]

    @property
    def moved(self) -> list[int]:
        """The classes whose thresholds are to be found."""
        if len(self.labels) == 2:
            return [self.target] if self.moves_threshold or self.costs is not None else []
        focus = [self.target] if self.max_flagged or self.f_beta else []
        return list(dict.fromkeys([*focus, *self.min_recall]))

    @property
    def rejecting(self) -> list[int]:
        """The classes whose precision is reached by marking rows unsure, and is that of the rest.

        Among many classes, a row that is refused its likeliest has no good second choice. But a
        class whose rows must be few enough to read has to give some up.
        """
        capped = self.target if self.max_flagged else None
        return [index for index in self.min_precision if len(self.labels) > 2 and index != capped]

    def of_labels(self) -> Self:
        """Return this goal without the precisions that are left to `rejecting` alone."""
        unmoved = set(self.rejecting) - set(self.moved)
        kept = {index: least for index, least in self.min_precision.items() if index not in unmoved}
        return replace(self, min_precision=kept)

    def eased(self, gap: float) -> Self:
        """Return this goal with every least recall and precision lower by `gap`."""

        def lowered(shares: dict[int, float]) -> dict[int, float]:
            return {index: max(round(least - gap, 12), 0.0) for index, least in shares.items()}

        return replace(
            self, min_recall=lowered(self.min_recall), min_precision=lowered(self.min_precision)
        )

    def part_for(self, index: int) -> Self:
        """Return what is asked of one of several classes that move. By default, the best F1."""
        is_focus = index == self.target
        return replace(
            self,
            target=index,
            min_recall={at: least for at, least in self.min_recall.items() if at == index},
            min_precision={at: least for at, least in self.min_precision.items() if at == index},
            max_flagged=self.max_flagged if is_focus else None,
            f_beta=None if self.costs is not None else (is_focus and self.f_beta) or 1.0,
        )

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
            "threshold": named(self.thresholds),
            "lower_bound": self.lower_bound,
        }
        return {name: part for name, part in parts.items() if part}


def read_share(value: Any, measure: str) -> float:
    if not isinstance(value, Real) or not 0 < float(value) <= 1:
        raise InputError.of("not_a_share", measure=measure, value=value)
    return float(value)


def read_threshold(value: Any) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise InputError.of("not_a_threshold", value=value)
    return float(value)


def read_beta(value: Any) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise InputError.of("not_positive", name="Beta", value=repr(value))
    return float(value)


def by_class(given: Any, labels: list[Any], default: int) -> dict[int, Any]:
    """Read {label: value}, or a bare value, which is that of the class `default`."""
    if not isinstance(given, Mapping):
        return {} if given is None else {default: given}
    return {class_index(label, labels): value for label, value in given.items()}


def read_shares(given: Any, measure: str, labels: list[Any], default: int) -> dict[int, float]:
    shares = by_class(given, labels, default)
    return {index: read_share(share, measure) for index, share in shares.items()}


def read_costs(given: Any, labels: list[Any]) -> np.ndarray:
    """Return the cost of each predicted class (column) for each true class (row).

    `given` is that matrix, a data frame of it, or a mapping from a (true, predicted) pair, or from
    a label for every way of missing it. A mistake that is not mentioned costs 1.

    >>> read_costs({"差评": 10}, ["好评", "差评"]).tolist()
    [[0.0, 1.0], [10.0, 0.0]]
    """
    if is_foreign(given) and isinstance(given := as_pandas(given), pd.DataFrame):
        given = given.rename(index=dict(enumerate(given.columns)))  # its rows have no names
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
        raise InputError.of("cost_matrix_shape", classes=len(labels), shape=cells.shape)
    for cost in cells.flat:
        if not isinstance(cost, Real) or not 0 <= float(cost) < np.inf:
            raise InputError.of("not_a_cost", value=cost)
    return cells.astype(float)
