"""What a rule asks of one column."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import Any, TypeAlias

import numpy as np

from baobian.explanation import Language

_WORDS = {
    "en": {"among": "{} in {{{}}}", "comma": ", ", "known": "{} is known", "gap": "{} is missing"},
    "zh": {"among": "{} 属于 {{{}}}", "comma": "、", "known": "{} 有值", "gap": "{} 缺失"},
}
_OR_MISSING = {"en": "({} or missing)", "zh": "（{} 或缺失）"}


@dataclass(frozen=True)
class Condition:
    """A number above `low` and at most `high`, or a nominal value whose index is among `values`.

    `column` is the position of the column tested. With `or_missing`, a gap passes too.

    >>> (Condition(0, low=2.5) & Condition(0, high=10)).describe("价格")
    '2.5 < 价格 <= 10'
    """

    column: int
    low: float = -inf
    high: float = inf
    values: tuple[int, ...] | None = None
    or_missing: bool = False

    def __and__(self, other: Condition) -> Condition:
        values = self.values and tuple(sorted(set(self.values) & set(other.values or ())))
        return Condition(
            self.column,
            max(self.low, other.low),
            min(self.high, other.high),
            values,
            self.or_missing and other.or_missing,
        )

    def holds(self, cells: np.ndarray, tolerance: float) -> np.ndarray:
        """Test `cells` of this column. A number within `tolerance` of a bound counts as on it."""
        if self.values is None:
            met = (cells - self.low > tolerance) & (cells - self.high <= tolerance)
        else:
            met = np.isin(cells, self.values)
        return met | np.isnan(cells) if self.or_missing else met

    def describe(self, name: str, values: Sequence[Any] = (), lang: Language = "en") -> str:
        """Put it in words, given the name of the column and, if it is nominal, its values."""
        words = _WORDS[lang]
        if self.values == () or self.low >= self.high:
            return words["gap"].format(name)
        if self.values is not None:
            listed = words["comma"].join(str(values[index]) for index in self.values)
            text = (words["among"] if len(self.values) > 1 else "{} = {}").format(name, listed)
        elif self.low > -inf and self.high < inf:
            text = f"{self.low:.10g} < {name} <= {self.high:.10g}"
        elif self.low > -inf:
            text = f"{name} > {self.low:.10g}"
        elif self.high < inf:
            text = f"{name} <= {self.high:.10g}"
        else:
            text = words["known"].format(name)
        return _OR_MISSING[lang].format(text) if self.or_missing else text


Premise: TypeAlias = tuple[Condition, ...]
