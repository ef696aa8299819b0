"""Side columns as evidence: Bayes fills the gaps, then scores each value against the classes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from baobian.impute.imputer import NaiveBayesImputer

_MAX_VALUES, _MAX_BINS, _ROWS_PER_BIN = 1000, 64, 50
_PRIOR_ROWS = 4.0  # of average rows that each value starts with
_OTHER = -1  # a value too rare to have its own counts says nothing


class SideEvidence:
    """One score a column and output: how far the value moves the log-odds from the prior.

    A gap may itself say something (no likes shown means none), so a filled value starts from the
    evidence of that value when observed, and then keeps counts of its own.
    """

    def fit(
        self,
        side: pd.DataFrame,
        classes: np.ndarray,
        weights: np.ndarray,
        folds: Iterable[tuple[np.ndarray, np.ndarray]],
    ) -> np.ndarray:
        """Learn from all rows, and return the scores of the held-out rows of each fold in turn."""
        self.names = list(side)
        self.values = {name: _common_values(side[name]) for name in side if side[name].dtype == "O"}
        self.cuts = {name: _cuts(side[name]) for name in side if name not in self.values}
        self.imputer = NaiveBayesImputer().fit(self._familiar(side))
        codes = self._code(side)
        sizes = [len(self.values.get(name, ())) + len(self.cuts.get(name, ())) + 2 for name in side]
        memberships = np.eye(classes.max() + 1)[classes] * weights[:, None]

        def learn(rows: Any) -> list[np.ndarray]:
            columns = zip(codes[:, :, rows], sizes, strict=True)
            return [_log_ratios(column, size, memberships[rows]) for column, size in columns]

        self.ratios = learn(slice(None))
        return np.concatenate([_look_up(learn(seen), codes[:, :, held]) for seen, held in folds])

    def scores(self, side: pd.DataFrame) -> np.ndarray:
        """Return (comments, outputs, columns)."""
        return _look_up(self.ratios, self._code(side))

    def filled_values(self, row: pd.DataFrame) -> dict[str, Any]:
        """Return what the gaps of a single row are filled with."""
        cells = self._fill(row).iloc[0]
        return cells[row.isna().iloc[0] & cells.notna()].to_dict()

    def values_scoring(self, name: str, output: int, low: float, high: float) -> list[str]:
        """Return a nominal column's values whose score lies in a range, the commonest first."""
        if name not in self.values:
            return []
        scores = self.ratios[self.names.index(name)][0, :-2, output]
        return [self.values[name][at] for at in np.flatnonzero((low < scores) & (scores <= high))]

    def _fill(self, side: pd.DataFrame) -> pd.DataFrame:
        """A row with no side value at all is left alone: there is nothing to go by."""
        gaps = side.isna().to_numpy()
        gaps = gaps & ~gaps.all(axis=1, keepdims=True)
        if not gaps.any():
            return side
        guesses = self.imputer.transform(self._familiar(side))
        return side.mask(gaps, guesses.astype(side.dtypes.to_dict()))

    def _familiar(self, side: pd.DataFrame) -> pd.DataFrame:
        familiar = side.copy()
        for name, values in self.values.items():
            familiar[name] = side[name].where(side[name].isin(values))
        return familiar

    def _code(self, side: pd.DataFrame) -> np.ndarray:
        """Return (columns, 2, rows): whether each cell was a gap, and its value or bin."""

        def code(name: str, column: pd.Series) -> np.ndarray:
            if name in self.values:
                return pd.Index(self.values[name], dtype=object).get_indexer(column)
            return np.where(column.isna(), _OTHER, np.searchsorted(self.cuts[name], column))

        filled = self._fill(side)
        return np.array([(side[name].isna(), code(name, filled[name])) for name in side], np.int64)


def _common_values(column: pd.Series) -> list[str]:
    counts = column.value_counts().head(_MAX_VALUES)
    return counts.index[counts > 1].tolist()


def _cuts(column: pd.Series) -> np.ndarray:
    numbers = column.dropna().to_numpy()
    bins = np.clip(len(numbers) // _ROWS_PER_BIN, 2, _MAX_BINS)
    return np.unique(np.quantile(numbers, np.arange(1, bins) / bins)) if len(numbers) else numbers


def _log_ratios(codes: np.ndarray, size: int, memberships: np.ndarray) -> np.ndarray:
    """Return (observed or filled, values, outputs): log P(class | value) - log P(class)."""
    prior = (memberships.sum(axis=0) + 1) / (memberships.sum() + memberships.shape[1])
    counts = np.zeros((2, size, len(prior)))
    np.add.at(counts, tuple(codes), memberships)
    counts[0, _OTHER] = 0
    observed = _shares(counts[0] + _PRIOR_ROWS * prior)
    filled = _shares(counts[1] + _PRIOR_ROWS * observed)
    ratios = np.log(np.stack([observed, filled]) / prior, dtype=np.float32)
    return np.diff(ratios) if len(prior) == 2 else ratios


def _shares(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(axis=1, keepdims=True)


def _look_up(ratios: list[np.ndarray], codes: np.ndarray) -> np.ndarray:
    return np.stack([table[*column] for table, column in zip(ratios, codes, strict=True)], axis=2)
