"""Side columns, coded and set to the right of the terms."""

from dataclasses import replace

import pandas as pd
from scipy import sparse

from baobian._estimators.columns import Cells, Schema, as_nominal
from baobian._estimators.estimator import Dataset
from baobian.bayes.discretiser import Discretiser


class SideCoder:
    """With `binned`, each number is replaced by its interval, which makes every column nominal."""

    def __init__(self, binned: bool) -> None:
        self.binned = binned

    def fit(self, side: pd.DataFrame, terms: Dataset) -> Dataset:
        """Learn the columns, and return `terms` with them appended."""
        self.schema = Schema.of(as_nominal(side))
        data = replace(terms, cells=self.schema.encode(side), schema=self.schema)
        self.discretiser = Discretiser.of(data) if self.binned else Discretiser({})
        return beside(terms, self.discretiser.apply(data))

    def append(self, side: pd.DataFrame, terms: sparse.csr_array) -> sparse.csr_array:
        return join(terms, self.discretiser.transform(self.schema.encode(side)))


def beside(left: Dataset, right: Dataset) -> Dataset:
    schema = replace(left.schema.beside(right.schema), names=None)
    return replace(left, cells=join(left.cells, right.cells), schema=schema)


def join(left: Cells, right: Cells) -> sparse.csr_array:
    return sparse.hstack([sparse.csr_array(left), sparse.csr_array(right)], format="csr")
