"""The Bayes family and the linear models on the reference tables, and the imputer's speed.

Run as `python -m benchmarks.bayes DATA`.
"""

import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, SimpleImputer

from baobian import bayes, linear
from baobian.fusion import NaiveBayesImputer
from benchmarks.common import show
from benchmarks.reference import LARGE_TABLES, load_table, reference_accuracy, ten_fold_accuracy
from builtin.sources import arguments

MODELS = {  # name: the model, and its counterpart in Weka
    "naive": (bayes.NaiveBayesClassifier(), "NaiveBayes"),
    "naive, discretised": (bayes.NaiveBayesClassifier(discretise=True), "NaiveBayes-D"),
    "selective": (bayes.SelectiveBayesClassifier(), None),
    "decorrelated": (bayes.DecorrelatedBayesClassifier(), None),
    "boosted": (bayes.BoostedBayesClassifier(), "AdaBoost-NB"),
    "TAN": (bayes.TANClassifier(), "TAN"),
    "KDB": (bayes.KDBClassifier(), None),
    "BAN": (bayes.BANClassifier(), "K2-P3"),
    "general network": (bayes.BayesNetClassifier(), None),
    "SVM": (linear.SVMClassifier(), None),
    "logistic": (linear.LogisticClassifier(), None),
}


def accuracies(data: Path) -> pd.DataFrame:
    """Return the ten-fold accuracy on each table, the mean, and the counterpart's mean."""
    tables = {name: load_table(data, name) for name in LARGE_TABLES}
    reference = reference_accuracy(data).loc[list(tables)].mean()
    rows = {}
    for model_name, (model, counterpart) in MODELS.items():
        scores = {name: ten_fold_accuracy(model, table) for name, table in tables.items()}
        mean = np.mean(list(scores.values()))
        rows[model_name] = {**scores, "mean": mean, "Weka": reference.get(counterpart, "")}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")


def imputers(rows: int = 100_000, columns: int = 20, missing: float = 0.3) -> pd.DataFrame:
    """Time each imputer on numbers made of five hidden factors and noise."""
    random = np.random.default_rng(0)
    truth = random.normal(size=(rows, 5)) @ random.normal(size=(5, columns))
    truth += random.normal(size=truth.shape)
    gaps = random.random(truth.shape) < missing
    X = np.where(gaps, np.nan, truth)
    results = {}
    for imputer in (IterativeImputer(random_state=0), NaiveBayesImputer(), SimpleImputer()):
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            imputer.fit_transform(X[:200])  # compiles, or loads what was compiled
            started = time.process_time()
            filled = imputer.fit_transform(X)
        results[type(imputer).__name__] = {
            "CPU seconds": time.process_time() - started,
            "root mean square error": np.sqrt(np.mean((filled - truth)[gaps] ** 2)),
        }
    table = pd.DataFrame(results).T.rename_axis("imputer")
    return table.assign(ratio=table["CPU seconds"] / table["CPU seconds"].iloc[0])


if __name__ == "__main__":
    show(accuracies(arguments(__doc__).parse_args().data), decimals=1)
    show(imputers())
