"""A codebook as a table: the frame that `analyze` takes and returns."""

from dataclasses import asdict

import pandas as pd

from baobian.analysis.issues.codebook import Codebook, Entry

COLUMNS = ("id", "topic", "issue", "description", "examples", "words", "kind", "hidden")


def to_frame(codebook: Codebook) -> pd.DataFrame:
    rows = [asdict(x) | {"examples": "\n".join(x.examples)} for x in codebook.entries]
    return pd.DataFrame(rows, columns=list(COLUMNS))


def from_frame(frame: pd.DataFrame) -> Codebook:
    rows = frame.reindex(columns=list(COLUMNS)).astype(object).fillna("").itertuples()
    return Codebook().add(
        Entry(
            row.issue or None,
            row.topic or None,
            row.description,
            tuple(row.examples.splitlines()),
            row.words,
            row.kind or "problem",
            bool(row.hidden),
            row.id,
        )
        for row in rows
    )
