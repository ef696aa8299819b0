"""Holding a recall, precision or accuracy to a least value, and saying why that fails."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from baobian.evaluation.goal import UnreachableGoalError
from baobian.evaluation.intervals import trials_needed, wilson

ROUNDING = 1e-9


class Proportion(NamedTuple):
    """A share of some weighted rows, for each of several cuts."""

    share: np.ndarray
    rows: np.ndarray  # the effective sample size (Kish 1965)

    @classmethod
    def of(cls, hits: Any, weight: Any, squared_weight: Any) -> "Proportion":
        return cls(ratio(hits, weight), ratio(weight**2, squared_weight))

    def values(self, lower_bound: bool) -> np.ndarray:
        """Return the shares, or the lower ends of their 95% intervals."""
        share = self.share.clip(0, 1)
        return wilson(share * self.rows, self.rows)[0] if lower_bound else share


@dataclass(frozen=True)
class Limit:
    """A least value that a measure, given for every cut, must have."""

    measure: str
    label: Any
    least: float
    proportion: Proportion
    lower_bound: bool

    def narrow(
        self, allowed: np.ndarray, n_rows: int
    ) -> tuple[np.ndarray, UnreachableGoalError | None]:
        """Return the `allowed` cuts that keep to the limit, or else the nearest and an error."""
        values = self.proportion.values(self.lower_bound)
        nearest = float(values[allowed].max())
        kept = allowed & (values >= min(self.least, nearest) - ROUNDING)
        if nearest >= self.least - ROUNDING:
            return kept, None
        needed = self._rows_needed(allowed, n_rows)
        if self.measure == "accuracy":
            code = "too_few_for_accuracy" if needed else "unreachable_accuracy"
        elif needed:
            code = "too_few_for_goal"
        elif values.max() >= self.least - ROUNDING:
            code = "unreachable_in_limits"
        else:
            code = "unreachable_goal"
        asked = {"measure": self.measure, "label": self.label, "least": self.least}
        error = UnreachableGoalError.of(
            code, **asked, nearest=_rounded_down(nearest), rows=n_rows, needed=needed
        )
        return kept, error.reaching(self.measure, nearest)

    def _rows_needed(self, allowed: np.ndarray, n_rows: int) -> int | None:
        """Return how many rows like these would lift some cut's lower end to the limit."""
        share, rows = np.broadcast_arrays(*self.proportion)
        above = allowed & (share > self.least + ROUNDING)
        if not above.any():
            return None
        growth = trials_needed(share[above], self.least) / rows[above]
        return int(np.ceil(n_rows * growth.min()))


def ratio(parts: Any, wholes: Any) -> np.ndarray:
    return np.asarray(parts / np.maximum(wholes, ROUNDING))


def _rounded_down(share: float) -> float:
    """Shorten a share so that asking for what is written succeeds."""
    return float(np.floor(share * 1000 + ROUNDING) / 1000)
