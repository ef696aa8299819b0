"""The rate and peak memory of `classify` on a large file, beside `predict` on a list of strings.

python -m benchmarks.streaming DATA [--rows 10000000] [--jobs 1 2]
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil

import baobian
from baobian.tables import Batch, write_table
from benchmarks.common import show
from builtin.sources import arguments, corpus

FORMATS = ("csv", "jsonl", "parquet")


def export(texts: list[str], rows: int) -> Iterator[Batch]:
    """Yield a shop's export: an order number, a rating, a comment and a time."""
    for start in range(0, rows, len(texts)):
        numbers = range(start, min(start + len(texts), rows))
        columns = {
            "订单号": [str(202600000000000000 + number) for number in numbers],
            "评分": [1 + number % 5 for number in numbers],
            "评论内容": texts[: len(numbers)],
            "评论时间": [f"2026-11-{1 + number % 30:02} 10:00:00" for number in numbers],
        }
        yield Batch(columns, numbers)


def predict_rate(texts: list[str]) -> float:
    """Return comments a second of processor time, on one thread."""
    model = baobian.load()
    model.predict(texts[:100])
    start = time.process_time()
    for _ in range(5):
        model.predict(texts)
    return 5 * len(texts) / (time.process_time() - start)


def run_classify(file: Path, out: Path, jobs: int) -> tuple[float, float, int]:
    """Run the command, and return its seconds, its processor seconds and its peak bytes."""
    command = [sys.executable, "-m", "baobian", "classify", file, "-o", out, "--jobs", str(jobs)]
    start, peak, processor = time.perf_counter(), 0, 0.0
    process = psutil.Popen(command, stderr=subprocess.PIPE)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
            processor = sum(process.cpu_times()[:2])
        time.sleep(0.02)
    if process.returncode:
        sys.exit(process.stderr.read().decode())
    return time.perf_counter() - start, processor, peak


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--jobs", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=FORMATS)
    options = parser.parse_args()
    texts = corpus(options.data, "shopping", "train")["text"].tolist()

    results = {}
    for suffix in options.formats:
        with tempfile.TemporaryDirectory() as folder:
            file, out = Path(folder, f"in.{suffix}"), Path(folder, f"out.{suffix}")
            write_table(file, lambda: export(texts, options.rows), raw=True)
            for jobs in options.jobs:
                rate = predict_rate(texts)
                seconds, processor_seconds, peak = run_classify(file, out, jobs)
                out.unlink()
                results[f"{suffix}, --jobs {jobs}"] = {
                    "predict, thousands a second": rate / 1000,
                    "Rate ÷ predict": options.rows / seconds / rate,
                    "The same in processor time": options.rows / processor_seconds / rate,
                    "Peak MB": peak / 1e6,
                }
    print(f"{options.rows:,} rows, start-up included, on {psutil.cpu_count()} cores\n")
    show(pd.DataFrame(results).T)


if __name__ == "__main__":
    main()
