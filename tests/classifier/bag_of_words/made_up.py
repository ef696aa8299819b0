"""Model-written comments, few enough to train every algorithm on."""

import pandas as pd

from baobian import CommentClassifier

DISHES = ["米饭", "面条", "饺子", "奶茶", "披萨"]
TEXTS = [f"{dish}{verdict}" for verdict in ("好吃", "难吃") for dish in DISHES]
LABELS = ["好评"] * 5 + ["差评"] * 5


def trained(algorithm, **settings):
    return CommentClassifier(algorithm, settings=settings).fit(TEXTS, LABELS)


def orders():
    """Return orders whose comments say nothing, and whose shop and price decide the label."""
    frame = pd.DataFrame(
        {
            "评论": [f"{dish}收到" for dish in DISHES] * 8,
            "店铺": ["甲"] * 20 + ["乙"] * 20,
            "差价": [-300.0 - row for row in range(20)] + [50.0 + row for row in range(20)],
        }
    )
    frame.loc[[0, 39], "店铺"] = None
    frame.loc[[1, 38], "差价"] = None
    return frame, ["好评"] * 20 + ["差评"] * 20


def trained_on_orders(algorithm, **settings):
    columns = {"text": "评论", "side_columns": ["店铺", "差价"]}
    return CommentClassifier(algorithm, settings=settings, **columns).fit(*orders())
