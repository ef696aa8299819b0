"""Several labels a comment: the tagger beside a model for each label."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import accuracy_score, f1_score
from sklearn.multiclass import OneVsRestClassifier

from baobian import CommentClassifier, CommentTagger
from benchmarks.common import character_svm, show
from builtin.sources import arguments, corpus

Predict = Callable[[list[str]], np.ndarray]


def tagger(texts: list[str], tags: pd.DataFrame) -> Predict:
    model = CommentTagger().fit(texts, tags)
    return lambda texts: model.decide(texts).given


def classifiers(texts: list[str], tags: pd.DataFrame) -> Predict:
    models = [CommentClassifier().fit(texts, tags[label]) for label in tags]
    return lambda texts: np.column_stack([model.predict(texts) for model in models])


def svms(texts: list[str], tags: pd.DataFrame) -> Predict:
    model = character_svm()
    name, svm = model.steps[-1]
    return model.set_params(**{name: OneVsRestClassifier(svm)}).fit(texts, tags).predict


def timed(work: Callable[..., Any], *given: Any) -> tuple[Any, float]:
    started = time.process_time()
    return work(*given), time.process_time() - started


def main() -> None:
    data = arguments(__doc__).parse_args().data
    train, test = (corpus(data, "cars", split) for split in ("train", "test"))
    texts, tags = list(train.text), train.labels.str.get_dummies(";")
    truth = test.labels.str.get_dummies(";")[tags.columns]
    systems = {
        "`CommentTagger`": tagger,
        "A `CommentClassifier` for each label": classifiers,
        "Character TF-IDF + SVM for each label": svms,
    }
    rows = {}
    for name, fit in systems.items():
        fit(texts[::20], tags[::20])(texts[:50])  # imports, and loads the kernels
        predict, training = timed(fit, texts, tags)
        given = predict(list(test.text))
        rows[name] = {
            "Micro F1": 100 * f1_score(truth, given, average="micro"),
            "Macro F1": 100 * f1_score(truth, given, average="macro"),
            "Rows exactly right": 100 * accuracy_score(truth, given),
            "Training time": training,
            "Predicting time": timed(predict, texts)[1],
        }
    table = pd.DataFrame.from_dict(rows, orient="index")
    times = ["Training time", "Predicting time"]
    table[times] /= table[times].iloc[0]
    show(table, decimals=1)


if __name__ == "__main__":
    main()
