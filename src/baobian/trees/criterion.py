"""Information gain and split information of the best test on each column (Quinlan 1993, 1996).

Entropies are in bits and multiplied by their weight, which makes each a sum of x log x.
"""

from typing import NamedTuple

import numpy as np

from baobian._utils.compiled import kernel, subroutine
from baobian.trees.routing import TOLERANCE
from baobian.trees.sample import SortedColumns

DISTINCT = 1e-5  # no cut falls between two values this close
MAX_MIN_SIDE = 25.0


class Criterion(NamedTuple):
    classes: np.ndarray  # (training rows,)
    n_values: np.ndarray  # (columns,) 0 if numeric
    xlogx: np.ndarray  # from `xlogx_table`
    min_leaf_weight: float
    wary_of_cuts: bool  # whether a cut needs sizeable sides, and pays for the choice it had


class SplitScores(NamedTuple):
    """One entry for each of a sample's sorted columns."""

    gains: np.ndarray  # bits per row; NaN where the column offers no test
    split_information: np.ndarray
    cuts: np.ndarray


def xlogx_table(limit: int) -> np.ndarray:
    """Tabulate x log x for whole numbers, as weights are until a row is shared out."""
    counts = np.arange(limit + 1.0)
    return counts * np.log2(np.maximum(counts, 1))


@subroutine
def _xlogx(x: float, table: np.ndarray) -> float:
    whole = int(x)
    if whole == x and 0 <= whole < len(table):
        return table[whole]
    return x * np.log2(x) if x >= TOLERANCE else 0.0


@subroutine
def _total(counts: np.ndarray) -> float:
    total = 0.0
    for index in range(len(counts)):
        total += counts[index]
    return total


@subroutine
def _entropy(counts: np.ndarray, table: np.ndarray) -> float:
    entropy = _xlogx(_total(counts), table)
    for index in range(len(counts)):
        entropy -= _xlogx(counts[index], table)
    return entropy


@kernel
def score_columns(
    criterion: Criterion,
    cells: SortedColumns,
    n_rows: int,
    weights: np.ndarray,
    class_counts: np.ndarray,
    scores: SplitScores,
    work: np.ndarray,  # (4, classes)
) -> None:
    """Fill in `scores` for a node of `n_rows` rows. `weights` is indexed by training row."""
    n_classes, weight, table = len(class_counts), _total(class_counts), criterion.xlogx
    known, zeros, left, terms = work[0], work[1], work[2], work[3]
    for index in range(len(cells.columns)):
        start, end = cells.starts[index], cells.starts[index + 1]
        has_zeros = end - start < n_rows
        for label in range(n_classes):
            known[label] = zeros[label] = class_counts[label]
            left[label] = terms[label] = 0.0
        if has_zeros:
            for row in cells.rows[start:end]:
                zeros[criterion.classes[row]] -= weights[row]
        while end > start and np.isnan(cells.values[end - 1]):
            end -= 1
            known[criterion.classes[cells.rows[end]]] -= weights[cells.rows[end]]

        values, rows = cells.values[start:end], cells.rows[start:end]
        zero_counts = zeros if has_zeros else zeros[:0]
        if criterion.n_values[cells.columns[index]]:
            gain, branches = _score_values(
                criterion, values, rows, weights, known, zero_counts, left
            )
        else:
            gain, branches, scores.cuts[index] = _score_cuts(
                criterion, values, rows, weights, weight, known, zero_counts, left, terms
            )
        scores.gains[index] = gain / weight
        if not np.isnan(gain):
            branches += _xlogx(weight - _total(known), table)  # the gaps are one more branch
            scores.split_information[index] = (_xlogx(weight, table) - branches) / weight


@subroutine
def _score_values(
    criterion: Criterion,
    values: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    known: np.ndarray,
    zeros: np.ndarray,
    counts: np.ndarray,
) -> tuple[float, float]:
    """Return the gain of one branch for each value, and the sum of x log x over their weights."""
    table, enough = criterion.xlogx, criterion.min_leaf_weight - TOLERANCE
    gain = _entropy(known, table) - _entropy(zeros, table)
    branches, n_large = _xlogx(_total(zeros), table), int(_total(zeros) > max(enough, TOLERANCE))
    for cell in range(len(values)):
        counts[criterion.classes[rows[cell]]] += weights[rows[cell]]
        if cell + 1 == len(values) or values[cell + 1] != values[cell]:
            gain -= _entropy(counts, table)
            branches += _xlogx(_total(counts), table)
            n_large += _total(counts) > enough
            counts[:] = 0.0
    return gain if n_large >= 2 else np.nan, branches


@subroutine
def _score_cuts(
    criterion: Criterion,
    values: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    weight: float,
    known: np.ndarray,
    zeros: np.ndarray,
    left: np.ndarray,
    terms: np.ndarray,
) -> tuple[float, float, float]:
    """Return the same for the cut of highest gain, and that cut. The lowest wins a tie."""
    classes, table, n_classes = criterion.classes, criterion.xlogx, len(known)
    known_weight, min_side = _total(known), criterion.min_leaf_weight
    if criterion.wary_of_cuts and 0.1 * known_weight / n_classes - min_side >= TOLERANCE:
        min_side = min(0.1 * known_weight / n_classes, MAX_MIN_SIDE)

    # `terms` holds each class's x log x on both sides. Only those that moved are worked out again.
    first_moved, last_moved, sum_of_terms = 0, n_classes - 1, 0.0
    before = best_gain = best_branches = best_cut = left_weight = 0.0
    cell, n_cuts, previous, zeros_ahead = 0, 0, np.inf, len(zeros) > 0
    while (cell < len(values) or zeros_ahead) and known_weight - left_weight > min_side - TOLERANCE:
        at_zero = zeros_ahead and (cell == len(values) or values[cell] > 0)
        value = 0.0 if at_zero else values[cell]
        if previous + DISTINCT < value and left_weight > min_side - TOLERANCE:
            if n_cuts == 0:
                before = _entropy(known, table)
            n_cuts += 1
            for label in range(first_moved, last_moved + 1):
                term = _xlogx(left[label], table) + _xlogx(known[label] - left[label], table)
                sum_of_terms += term - terms[label]
                terms[label] = term
            first_moved, last_moved = n_classes, 0
            branches = _xlogx(left_weight, table) + _xlogx(known_weight - left_weight, table)
            gain = before - (branches - sum_of_terms)
            if gain - best_gain > TOLERANCE * weight:
                middle = previous / 2 + value / 2
                best_gain, best_branches = gain, branches
                best_cut = middle if middle < value else previous

        previous = value
        if at_zero:
            for label in range(n_classes):
                left[label] += zeros[label]
                left_weight += zeros[label]
            first_moved, last_moved, zeros_ahead = 0, n_classes - 1, False
        else:
            label = classes[rows[cell]]
            left[label] += weights[rows[cell]]
            left_weight += weights[rows[cell]]
            first_moved, last_moved = min(first_moved, label), max(last_moved, label)
            cell += 1

    if criterion.wary_of_cuts and n_cuts:
        best_gain -= np.log2(float(n_cuts))  # the bits it takes to say which cut (Quinlan 1996)
    return best_gain if best_gain >= TOLERANCE * weight else np.nan, best_branches, best_cut
