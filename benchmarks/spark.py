"""The rate of `baobian.spark` on each core, beside the same work without Spark.

python -m benchmarks.spark DATA [--rows 1000000] [--cores 1]
"""

import os
import platform
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import psutil
from pyspark.sql import SparkSession

import baobian
import baobian.spark
from benchmarks.common import show
from builtin.sources import arguments, corpus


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
    return sum(sum(process.cpu_times()[:4]) for process in family)


def measure(work: Callable[[], object]) -> tuple[float, float]:
    """Return the seconds and processor seconds of a second run, as start-up is paid only once."""
    work()
    start, processor = time.perf_counter(), processor_seconds()
    work()
    return time.perf_counter() - start, processor_seconds() - processor


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000, help="a tenth are trained on")
    parser.add_argument("--cores", type=int, default=1)
    options = parser.parse_args()
    reviews = corpus(options.data, "shopping", "train")[["text", "label"]]
    reviews = reviews.sample(options.rows, replace=True, random_state=0, ignore_index=True)
    few, model = reviews[: options.rows // 10], baobian.load()
    texts = reviews["text"].tolist()

    results = {}
    with tempfile.TemporaryDirectory() as folder, local_session(options.cores) as session:
        frames = []
        for name, table in {"all": reviews, "few": few}.items():
            path = str(Path(folder, f"{name}.parquet"))
            table.to_parquet(path, row_group_size=20_000)
            frames.append(session.read.parquet(path))
        frame, examples = frames
        classified = baobian.spark.classify(frame, model).write.mode("overwrite")
        predict = measure(lambda: model.predict(texts))
        fit = measure(lambda: baobian.CommentClassifier("nb").fit(few["text"], few["label"]))
        jobs = {
            "`classify`, Parquet to Parquet": (
                lambda: classified.parquet(str(Path(folder, "out"))),
                len(reviews),
                predict,
            ),
            "`confusion_matrix`": (
                lambda: baobian.spark.confusion_matrix(frame, model),
                len(reviews),
                predict,
            ),
            "`train`": (lambda: baobian.spark.train(examples), len(few), fit),
        }
        for name, (work, rows, (peer_seconds, peer_processor)) in jobs.items():
            seconds, processor = measure(work)
            results[name] = {
                "Thousands a second per core": rows / processor / 1000,
                "÷ without Spark": peer_processor / processor,
                "The same by the clock": peer_seconds / seconds / options.cores,
                "Core-hours for a billion": 1e9 / rows * processor / 3600,
            }
        print(
            f"{options.rows:,} comments of {reviews['text'].str.len().mean():.0f} characters, "
            f"Spark {session.version}, local[{options.cores}], "
            f"{psutil.cpu_count()} {platform.machine()} cores\n"
        )
    show(pd.DataFrame(results).T)


if __name__ == "__main__":
    main()
