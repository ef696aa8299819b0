"""Issue F1: how well the issues that `analyze` finds match those that a reader lists.

The reader's 20 largest issues are paired one to one with our 40 largest. Each pair scores the F1 of
its two sets of comments, among those that were read, and the mean is weighted by the reader's size.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

import baobian
from baobian.analysis.issues.codebook_table import read_codebook
from benchmarks.common import show
from builtin.clauses.examples import readings
from builtin.sources import arguments, corpus

_THEIRS, _OURS, _FEWEST = 20, 40, 5


class ReadExport(NamedTuple):
    name: str
    texts: list[str]
    issues: dict[int, list[str]]  # of each row that was read
    codebook: pd.DataFrame


def measuring(data: Path) -> Iterator[ReadExport]:
    for path in sorted((data / "corpora" / "issues").glob("*.codebook.csv")):
        name = path.name.removesuffix(".codebook.csv")
        rows = corpus(data, "issues", name)
        listed = rows["issues"][rows["read"] == "1"]
        issues = {row: cell.split(";") if cell else [] for row, cell in listed.items()}
        yield ReadExport(name, rows["text"].tolist(), issues, pd.read_csv(path))


def development(data: Path) -> Iterator[ReadExport]:
    for reading in readings(data, "development"):
        issues = {
            row: [name for x in example.clauses if x.classes in "cr" for name in x.points or ()]
            for row, example in enumerate(reading.examples)
        }
        listed = [(name, x.description) for name, x in reading.codebook.items() if x.code == "c"]
        codebook = pd.DataFrame(listed, columns=["issue", "description"])
        yield ReadExport(reading.name, reading.texts, issues, codebook)


def issue_f1(opinions: pd.DataFrame, issues: dict[int, list[str]]) -> dict[str, float]:
    """Score `Analysis.opinions`. Precision and recall are over the comments of all pairs."""
    faults = opinions[opinions["kind"].isin(["complaint", "request"])].groupby("issue")["row"]
    ours = [rows & issues.keys() for rows in _largest(map(set, dict(list(faults)).values()), _OURS)]
    members = defaultdict(set)
    for row, names in issues.items():
        for name in names:
            members[name].add(row)
    theirs = _largest((members[x] for x in sorted(members) if len(members[x]) >= _FEWEST), _THEIRS)
    shared = np.array([[len(one & other) for other in ours] for one in theirs])
    wanted, found = np.array(list(map(len, theirs))), np.array(list(map(len, ours)))
    scores = 2 * shared / (wanted[:, None] + found)
    pairs = linear_sum_assignment(scores, maximize=True)
    return {
        "issue F1": 100 * scores[pairs] @ wanted[pairs[0]] / wanted.sum(),
        "precision": 100 * shared[pairs].sum() / max(found[pairs[1]].sum(), 1),
        "recall": 100 * shared[pairs].sum() / wanted.sum(),
    }


def _largest(groups: Iterable[set[int]], most: int) -> list[set[int]]:
    return sorted(groups, key=len, reverse=True)[:most]


def stability(export: ReadExport, whole: baobian.analysis.Analysis) -> float:
    """Drop one row in twenty: the share of the ten largest issues that keep name and size."""
    kept = np.random.default_rng(0).permutation(len(export.texts))[len(export.texts) // 20 :]
    again = baobian.analyze([export.texts[row] for row in kept]).summary.issues
    counts, largest = {x.name: x.count for x in again}, whole.summary.issues[:10]
    return 100 * np.mean([abs(counts.get(x.name, 0) - x.count) <= x.count / 5 for x in largest])


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--development", action="store_true", help="the exports to choose on")
    parser.add_argument("--stability", action="store_true", help="analyse each export twice")
    given, rows = parser.parse_args(), {}
    for export in (development if given.development else measuring)(given.data):
        result = baobian.analyze(export.texts)
        listed = result.reading.count(read_codebook(export.codebook)).opinions
        rows[export.name] = issue_f1(result.opinions, export.issues)
        rows[export.name]["given the codebook"] = issue_f1(listed, export.issues)["issue F1"]
        if given.stability:
            rows[export.name]["stable %"] = stability(export, result)
    table = pd.DataFrame.from_dict(rows, "index")
    show(pd.concat([table, table.mean().to_frame("mean").T]), decimals=1)


if __name__ == "__main__":
    main()
