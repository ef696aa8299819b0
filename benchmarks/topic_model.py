"""`analyze` beside BERTopic with paraphrase-multilingual-MiniLM-L12-v2, on the same comments.

pip install bertopic
python -m benchmarks.topic_model DATA [--only issues speed cores] [--rows 4000]

Times leave out loading and compiling, which both do first on a few comments.
"""

import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from typing import Any

import pandas as pd

import baobian
from baobian.analysis import Pipeline
from baobian.analysis.opinions.clause_model import BertClauseModel
from baobian.analysis.opinions.encoder import Encoder
from benchmarks.common import reviews, show
from benchmarks.issues import issue_f1, measuring
from builtin.sources import arguments

Row = dict[str, Any]


@cache
def _embedder() -> Any:
    from sentence_transformers import SentenceTransformer

    name = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    return SentenceTransformer(name, device="cpu")


def bertopic(texts: list[str]) -> pd.DataFrame:
    """Return its topics as `issue_f1` takes issues. Its settings are its own, but for a seed."""
    from bertopic import BERTopic

    model = BERTopic(embedding_model=_embedder())
    model.umap_model.set_params(random_state=0)
    topics = pd.Series(model.fit_transform(texts)[0])
    return pd.DataFrame({"row": topics.index, "kind": "complaint", "issue": topics})[topics >= 0]


def _timed(work: Callable[..., Any], *given: Any, **options: Any) -> tuple[Any, float, float]:
    """Return the result, the processor seconds and the seconds by the clock."""
    processor, clock = time.process_time(), time.perf_counter()
    return work(*given, **options), time.process_time() - processor, time.perf_counter() - clock


def _both(texts: list[str]) -> tuple[pd.DataFrame, pd.DataFrame, Row]:
    ours, seconds, _ = _timed(baobian.analyze, texts)
    theirs, peer, _ = _timed(bertopic, texts)
    return ours.opinions, theirs, {"CPU s": seconds, "BERTopic's": peer, "ratio": peer / seconds}


def issues(given: Namespace) -> Iterator[Row]:
    """BERTopic groups whole comments, praise too. It is also handed our clauses, untimed."""
    rows = []
    for export in islice(measuring(given.data), given.exports):
        texts = export.texts[: given.rows]
        read = {row: names for row, names in export.issues.items() if row < len(texts)}
        ours, theirs, times = _both(texts)
        faults = ours[ours["kind"].isin(["complaint", "request"])].drop_duplicates(["row", "start"])
        spans = faults[["row", "start", "end"]].to_numpy()
        handed = bertopic([texts[row][start:end] for row, start, end in spans])
        handed["row"] = spans[handed["row"], 0]
        found = {"issue F1": ours, "BERTopic's F1": theirs, "on our clauses": handed}
        rows.append({name: issue_f1(x, read)["issue F1"] for name, x in found.items()} | times)
        yield {"export": export.name, **rows[-1]}
    yield {"export": "mean", **pd.DataFrame(rows).mean()}


def speed(given: Namespace) -> Iterator[Row]:
    texts = reviews(given.data, given.rows)["评论"].tolist()
    yield {"comments": len(texts), **_both(texts)[2]}


def cores(given: Namespace) -> Iterator[Row]:
    export, seconds = reviews(given.data, given.rows), []
    for threads in 1, 2:
        pipeline = Pipeline(BertClauseModel(Encoder(threads=threads)))
        seconds.append(_timed(baobian.analyze, export, pipeline=pipeline)[2])
        yield {"cores": threads, "seconds": seconds[-1], "speed-up": seconds[0] / seconds[-1]}


def main() -> None:
    parts = {part.__name__: part for part in (issues, speed, cores)}
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--rows", type=int, default=4000, help="or all of a shorter export")
    parser.add_argument("--exports", type=int, help="how many to score issues on; by default all")
    given = parser.parse_args()
    few = reviews(given.data, 60)["评论"].tolist()
    print(f"Start-up, in CPU s: {_timed(baobian.analyze, few)[1]:.0f}")
    if given.only != ["cores"]:
        print(f"BERTopic's: {_timed(bertopic, few)[1]:.0f}\n")
    for name in given.only:
        table = pd.DataFrame(parts[name](given))
        show(table.set_index(table.columns[0]), decimals=1)


if __name__ == "__main__":
    main()
