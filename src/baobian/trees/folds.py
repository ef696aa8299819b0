"""Holding training rows out, for the trees that check themselves as they learn."""

import numpy as np
from scipy import sparse

from baobian.tabular.estimator import Dataset


def held_out_weights(data: Dataset, n_folds: int) -> np.ndarray:
    """Return the weight of each row that each fold holds out, as (folds, rows).

    The rows are laid end to end, class by class, and dealt out one unit of weight at a time.
    So the folds are stratified, the order of the rows does not matter, and a row of weight 2
    fares as two copies of it would.
    """
    cells = sparse.csr_array(data.cells, copy=True)
    cells.data = np.nan_to_num(cells.data, nan=np.pi)
    mixers = np.random.default_rng(0).normal(size=cells.shape[1])
    shuffled = np.modf(1e4 * np.sin(cells @ mixers))[0]
    order = np.lexsort((shuffled, data.classes))

    unit = min(1.0, data.weights.mean())
    rounds, rest = np.divmod(np.append(0, np.cumsum(data.weights[order] / unit)), n_folds)
    dealt = rounds + np.clip(rest - np.arange(n_folds)[:, None], 0, 1)
    held_out = np.empty((n_folds, len(order)))
    held_out[:, order] = unit * np.diff(dealt)
    return np.clip(held_out, 0, data.weights)
