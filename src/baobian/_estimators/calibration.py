"""Turning scores that only rank the classes into probabilities."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from baobian._estimators.columns import Cells
from baobian._estimators.estimator import Dataset
from baobian._utils.folds import deal

FOLDS = 3


def merge_copies(data: Dataset) -> Dataset:
    """Return each distinct row once, with the weight of all its copies, in a fixed order.

    No copy can then vouch for another across folds, and neither the order of the rows nor the
    choice between repeating and weighting one can change what a solver finds.
    """
    cells = sparse.csr_array(data.cells)
    columns = cells.indices.astype(np.int64)
    keys = np.empty(len(data.classes), dtype=object)
    for row, (start, end) in enumerate(pairwise(cells.indptr)):
        keys[row] = data.classes[row], columns[start:end].tobytes(), cells.data[start:end].tobytes()
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    return replace(data.take(firsts), weights=np.bincount(groups, data.weights))


def inverse_temperature(data: Dataset, score: Callable[[Dataset, Cells], np.ndarray]) -> float:
    """Return the factor under which held-out scores are the best log-probabilities.

    `score(training, cells)` learns from the first and scores the second. One factor for all
    classes leaves every prediction as it was (Guo et al. 2017, "On calibration of modern neural
    networks").
    """
    present = np.flatnonzero(data.class_counts)
    # The only row of a class always trains, since nothing could be learnt to test on it.
    testable = np.flatnonzero(np.bincount(data.classes)[data.classes] > 1)
    if len(present) < 2 or not testable.size:
        return 1.0
    scores = np.empty((len(testable), len(present)))
    for held_out in deal(data.classes[testable], testable, min(FOLDS, len(testable))):
        held = testable[held_out > 0]
        training = data.take(np.setdiff1d(np.arange(len(data.classes)), held))
        scores[held_out > 0] = score(training, data.cells[held])[:, present]
    truth = np.searchsorted(present, data.classes[testable])
    return _best_factor(scores, truth, data.weights[testable])


def _best_factor(scores: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> float:
    spread = float(scores.std(axis=1).mean()) or 1.0
    # Label smoothing keeps the factor finite when every row is right (Platt 1999).
    smoothing = 2 / (len(truth) + 2)

    def loss(log_factor: float) -> float:
        logs = log_softmax(scores * (np.exp(log_factor) / spread), axis=1)
        right = logs[np.arange(len(truth)), truth]
        return -weights @ ((1 - smoothing) * right + smoothing * logs.mean(axis=1))

    return float(np.exp(minimize_scalar(loss, bounds=(-4, 5)).x)) / spread
