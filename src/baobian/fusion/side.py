"""Side columns as evidence: Bayes fills the gaps, then scores each value against the classes."""

from typing import Any

import numpy as np
import pandas as pd

from baobian._estimators.columns import as_nominal
from baobian.base.algorithm import CommentBatch
from baobian.fusion.impute.imputer import NaiveBayesImputer
from baobian.fusion.sources import Attribution, CrossFitting, Feature, Target
from baobian.fusion.streams import Streams

_MAX_VALUES, _MAX_BINS, _ROWS_PER_BIN = 1000, 64, 50
_PRIOR_ROWS = 4.0  # of average rows that each value starts with
_OTHER = -1  # a value too rare to have its own counts says nothing


class SideSource:
    """One score a column and output: how far the value moves the log-odds from the prior.

    A gap may itself say something (no likes shown means none), so a filled value starts from the
    evidence of that value when observed, and then keeps counts of its own.
    """

    @property
    def prior(self) -> np.ndarray:
        return np.ones(len(self.names))

    @property
    def features(self) -> list[Feature]:
        return [Feature("side", (at, at), name) for at, name in enumerate(self.names)]

    def fit(self, comments: CommentBatch, streams: Streams, training: CrossFitting) -> np.ndarray:
        side: pd.DataFrame = comments.side
        _, weights, folds, _ = training
        self.names = list(side)
        self.values = {name: _common_values(side[name]) for name in side if side[name].dtype == "O"}
        self.cuts = {name: _cuts(side[name]) for name in side if name not in self.values}
        self.imputer = NaiveBayesImputer().fit(as_nominal(self._familiar(side)))
        codes = self._code(side, self._fill(side))
        sizes = [len(self.values.get(name, ())) + len(self.cuts.get(name, ())) + 2 for name in side]
        tasks = [np.eye(each.max() + 1)[each] * weights[:, None] for each in training.tasks]

        def learn(rows: Any) -> list[np.ndarray]:
            return [
                np.dstack([_log_ratios(column, size, memberships[rows]) for memberships in tasks])
                for column, size in zip(codes[:, :, rows], sizes, strict=True)
            ]

        self.ratios = learn(slice(None))
        return np.concatenate([_look_up(learn(seen), codes[:, :, held]) for seen, held in folds])

    def score(self, comments: CommentBatch, streams: Streams) -> tuple[np.ndarray, bool]:
        return _look_up(self.ratios, self._code(comments.side, self._fill(comments.side))), False

    def attribute(
        self, comment: CommentBatch, streams: Streams, target: Target, weights: np.ndarray
    ) -> Attribution:
        row: pd.DataFrame = comment.side
        filled = self._fill(row)
        scores = _look_up(self.ratios, self._code(row, filled))[0, target.output]
        by_column = zip(self.names, (target.sign * weights * scores).tolist(), strict=True)
        guesses = filled.iloc[0][row.isna().iloc[0] & filled.iloc[0].notna()]
        return Attribution(side_columns=dict(by_column), filled=guesses.to_dict())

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

    def _code(self, side: pd.DataFrame, filled: pd.DataFrame) -> np.ndarray:
        """Return (columns, 2, rows): whether each cell was a gap, and its value or bin."""

        def code(name: str, column: pd.Series) -> np.ndarray:
            if name in self.values:
                return pd.Index(self.values[name], dtype=object).get_indexer(column)
            return np.where(column.isna(), _OTHER, np.searchsorted(self.cuts[name], column))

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
    observed = _proportions(counts[0] + _PRIOR_ROWS * prior)
    filled = _proportions(counts[1] + _PRIOR_ROWS * observed)
    ratios = np.log(np.stack([observed, filled]) / prior, dtype=np.float32)
    return np.diff(ratios) if len(prior) == 2 else ratios


def _proportions(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(axis=1, keepdims=True)


def _look_up(ratios: list[np.ndarray], codes: np.ndarray) -> np.ndarray:
    return np.stack([table[*column] for table, column in zip(ratios, codes, strict=True)], axis=2)
