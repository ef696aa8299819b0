"""Comments whose probabilities are known, so that a test's answer can be worked out by hand."""

import numpy as np

from baobian import CommentClassifier
from baobian.base.algorithm import Scores
from baobian.explanation import Evidence

PRAISE = ["很好吃", "味道不错", "送得很快", "服务很好", "非常满意", "还会再点"]
COMPLAINTS = ["太难吃了", "送得太慢", "又贵又少", "服务很差", "非常失望", "不会再点"]
DISHES = ["米饭", "面条", "饺子", "炒菜", "奶茶", "烧烤", "汉堡", "寿司", "火锅", "烤鱼"]


class Echo:
    """An algorithm that reads a comment's probabilities from its text, such as "7 0.2 0.8"."""

    def score(self, comments):
        rows = [text.split()[1:] for text in comments.texts]
        return Scores(np.array(rows, dtype=float), np.ones(len(rows), dtype=bool))

    def explain(self, comments, predicted, labels, lang):
        return [Evidence()] * len(comments)


def echo_model(labels=("negative", "positive")):
    texts = [f"{dish}{PRAISE[0]}" for dish in DISHES]
    model = CommentClassifier("nb").fit(texts, np.resize(labels, len(texts)))
    model.model_, model.classes_ = Echo(), np.array(labels, dtype=object)
    return model


def spelled(probabilities):
    """Return the comments that `Echo` gives these probabilities, or these to the first of two."""
    rows = np.asarray(probabilities, dtype=float)
    rows = np.column_stack([rows, 1 - rows]) if rows.ndim == 1 else rows
    return [" ".join(map(repr, [number, *row])) for number, row in enumerate(rows.tolist())]


def comments(rows=120, noise=0.1, seed=0):
    """Return takeaway comments and their labels, of which a share `noise` is wrong."""
    random = np.random.default_rng(seed)
    is_complaint = random.random(rows) < 0.4
    texts = [
        "和".join(random.choice(DISHES, 3)) + random.choice(COMPLAINTS if complaint else PRAISE)
        for complaint in is_complaint
    ]
    labels = np.where(is_complaint ^ (random.random(rows) < noise), "negative", "positive")
    return texts, labels.tolist()
