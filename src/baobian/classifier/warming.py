"""A little of each kind of work, so that every kernel is compiled for the types it is given."""

import numpy as np

from baobian.classifier.model import CommentClassifier
from baobian.fusion import NaiveBayesImputer
from baobian.trees import C45Classifier


def run_every_kernel() -> None:
    texts = [f"{thing}{verdict}" for thing in "饭菜汤面茶酒" for verdict in ("很好", "太差")]
    labels = ["好评", "差评"] * 6
    CommentClassifier().fit(texts, labels).update(["绝了"], ["差评"]).predict(texts)

    cells = np.random.default_rng(0).normal(size=(60, 2))
    classes = (cells > 0).all(axis=1)
    C45Classifier().fit(cells, classes).predict(cells)
    cells[::5, 0] = np.nan
    for counts in ("observed", "complete"):
        NaiveBayesImputer(counts=counts).fit(cells)
