"""The rate of `baobian.spark` on each core, beside the same work without Spark.

python -m benchmarks.spark DATA [--rows 1000000] [--cores 1] [--only analyze] [--analysed 50000]

Training and analysing each do some work on a sample, however many rows there are. That is not
scaled up: training runs on two sizes, and the difference gives its rate.
"""

import os
import platform
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from pyspark.sql import DataFrame, SparkSession

import baobian
import baobian.spark
from baobian.analysis import Summary
from baobian.spark import analysing
from benchmarks.common import reviews, show
from builtin.sources import arguments, corpus

FIGURES = ("Set aside", "Stances", "Issues", "Incidents")
_SPENT: dict[int, float] = {}  # by process, since Spark ends idle workers and their times go too


@contextmanager
def local_session(cores: int) -> Iterator[SparkSession]:
    os.environ["PYSPARK_PYTHON"] = sys.executable
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    builder = SparkSession.builder.master(f"local[{cores}]")
    options = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
    with builder.config(map=options).getOrCreate() as session:
        yield session


def processor_seconds() -> float:
    """Return the processor time of this process, the JVM and the workers, living or ended."""
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    _SPENT.update({process.pid: sum(process.cpu_times()[:2]) for process in family})
    return sum(_SPENT.values())


def measure(work: Callable[[], object]) -> tuple[float, float]:
    """Return the seconds and processor seconds of a second run, as start-up is paid only once."""
    work()
    start, processor = time.perf_counter(), processor_seconds()
    work()
    return time.perf_counter() - start, processor_seconds() - processor


def stored(session: SparkSession, table: pd.DataFrame, folder: str) -> DataFrame:
    path = str(Path(folder, f"{len(table)}.parquet"))
    table.to_parquet(path, row_group_size=20_000, coerce_timestamps="us")
    return session.read.parquet(path)


def classifying(session: SparkSession, folder: str, options: Namespace) -> None:
    table = corpus(options.data, "shopping", "train")[["text", "label"]]
    table = table.sample(options.rows, replace=True, random_state=0, ignore_index=True)
    frame, model, texts = stored(session, table, folder), baobian.load(), table["text"].tolist()
    classified = baobian.spark.classify(frame, model).write.mode("overwrite")
    predict = measure(lambda: model.predict(texts))

    def training(rows: pd.DataFrame) -> np.ndarray:
        examples, alone = stored(session, rows, folder), baobian.CommentClassifier("nb")
        peer = measure(lambda: alone.fit(rows["text"], rows["label"]))
        return np.array([measure(lambda: baobian.spark.train(examples)), peer])

    few = len(table) // 10
    jobs = {
        "`classify`, Parquet to Parquet": (
            len(table),
            measure(lambda: classified.parquet(str(Path(folder, "out")))),
            predict,
        ),
        "`confusion_matrix`": (
            len(table),
            measure(lambda: baobian.spark.confusion_matrix(frame, model)),
            predict,
        ),
        "`train`": (2 * few, *(training(table[: 3 * few]) - training(table[:few]))),
    }
    results = {
        name: {
            "Thousands a second per core": rows / processor / 1000,
            "÷ without Spark": peer_processor / processor,
            "The same by the clock": peer_seconds / seconds / options.cores,
            "Core-hours for a billion": 1e9 / rows * processor / 3600,
        }
        for name, (rows, (seconds, processor), (peer_seconds, peer_processor)) in jobs.items()
    }
    print(f"{len(table):,} comments of {table['text'].str.len().mean():.0f} characters\n")
    show(pd.DataFrame(results).T)


def analyzing(session: SparkSession, folder: str, options: Namespace) -> None:
    """Compare the figures with one machine's."""
    table = reviews(options.data, options.analysed)
    columns = {"text": "评论", "date": "日期", "rating": "评分", "by": "店铺"}
    analysing.PART_ROWS = min(analysing.PART_ROWS, len(table) // 3)
    frame, start = stored(session, table, folder), processor_seconds()
    result = baobian.spark.analyze(frame, **columns)
    middle = processor_seconds()
    alone = baobian.analyze(table, codebook=result.book, discover=False, **columns)
    seconds = middle - start, processor_seconds() - middle

    def figures(summary: Summary) -> tuple:
        incidents = [(x.first, x.last, x.issue, x.count) for x in summary.incidents if not x.thing]
        issues = {x.id: x.count for x in summary.issues + summary.strengths}
        return summary.set_aside, summary.stances, issues, incidents

    for name, ours, theirs in zip(
        FIGURES, *map(figures, (result.summary, alone.summary)), strict=True
    ):
        print(f"{name}: {'the same' if ours == theirs else f'{ours} against {theirs}'}")
    # The driver reads its comments as one machine would, however many rows there are.
    cluster = seconds[0] - seconds[1] * len(result.comments) / len(table)
    print(f"\n{len(table):,} comments of {table['评论'].str.len().mean():.0f} characters")
    print(f"CPU s: {seconds[0]:.0f} on Spark, and {seconds[1]:.0f} without")
    print(f"Core-hours for a hundred million: {1e8 / len(table) * cluster / 3600:.0f}\n")


def main() -> None:
    parts = {"classify": classifying, "analyze": analyzing}
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--rows", type=int, default=1_000_000, help="to classify")
    parser.add_argument("--analysed", type=int, default=50_000, help="rows to analyse")
    parser.add_argument("--cores", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, local_session(options.cores) as session:
        machine = f"{psutil.cpu_count()} {platform.machine()} cores"
        print(f"Spark {session.version}, local[{options.cores}], {machine}\n")
        for name in options.only:
            parts[name](session, folder, options)


if __name__ == "__main__":
    main()
