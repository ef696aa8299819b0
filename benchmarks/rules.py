"""How often the rules in words give the model's label on test rows."""

import numpy as np
import pandas as pd

from baobian import CommentClassifier
from benchmarks.common import show
from builtin.sources import arguments, corpus

SIDE_COLUMNS = {"games": ["likes", "time", "device", "game"]}


def measure(train: pd.DataFrame, test: pd.DataFrame, side: list[str] | None) -> dict[str, object]:
    model = CommentClassifier(text="text", side_columns=side).fit(train, train.label)
    rules, predicted = model.rules(), pd.Series(model.predict(test))
    first = model._reasons("en").match(model._comments(test))
    said = np.array([rule.label for rule in rules])[first]
    return {
        "Rules": len(rules),
        "Agreement": 100 * np.mean(said == predicted),
        "Mean over labels": 100 * (predicted == said).groupby(predicted).mean().mean(),
        "Commonest label alone": 100 * predicted.value_counts(normalize=True).max(),
        "Rules' accuracy": 100 * np.mean(said == test.label),
        "Model's accuracy": 100 * np.mean(predicted == test.label),
    }


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--corpora", nargs="+", default=["takeaway", "spam", "games", "tickets"])
    given = parser.parse_args()
    rows = {
        name: measure(
            corpus(given.data, name, "train"),
            corpus(given.data, name, "test"),
            SIDE_COLUMNS.get(name),
        )
        for name in given.corpora
    }
    show(pd.DataFrame.from_dict(rows, orient="index"), decimals=1)


if __name__ == "__main__":
    main()
