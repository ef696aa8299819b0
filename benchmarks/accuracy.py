"""Test accuracy of the default algorithm on the nine corpora, beside its peers."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from baobian import CommentClassifier, evaluate
from baobian.base.algorithm import CommentBatch
from baobian.fusion.model import Fusion
from baobian.fusion.scorer import Reading
from benchmarks.common import CORPORA, character_svm, show
from builtin.sources import arguments, corpus

GAMES_SIDE_COLUMNS = ["likes", "time", "device", "game"]


def scores_alone(model: CommentClassifier, texts: pd.Series) -> np.ndarray:
    """Predict from the two NB-SVM scores alone, with no stacking."""
    assert isinstance(model.model_, Fusion)
    scores = model.model_.attributes(CommentBatch(texts.tolist()))[0].scores
    total = scores[..., Reading.PRESENCE] + scores[..., Reading.FREQUENCY]
    return model.classes_[(total[:, 0] > 0).astype(int) if total.shape[1] == 1 else total.argmax(1)]


def measure(data: Path, name: str, peers: bool) -> dict[str, float]:
    train, test = corpus(data, name, "train"), corpus(data, name, "test")

    def accuracy(predicted: np.ndarray) -> float:
        return 100 * float(np.mean(predicted == test.label))

    rivals: dict[str, Callable[[], CommentClassifier]] = {
        "Word-count Bayes": lambda: CommentClassifier("nb"),
        "Character TF-IDF + SVM": character_svm,
    }
    row = {
        title: accuracy(build().fit(train.text, train.label).predict(test.text))
        for title, build in rivals.items()
        if peers
    }
    model = CommentClassifier().fit(train.text, train.label)
    one_leaf = CommentClassifier(settings={"max_leaves": 1}).fit(train.text, train.label)
    return row | {
        "NB-SVM scores alone": accuracy(scores_alone(model, test.text)),
        "Stacked, with one leaf": accuracy(one_leaf.predict(test.text)),
        "baobian": accuracy(model.predict(test.text)),
        "Its calibration error, %": 100 * evaluate(model, test.text, test.label).calibration["ece"],
    }


def with_side_columns(data: Path) -> float:
    train, test = corpus(data, "games", "train"), corpus(data, "games", "test")
    model = CommentClassifier(text="text", side_columns=GAMES_SIDE_COLUMNS)
    return 100 * model.fit(train, train.label).score(test, test.label)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--no-peers", action="store_true", help="skip the slow baselines")
    given = parser.parse_args()
    table = pd.DataFrame({name: measure(given.data, name, not given.no_peers) for name in CORPORA})
    show(table.assign(mean=table.mean(axis=1)))
    print(f"games with {', '.join(GAMES_SIDE_COLUMNS)}: {with_side_columns(given.data):.2f}")


if __name__ == "__main__":
    main()
