"""Reading a token stream with learned weights: the whole comment and each clause, in one pass.

A table is (outputs, tokens, 4). For each of two views of a token, its presence and its
frequency, it holds the token's weight and the square of its Bayes scale. A view's score is the sum
of weights over the root of the sum of squares, which is a linear model on an L2-normalised vector.
"""

from enum import IntEnum

import numpy as np

from baobian._utils import lanes
from baobian._utils.compiled import kernel, prefetch
from baobian.text.tokens import Role, Tokens


class Reading(IntEnum):
    """The scores made of each comment. Those of clauses use the presence weights."""

    PRESENCE = 0
    FREQUENCY = 1
    LOWEST = 2
    HIGHEST = 3
    FIRST = 4
    LAST = 5
    BY_ROLE = 6  # and onwards: the part of the score in clauses of each role but the plain one


N_READINGS = Reading.BY_ROLE + len(Role) - 1
FLOOR = 1.0  # added to each sum of squares, so that one faint token is not blown up to full length

_LOOKAHEAD = 128  # tokens read while one is fetched from main memory
MAX_REPEATS = 255
SUBLINEAR = np.append(0, 1 + np.log(np.arange(1, MAX_REPEATS + 1))).astype(np.float32)
# What a token adds to each of the four sums after n occurrences, as a multiple of its table row.
_FIRST = np.arange(MAX_REPEATS) == 0
_INCREMENTS = np.column_stack([_FIRST, _FIRST, np.diff(SUBLINEAR), np.diff(SUBLINEAR**2)])
_INCREMENTS[-1] = 0


class LinearScorer:
    """Token weights and the bias of each view, at the precision that a model file keeps."""

    def __init__(self, table: np.ndarray, biases: np.ndarray) -> None:
        self.table = table.astype(np.float16, order="C")
        self.biases = biases.astype(np.float32)  # (outputs, views)

    def __getstate__(self) -> dict[str, np.ndarray]:
        planes = np.moveaxis(self.table, 2, 0).copy()  # compresses better
        return {"planes": planes, "biases": self.biases}

    def __setstate__(self, state: dict[str, np.ndarray]) -> None:
        LinearScorer.__init__(self, np.moveaxis(state["planes"], 0, 2), state["biases"])
        if self.table.shape[::2] != (len(self.biases), 4) or self.biases.shape[1:] != (2,):
            raise ValueError("its weights have the wrong shape")

    def score(self, tokens: Tokens, rows: np.ndarray | None = None) -> np.ndarray:
        """Return (comments, outputs, readings), for all comments or those at `rows`."""
        rows = np.arange(len(tokens.first_clauses) - 1) if rows is None else rows
        table, seen = self.table.view(np.int16), np.empty(self.table.shape[1], np.uint8)
        readings = np.zeros((len(rows), len(table), N_READINGS), np.float32)
        flat, levels = tokens.ids.ravel(), tokens.ids.shape[1]
        _score(flat, levels, *tokens[1:], rows, table, self.biases, seen, readings)
        return readings

    def attributions(self, tokens: Tokens, output: int, weights: np.ndarray) -> np.ndarray:
        """Split `score(tokens)[0, output] @ weights` over the tokens of a single comment.

        The result has the shape of `tokens.ids`. Its sum lacks only the biases.
        """
        cells = self.table[output, tokens.ids].astype(np.float64)  # (places, levels, 4)
        _, inverse, counts = np.unique(tokens.ids, return_inverse=True, return_counts=True)
        counts = counts[inverse].reshape(tokens.ids.shape)
        frequency = SUBLINEAR[np.minimum(counts, MAX_REPEATS - 1)]
        length = np.sqrt(FLOOR + (cells[..., 1] / counts).sum())
        frequency_length = np.sqrt(FLOOR + (cells[..., 3] * frequency**2 / counts).sum())

        n_clauses = len(tokens.roles)
        clause = np.repeat(np.arange(n_clauses), np.diff(tokens.clause_bounds))
        sums, squares = (np.bincount(clause, cells[..., at].sum(1), n_clauses) for at in (0, 1))
        lengths = np.sqrt(FLOOR + squares)
        by_role = np.append(0, weights[Reading.BY_ROLE :])
        by_clause = by_role[tokens.roles] / np.sqrt(FLOOR + squares.sum())
        picked = np.array([np.argmin(sums / lengths), np.argmax(sums / lengths), 0, -1])
        np.add.at(by_clause, picked, weights[Reading.LOWEST : Reading.BY_ROLE] / lengths[picked])
        return (
            cells[..., 0] * (weights[Reading.PRESENCE] / length / counts + by_clause[clause, None])
            + cells[..., 2] * weights[Reading.FREQUENCY] / frequency_length * frequency / counts
        )


@kernel
def _score(
    flat: np.ndarray,
    levels: int,
    clause_bounds: np.ndarray,
    roles: np.ndarray,
    first_clauses: np.ndarray,
    rows: np.ndarray,
    table: np.ndarray,
    biases: np.ndarray,
    seen: np.ndarray,
    readings: np.ndarray,
) -> None:
    """`seen` is room to count each token in. A comment clears only the cells that it will use."""
    zero, floor, one = np.float32(0), np.float32(FLOOR), np.uint64(1)
    last = np.uint64(len(flat) - 1)  # numba would check every signed index for being negative
    for output, cells in enumerate(table):
        for index, row in enumerate(rows):
            first, stop = np.uint64(first_clauses[row]), np.uint64(first_clauses[row + 1])
            end = np.uint64(clause_bounds[first] * levels)
            for at in range(end, np.uint64(clause_bounds[stop] * levels)):
                seen[np.uint32(flat[at])] = 0
            out = readings[index, output]
            in_comment, all_squares = lanes.zeros(), floor
            lowest, highest, score = np.float32(np.inf), np.float32(-np.inf), zero
            for clause in range(first, stop):
                in_clause = lanes.zeros()
                begin, end = end, np.uint64(clause_bounds[clause + one] * levels)
                for at in range(begin, end):
                    prefetch(cells, 4 * flat[min(at + np.uint64(_LOOKAHEAD), last)])
                    token = np.uint32(flat[at])
                    before = seen[token]
                    if before < MAX_REPEATS - 1:
                        seen[token] = before + 1
                    cell = lanes.load_halves(cells, token)
                    in_clause = lanes.add(in_clause, cell)
                    cell = lanes.multiply(cell, lanes.load(_INCREMENTS, before))
                    in_comment = lanes.add(in_comment, cell)
                total, squares, _, _ = lanes.unpack(in_clause)
                score = total / np.sqrt(floor + squares) + biases[output, 0]
                lowest, highest = min(lowest, score), max(highest, score)
                all_squares += squares
                if clause == first:
                    out[Reading.FIRST.value] = score
                if roles[clause]:
                    out[Reading.BY_ROLE.value + roles[clause] - 1] += total
            sums = lanes.unpack(in_comment)
            out[Reading.PRESENCE.value] = sums[0] / np.sqrt(floor + sums[1]) + biases[output, 0]
            out[Reading.FREQUENCY.value] = sums[2] / np.sqrt(floor + sums[3]) + biases[output, 1]
            out[Reading.LOWEST.value], out[Reading.HIGHEST.value] = lowest, highest
            out[Reading.LAST.value] = score
            scale = np.float32(1) / np.sqrt(all_squares)
            for reading in range(Reading.BY_ROLE.value, N_READINGS):
                out[reading] *= scale
