"""The trees' ten-fold accuracy beside the reference programs', and C4.5's speed."""

import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier

from baobian.trees import (
    C45Classifier,
    C50Classifier,
    CARTClassifier,
    ID3Classifier,
    NBTreeClassifier,
)
from benchmarks.common import show
from benchmarks.reference import LARGE_TABLES, load_table, reference_accuracy, ten_fold_accuracy
from builtin.sources import arguments

COUNTERPARTS = {
    "J48": C45Classifier(),
    "C50-tree": C50Classifier(),
    "C50-rules": C50Classifier(rule_set=True),
    "C50-boost10": C50Classifier(trials=10),
    "SimpleCart": CARTClassifier(),
    "NBTree": NBTreeClassifier(),
}
ID3_TABLES = ("weather.nominal", "contact-lenses")  # Weka's takes no numbers and no gaps


def accuracy(data: Path, models: dict[str, BaseEstimator], names: tuple[str, ...]) -> pd.DataFrame:
    reference = reference_accuracy(data)
    tables = {name: load_table(data, name) for name in names}
    rows = {}
    for counterpart, model in models.items():
        ours = {name: ten_fold_accuracy(model, table) for name, table in tables.items()}
        rows[repr(model)] = pd.Series(ours)
        rows[counterpart] = reference.loc[list(names), counterpart]
    figures = pd.DataFrame(rows).T
    return figures.assign(mean=figures.mean(axis=1))


def seconds_to_fit(model: BaseEstimator, X: np.ndarray, y: np.ndarray) -> float:
    model.fit(X[:1000], y[:1000])  # compiles, or loads what was compiled
    start = time.process_time()
    model.fit(X, y)
    return time.process_time() - start


def speed() -> pd.DataFrame:
    rows = {}
    for n_classes, noise in (2, 0.0), (2, 0.1), (10, 0.1):
        X, y = make_classification(
            100_000, 20, n_informative=10, n_classes=n_classes, flip_y=noise, random_state=0
        )
        ours = seconds_to_fit(C45Classifier(), X, y)
        peer = seconds_to_fit(DecisionTreeClassifier(criterion="entropy", random_state=0), X, y)
        rows[f"{n_classes} classes, {noise:.0%} of labels random"] = ours, peer, ours / peer
    return pd.DataFrame(rows, index=["C4.5, s", "scikit-learn, s", "ratio"]).T


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--only", choices=["accuracy", "speed"])
    options = parser.parse_args()
    if options.only != "speed":
        show(accuracy(options.data, COUNTERPARTS, LARGE_TABLES), decimals=1)
        show(accuracy(options.data, {"Id3": ID3Classifier()}, ID3_TABLES), decimals=1)
    if options.only != "accuracy":
        show(speed())


if __name__ == "__main__":
    main()
