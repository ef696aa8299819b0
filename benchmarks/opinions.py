"""How well `analyze` reads clauses and comments, against people's labels and model labels."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import baobian
from baobian.analysis.opinions.classes import STANCES
from benchmarks.common import show
from builtin.clauses.examples import LABELS, STANCE_NAMES, reading
from builtin.sources import OPINIONS, arguments, marked_at, opinions

_CLAUSE = re.compile(r"[^\s，,。.！!？?；;、：:…~～]+")
Row = dict[str, Any]


def complaints(data: Path) -> Iterator[Row]:
    for name in OPINIONS:
        yield {"corpus": name, **complaint_scores(opinions(data, name, "test"))}


def complaint_scores(records: Sequence[dict]) -> Row:
    """Cut at punctuation and spaces; a clause complains if a marked complaint starts in it."""
    found = baobian.analyze([record["text"] for record in records], discover=False).opinions
    spans = found[found["kind"] == "complaint"].groupby("row")[["start", "end"]]
    by_row = {row: part.to_numpy().tolist() for row, part in spans}
    pairs = [
        (
            any(at < clause.end() and clause.start() < to for at, to in by_row.get(row, ())),
            any(at in range(*clause.span()) for at in marked_at(record, "negative")),
        )
        for row, record in enumerate(records)
        for clause in _CLAUSE.finditer(record["text"])
    ]
    return _scores(*np.transpose(pairs))


def held_out(data: Path) -> Iterator[Row]:
    """Score whole comments: whether each holds a request or a question, and its stance."""
    examples = reading(data, LABELS / "held-out" / "clauses.tsv").examples
    texts = [example.text for example in examples]
    result = baobian.analyze(texts, discover=False)
    for kind, codes in (("request", "rv"), ("question", "q")):
        found = np.isin(range(len(texts)), result.opinions.query("kind == @kind")["row"])
        true = np.array([any(x.classes in codes for x in each.clauses) for each in examples])
        yield {"what": kind, **_scores(found, true)}
    truth = np.array([STANCE_NAMES[example.stance] for example in examples])
    for by, stances in (
        ("analyze", result.comments["stance"].to_numpy()),
        ("builtin-stance", baobian.load("builtin-stance").predict(texts)),
    ):
        for stance in STANCES:
            yield {"what": f"{by}: {stance}", **_scores(stances == stance, truth == stance)}


def _scores(found: np.ndarray, true: np.ndarray) -> Row:
    hits = 100 * (found & true).sum()
    return {
        "labelled": true.sum(),
        "precision": hits / found.sum(),
        "recall": hits / true.sum(),
        "F1": 2 * hits / (found.sum() + true.sum()),
    }


def main() -> None:
    data = arguments(__doc__).parse_args().data
    for part in complaints, held_out:
        table = pd.DataFrame(part(data))
        show(table.set_index(table.columns[0]), decimals=1)


if __name__ == "__main__":
    main()
