"""The real comments that the labels in `labels/` point into, by source and row."""

from functools import cache
from pathlib import Path

import pandas as pd

LABELS = Path(__file__).parent / "labels"
# The other two timelines only measure, as does every fifth row of these.
TRAINING_TIMELINES = ("shopping_app", "sky_children_of_the_light")


@cache
def comments(data: Path, source: str) -> list[str]:
    """Return the texts of a source such as "takeaway/train" or "timelines/shopping_app"."""
    rows = pd.read_csv(data / "corpora" / f"{source}.csv", dtype=str, keep_default_na=False)
    if "标题" in rows:
        pairs = zip(rows["标题"], rows["内容"], strict=True)
        return [body if title in body else f"{title}。{body}" for title, body in pairs]
    return list(rows["text" if "text" in rows else "评论内容"])


def written_sentences() -> list[list[str]]:
    """Return the sign (+, - or 0) and text of each model-written sentence."""
    files = sorted((LABELS.parent / "sentences").glob("*.tsv"))
    return [line.split("\t") for file in files for line in file.read_text("utf-8").splitlines()]
