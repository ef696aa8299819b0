"""The corpora, the usual peer, and printing a table."""

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC

from builtin.sources import SENTIMENT

CORPORA = (*SENTIMENT, "spam", "emotion", "tickets")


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
