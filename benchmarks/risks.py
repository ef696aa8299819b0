"""Risks found in real comments that the model never saw, against model-made labels.

A comment with no label is unread, so it counts towards neither precision nor recall. Label those
that `--unread` lists, add them to builtin/labels/held-out/risks.tsv, and run again.
"""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from baobian.analysis.opinions.clause_model import builtin_clause_model
from baobian.analysis.risks.finding import find_risks
from baobian.text.masking import mask
from benchmarks.common import show
from builtin.clauses.examples import LABELS
from builtin.sources import HELD_OUT, TRAINING_TIMELINES, arguments, comments, keys


def held_out(data: Path, sources: Sequence[str]) -> pd.DataFrame:
    """Return each different comment's `source`, `key`, `text` and `label` ("-" for no risk)."""
    parts = []
    for source in sources:
        step = 5 if source.removeprefix("timelines/") in TRAINING_TIMELINES else 1
        texts = comments(data, source)[::step]
        parts.append(pd.DataFrame({"source": source, "key": keys(texts), "text": texts}))
    path, names = LABELS / "held-out" / "risks.tsv", ["key", "label"]
    labels = pd.read_csv(path, sep="\t", names=names, dtype=str)
    rows = pd.concat(parts).merge(labels, how="left").drop_duplicates("key")
    return rows[~rows["key"].isin(_seen())].reset_index(drop=True)


def _seen() -> set[str]:
    """Return the comments that trained the model or chose its settings."""
    paths = [path for path in LABELS.rglob("*.tsv") if path.parent.name != "held-out"]
    lines = (line for path in paths for line in path.read_text("utf-8").splitlines())
    return {line.split("\t")[0] for line in lines if "\t" in line}


def with_reasons(rows: pd.DataFrame) -> pd.DataFrame:
    clauses = builtin_clause_model().read(list(map(mask, rows["text"]))).clauses
    return rows.assign(reason=find_risks(clauses)["risk"])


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
    parser = arguments(__doc__)
    parser.add_argument("--sources", nargs="+", choices=HELD_OUT, default=HELD_OUT)
    parser.add_argument("--unread", type=Path, help="a TSV file for flagged comments with no label")
    given = parser.parse_args()
    rows = with_reasons(held_out(given.data, given.sources))
    groups = [*rows.groupby("source"), ("all", rows)]
    show(pd.DataFrame.from_dict({name: scores(group) for name, group in groups}, "index"), 1)
    real = rows[rows.label.notna() & (rows.label != "-")].groupby("label").reason
    show(pd.DataFrame({"risks": real.size(), "recall": 100 * real.count() / real.size()}), 1)
    if given.unread:
        unread = rows[rows.reason.notna() & rows.label.isna()][["key", "text"]].to_numpy()
        lines = (f"{key}\t{' '.join(text.split())}\n" for key, text in unread)
        given.unread.write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    main()
