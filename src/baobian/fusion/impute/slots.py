"""Reducing each column to the few values or intervals that the imputer counts."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from baobian.fusion.impute.filling import GAP, SILENT

INTERVALS = 10
MAX_SLOTS = 2560  # all pairs are counted, which then takes 50 MB


@dataclass
class ColumnSlots:
    """The slots of one column: intervals of equal weight, or its commonest values."""

    centres: np.ndarray  # each slot's mean or value; NaN for the one that pools the rare values
    cuts: np.ndarray | None = None  # of a numeric column; a number on a cut falls below it
    places: np.ndarray | None = None  # of a nominal column, the slot of each value

    @classmethod
    def of_numbers(cls, numbers: np.ndarray, weights: np.ndarray) -> ColumnSlots:
        values, totals = _tally(numbers, weights)
        lasts = np.arange(len(values) - 1)  # the last value of each interval but the highest
        if len(values) > INTERVALS:
            shares = np.arange(1, INTERVALS) / INTERVALS
            lasts = np.intersect1d(lasts, np.searchsorted(totals.cumsum(), shares * totals.sum()))
        firsts = np.append(0, lasts + 1)
        means = np.add.reduceat(values * totals, firsts) / np.add.reduceat(totals, firsts)
        return cls(means, cuts=values[lasts] / 2 + values[lasts + 1] / 2)

    @classmethod
    def of_values(cls, codes: np.ndarray, weights: np.ndarray, limit: int) -> ColumnSlots:
        values, totals = _tally(codes, weights)
        places = np.full(int(values[-1]) + 2, SILENT)  # the last is for all later values
        centres = values
        if len(values) > limit:
            places[values.astype(int)] = limit - 1
            values = np.sort(values[np.argsort(-totals, kind="stable")[: limit - 1]])
            centres = np.append(values, np.nan)
        places[values.astype(int)] = np.arange(len(values))
        return cls(centres, places=places)

    def find(self, cells: np.ndarray, start: int) -> np.ndarray:
        """Return each cell's slot, counted from `start`."""
        if self.places is None:
            places = np.searchsorted(np.asarray(self.cuts), cells)
        else:
            places = self.places.take(np.nan_to_num(cells).astype(int), mode="clip")
        # The kernels index by these, and the arrays above may have come from a file.
        counted = (places >= 0) & (places < len(self.centres))
        return np.where(np.isnan(cells), GAP, np.where(counted, start + places, SILENT))


def value_limit(sizes: np.ndarray) -> int:
    """Return the most slots that a nominal column may have, if all columns are to fit."""
    wanted = np.where(sizes > 0, sizes, INTERVALS)
    limits = np.arange(INTERVALS, MAX_SLOTS + 1)
    fitting = np.minimum.outer(limits, wanted).sum(axis=1) <= MAX_SLOTS
    return int(limits[fitting].max(initial=INTERVALS))


def usual_cell(cells: np.ndarray, weights: np.ndarray, nominal: bool) -> float:
    """Return a column's most common value or its mean, and NaN if it is empty."""
    values, totals = _tally(cells, weights)
    if not values.size:
        return np.nan
    return float(values[totals.argmax()] if nominal else np.average(values, weights=totals))


def _tally(cells: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    known = ~np.isnan(cells) & (weights > 0)
    values, places = np.unique(cells[known], return_inverse=True)
    return values, np.bincount(places, weights[known])
