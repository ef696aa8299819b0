"""Small random tables, with ties, zeros, gaps and both kinds of column."""

import numpy as np
import pandas as pd
from hypothesis import given, settings, strategies as st


def random_table(seed, gaps=0.1):
    random = np.random.default_rng(seed)
    n_rows = random.integers(10, 150)
    numbers = random.normal(size=(n_rows, 3)).round(1) * (random.random((n_rows, 3)) < 0.7)
    codes = random.integers(0, [2, 5], size=(n_rows, 2))
    signal = numbers[:, 0] + (codes[:, 1] % 2) * numbers[:, 1] + codes[:, 0]
    y = np.digitize(signal + random.normal(size=n_rows) / 2, [0, 1])
    numbers[random.random(numbers.shape) < gaps] = np.nan
    codes[random.random(codes.shape) < gaps] = -1
    X = pd.DataFrame(numbers, columns=["a", "b", "c"])
    X["d"] = pd.Categorical.from_codes(codes[:, 0], list("xy"))
    X["e"] = pd.Categorical.from_codes(codes[:, 1], list("pqrstu"))
    return X, y


def for_seeds(n_examples):
    def decorate(test):
        quick = settings(max_examples=n_examples, derandomize=True, deadline=None)
        return quick(given(seed=st.integers(0, 10**6))(test))

    return decorate
