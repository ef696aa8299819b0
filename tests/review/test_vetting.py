import numpy as np
import pytest

from baobian import InputError
from baobian.base.algorithm import JoinedComments
from baobian.review.vetting import check_labels
from benchmarks.evaluation import simulate
from tests.evaluation.made_up import echo_model, spelled


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("size", [2, 4])
def test_swapped_labels_are_told_from_corrections_and_fair_rows(size, seed):
    truth, probabilities = simulate(np.random.default_rng(seed), 3000, np.full(size, 1 / size), 1.5)
    model, X = echo_model(list("abcd")[:size]), JoinedComments(spelled(probabilities))
    fair, mistakes = np.arange(150), np.flatnonzero(probabilities.argmax(axis=1) != truth)[:150]
    for rows in (fair, mistakes):
        check_labels(model, X.take(rows), np.array(list("abcd"))[truth[rows]].tolist())
    with pytest.raises(InputError, match="swapped"):
        check_labels(model, X.take(fair), np.array(list("bacd"))[truth[fair]].tolist())
