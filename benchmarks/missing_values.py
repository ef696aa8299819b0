"""Accuracy and tree size under each way of handling gaps, as more and more cells are removed.

Cells are removed at random from training and test rows alike. Figures are means over six tables,
their ten fixed folds and the seeds. Run as `python -m benchmarks.missing_values DATA`.
"""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from baobian._estimators.estimator import Dataset
from baobian.fusion import ImputedTreeClassifier
from benchmarks.common import show
from benchmarks.reference import Table, load_table
from builtin.sources import arguments

TABLES = ("breast-cancer", "credit-g", "diabetes", "segment-challenge", "soybean", "vote")
PERCENTS = (0, 10, 20, 30, 40, 50)
FILLS = ("drop", "most_common", "fractional", "bayes")


def experiment(
    data: Path, percents: Sequence[int] = PERCENTS, seeds: int = 3, tables: Sequence[str] = TABLES
) -> pd.DataFrame:
    """Return the `accuracy` and `nodes` of each `table`, `percent`, `seed` and `handling`.

    The handlings are each fill with the tree alone, again with "+vote", and "bayes alone".
    """
    results = []
    for name in tables:
        table = load_table(data, name)
        for percent, seed in product(percents, range(seeds)):
            if percent or not seed:  # with nothing removed, all seeds are alike
                scores = _cross_validate(remove_cells(table, percent, seed))
                results.append(scores.assign(table=name, percent=percent, seed=seed))
    return pd.concat(results, ignore_index=True)


def remove_cells(table: Table, percent: int, seed: int) -> Table:
    removed = np.random.default_rng(seed).random(table.X.shape) < percent / 100
    return table._replace(X=table.X.mask(removed))


def _cross_validate(table: Table) -> pd.DataFrame:
    data = Dataset.of(table.X, table.y)
    folds = []
    for train, test in table.splits():
        training, cells = data.take(train), data.cells[test]
        for fill in FILLS:
            model = ImputedTreeClassifier(fill=fill).fit_coded(training)
            outcomes = {
                fill: (model.tree_.predict_proba_coded(model.fill_coded(cells)), model.n_nodes_),
                f"{fill}+vote": (model.predict_proba_coded(cells), model.n_nodes_),
            }
            if fill == "bayes":
                outcomes["bayes alone"] = model.bayes_.predict_proba_coded(cells), np.nan
            for handling, (probabilities, nodes) in outcomes.items():
                right = np.sum(probabilities.argmax(axis=1) == data.classes[test])
                folds.append((handling, 100 * right / len(test), nodes))
    scores = pd.DataFrame(folds, columns=["handling", "accuracy", "nodes"])
    by_handling = scores.groupby("handling", sort=False, as_index=False)
    return by_handling.agg({"accuracy": "sum", "nodes": "mean"})


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--percent", type=int, nargs="+", default=PERCENTS)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    results = experiment(options.data, options.percent, options.seeds)
    for figure in ("accuracy", "nodes"):
        means = results.pivot_table(figure, "handling", "percent", sort=False)
        show(means.rename(columns="{}%".format).rename_axis(figure), decimals=1)


if __name__ == "__main__":
    main()
