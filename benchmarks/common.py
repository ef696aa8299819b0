"""The corpora, the usual peer, and printing a table."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC

from builtin.sources import SENTIMENT, corpus

CORPORA = (*SENTIMENT, "spam", "emotion", "tickets")
REVIEWS = ("takeaway", "hotel", "shopping", "games", "herbal")


def reviews(data: Path, size: int) -> pd.DataFrame:
    """Return real comments with made-up dates and shops. Past the real ones, two are spliced."""
    pool = pd.concat(corpus(data, name, "train") for name in REVIEWS).drop_duplicates("text")
    texts, random = pool["text"].tolist(), np.random.default_rng(0)
    rows = np.resize(random.permutation(len(pool)), size)
    others = np.where(np.arange(size) < len(pool), rows, random.integers(len(pool), size=size))
    pairs = ((texts[row], texts[other]) for row, other in zip(rows, others, strict=True))
    return pd.DataFrame(
        {
            "评论": [one[: len(one) // 2] + other[len(other) // 2 :] for one, other in pairs],
            "评分": np.where(pool["label"].iloc[rows] == "negative", 1, 5),
            "日期": np.datetime64("2026-01-01", "s") + random.integers(300 * 86400, size=size),
            "店铺": [f"{shop}号店" for shop in random.integers(50, size=size)],
        }
    )


def character_svm() -> Pipeline:
    """scikit-learn's character TF-IDF + SVM, the strongest of the CPU peers."""
    return make_pipeline(
        TfidfVectorizer(analyzer="char", ngram_range=(1, 3), min_df=2, sublinear_tf=True),
        LinearSVC(C=0.5, random_state=0),
    )


def show(table: pd.DataFrame, decimals: int = 2) -> None:
    """Print a table as Markdown, ready for the docs."""

    def cell(value: object) -> str:
        return f"{value:,.{decimals}f}" if isinstance(value, float) else str(value)

    rows = [[table.index.name or "", *table.columns], ["---"] * (table.shape[1] + 1)]
    for row in [*rows, *table.itertuples()]:
        print("|", " | ".join(map(cell, row)), "|")
    print(flush=True)
