"""What the fusion's tree and its leaves are told about each comment."""

from typing import NamedTuple

import numpy as np

from baobian._utils.compiled import kernel
from baobian.fusion.readings import N_READINGS, Reading

TEXT_SCORES = 2 * N_READINGS  # of n-grams, then of cue words; side and inherited scores follow
N_FACTS = 2
_SHORT = 30  # characters


class Attributes(NamedTuple):
    """Two classes have one output, the log-odds of the second. More have one each."""

    scores: np.ndarray  # (comments, outputs, scores), whose weights all outputs share
    context: np.ndarray  # (comments, facts): 1, and how short it is. Weights vary with these.
    columns: np.ndarray  # (comments, columns) that the tree may test

    @classmethod
    def of(cls, scores: list[np.ndarray], lengths: np.ndarray) -> "Attributes":
        joined = np.concatenate(scores, axis=2)
        return cls(joined, *_describe(joined, lengths))

    def take(self, rows: np.ndarray) -> "Attributes":
        return Attributes(*(part[rows] for part in self))


def usual_weights(n_scores: int, inherits: bool) -> np.ndarray:
    """Return the weights that the scores keep while there are too few rows to say otherwise."""
    weights = np.ones(n_scores)  # side and inherited scores are log-odds already
    weights[:TEXT_SCORES] = 0
    weights[[Reading.PRESENCE, Reading.FREQUENCY]] = 0.75 if inherits else 1.5
    return weights


@kernel
def _describe(scores: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The columns are the length, then each output's wording, side and inherited scores.

    With two classes, the cue words' score and the four clause scores follow.
    """
    n_rows, n_outputs, n_scores = scores.shape
    width = 1 + n_scores - TEXT_SCORES
    context = np.ones((n_rows, N_FACTS), np.float32)
    columns = np.empty((n_rows, 1 + n_outputs * width + 5 * (n_outputs == 1)))
    presence, frequency = Reading.PRESENCE.value, Reading.FREQUENCY.value
    for row in range(n_rows):
        context[row, 1] = 1 / (1 + (lengths[row] / _SHORT) ** 2)
        columns[row, 0] = lengths[row]
        for output in range(n_outputs):
            own, first = scores[row, output], 1 + output * width
            columns[row, first] = (own[presence] + own[frequency]) / 2
            for at in range(1, width):
                columns[row, first + at] = own[TEXT_SCORES + at - 1]
            if n_outputs == 1:
                columns[row, -5] = (own[N_READINGS + presence] + own[N_READINGS + frequency]) / 2
                for at in range(4):
                    columns[row, at - 4] = own[Reading.LOWEST.value + at]
    return context, columns
