"""How likely a cell is in each class: by counting for nominal columns, as a normal for numeric."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from baobian._estimators.additive import class_totals, log_shares
from baobian._estimators.columns import Cells, each_column
from baobian._estimators.estimator import Dataset


@dataclass
class Frequencies:
    """The nominal columns' tables, end to end. Each has a slot for every value, then one for a gap.

    Rows are read as departures from each column's first value, which sparse cells leave out.
    """

    columns: np.ndarray
    starts: np.ndarray  # (columns + 1,) each column's first slot
    logs: np.ndarray  # (slots, classes) log P(value | class), and 0 for a gap

    @classmethod
    def of(cls, data: Dataset, columns: np.ndarray, alpha: float) -> Frequencies:
        starts = np.append(0, np.cumsum(data.schema.sizes[columns] + 1))
        tables = cls(columns, starts, np.zeros((starts[-1], data.n_classes)))
        departures = tables.departures(data.cells)
        counts = class_totals(departures, data.classes, data.weights, data.n_classes)
        class_counts = data.class_counts
        for start, gap in zip(starts, starts[1:] - 1, strict=False):
            counts[:, start] = np.maximum(class_counts - counts[:, start : gap + 1].sum(axis=1), 0)
            tables.logs[start:gap] = log_shares(counts[:, start:gap], alpha).T
        return tables

    def scores(self, cells: Cells) -> np.ndarray:
        firsts = self.logs[self.starts[:-1]]
        changes = self.logs - np.repeat(firsts, np.diff(self.starts), axis=0)
        return firsts.sum(axis=0) + self.departures(cells) @ changes

    def terms(self, cells: Cells) -> Iterator[tuple[int, np.ndarray]]:
        """Yield each column with its (rows, classes) log-likelihoods."""
        for place, codes in enumerate(each_column(cells[:, self.columns])):
            yield self.columns[place], self.logs[self._slots(codes, place)]

    def _slots(self, codes: np.ndarray, places: np.ndarray | int) -> np.ndarray:
        slots = np.where(np.isnan(codes), self.starts[places + 1] - 1, self.starts[places] + codes)
        return slots.astype(np.int64)

    def departures(self, cells: Cells) -> sparse.csr_array:
        """Return (rows, slots) marks for the cells that do not hold their column's first value."""
        stored = sparse.csr_array(cells[:, self.columns])
        slots = self._slots(stored.data, stored.indices)
        marks = (stored.data != 0).astype(np.float64)
        return sparse.csr_array((marks, slots, stored.indptr), (cells.shape[0], len(self.logs)))


@dataclass
class Normals:
    """A normal distribution for each class and numeric column (John and Langley 1995)."""

    columns: np.ndarray
    means: np.ndarray  # (columns, classes)
    deviations: np.ndarray  # (columns, classes)

    @classmethod
    def of(cls, data: Dataset, columns: np.ndarray) -> Normals:
        means = np.zeros((len(columns), data.n_classes))
        deviations = np.ones_like(means)
        for place, numbers in enumerate(each_column(data.cells[:, columns])):
            known = ~np.isnan(numbers)
            values = np.unique(numbers[known])
            if len(values) > 1:
                means[place], spread = _moments(
                    numbers[known], data.classes[known], data.weights[known], data.n_classes
                )
                # A class that shows one value may still vary by the step the column is recorded in.
                step = np.ptp(values) / (len(values) - 1)
                deviations[place] = np.maximum(spread, step / 6)
        varied = (np.ptp(means, axis=1) > 0) | (np.ptp(deviations, axis=1) > 0)
        return cls(columns[varied], means[varied], deviations[varied])

    def terms(self, cells: Cells) -> Iterator[tuple[int, np.ndarray]]:
        """Yield each column with its (rows, classes) log-likelihoods, less their constant."""
        for place, numbers in enumerate(each_column(cells[:, self.columns])):
            distances = (numbers[:, None] - self.means[place]) / self.deviations[place]
            logs = -(distances.clip(-1e100, 1e100) ** 2) / 2 - np.log(self.deviations[place])
            logs[np.isnan(numbers)] = 0
            yield self.columns[place], logs


def _moments(
    numbers: np.ndarray, classes: np.ndarray, weights: np.ndarray, n_classes: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return each class's mean and deviation. A class without rows takes the whole column's."""
    totals = np.bincount(classes, weights, n_classes)

    def class_means(terms: np.ndarray, otherwise: float) -> np.ndarray:
        sums = np.bincount(classes, weights * terms, n_classes)
        return np.divide(sums, totals, out=np.full(n_classes, otherwise), where=totals > 0)

    mean = np.average(numbers, weights=weights)
    variance = np.average((numbers - mean) ** 2, weights=weights)
    means = class_means(numbers, mean)
    return means, np.sqrt(class_means((numbers - means[classes]) ** 2, variance))
