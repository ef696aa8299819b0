"""Risks found in real comments that the model never saw, against model-made labels.

A comment with no label is unread, so it counts towards neither precision nor recall.
"""

from pathlib import Path

import pandas as pd

from baobian.analysis.risks.finding import find_risks
from baobian.text.clauses import Clauses
from benchmarks.common import show
from builtin.sources import LABELS, TRAINING_TIMELINES, arguments, comments


def held_out(data: Path) -> pd.DataFrame:
    """Return each held-out comment's `source`, `row`, `label` ("-" for none) and found `reason`."""
    names = ["source", "row", "label"]
    labels = pd.read_csv(LABELS / "risks-held-out.tsv", sep="\t", names=names)
    parts = []
    for source in labels.source.unique():
        texts = comments(data, source)
        step = 5 if source.removeprefix("timelines/") in TRAINING_TIMELINES else 1
        rows = pd.DataFrame({"source": source, "row": range(0, len(texts), step)})
        risks = find_risks(Clauses.of(texts[::step]))
        parts.append(rows.join(risks.set_index("row").reason))
    return pd.concat(parts).merge(labels, how="left")


def scores(rows: pd.DataFrame) -> dict[str, float]:
    flagged, read = rows.reason.notna(), rows.label.notna()
    real = read & (rows.label != "-")
    return {
        "comments": len(rows),
        "risks": real.sum(),
        "flagged": flagged.sum(),
        "of them unread": (flagged & ~read).sum(),
        "flagged per 1,000": 1000 * flagged.mean(),
        "precision": 100 * real[flagged & read].mean(),
        "recall": 100 * flagged[real].mean(),
    }


def main() -> None:
    rows = held_out(arguments(__doc__).parse_args().data)
    groups = [*rows.groupby("source"), ("all", rows)]
    show(pd.DataFrame.from_dict({name: scores(group) for name, group in groups}, "index"), 1)
    real = rows[rows.label.notna() & (rows.label != "-")].groupby("label").reason
    show(pd.DataFrame({"risks": real.size(), "recall": 100 * real.count() / real.size()}), 1)


if __name__ == "__main__":
    main()
