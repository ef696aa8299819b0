"""Speed beside the peers, in one run, on the same data and thread count. Use a quiet machine."""

import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import baobian
from baobian import CommentClassifier
from baobian.text.trie import MAX_NODES
from benchmarks.common import character_svm, show
from builtin.sources import arguments, corpus

Row = tuple[str, str, str, float]  # the work, our figure, the peer's, and their ratio

# The child reads its own peak, because on Linux a child's rusage starts from its parent's.
PRINT_PEAK = "; print(next(l for l in open('/proc/self/status') if 'VmHWM' in l).split()[1])"


def fastest(*jobs: Callable[[], object], rounds: int = 7) -> list[float]:
    """Time the jobs in turn, so that a busy moment hits all alike, and keep the best of each."""
    seconds = np.zeros((rounds, len(jobs)))
    for at in np.ndindex(seconds.shape):
        started = time.perf_counter()
        jobs[at[1]]()
        seconds[at] = time.perf_counter() - started
    return list(seconds.min(axis=0))


def python(*words: str) -> str:
    return subprocess.run(
        [sys.executable, *words], capture_output=True, check=True, text=True
    ).stdout


def spaced(text: str) -> str:
    return " ".join(text.replace("\n", ""))


def train_fasttext(train: pd.DataFrame, dim: int) -> Callable[[list[str]], object]:
    import fasttext

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "train.txt"
        lines = "__label__" + train.label + " " + train.text.map(spaced)
        path.write_text("\n".join(lines), encoding="utf-8")
        # With under ten threads it leaves weights uninitialised. It predicts on one regardless.
        model = fasttext.train_supervised(
            str(path), dim=dim, wordNgrams=2, lr=0.5, thread=12, verbose=0
        )
    return lambda texts: model.predict(list(map(spaced, texts)))


def prediction(data: Path) -> Iterator[Row]:
    train, texts = corpus(data, "shopping", "train"), corpus(data, "shopping", "test").text.tolist()
    model, builtin = CommentClassifier().fit(train.text, train.label), baobian.load()
    peer, slim, texts = train_fasttext(train, 100), train_fasttext(train, 10), texts * 4
    ours, general, theirs, slimmer, threaded = fastest(
        lambda: model.set_params(n_jobs=1).predict(texts),
        lambda: builtin.predict(texts),
        lambda: peer(texts),
        lambda: slim(texts),
        lambda: model.set_params(n_jobs=2).predict(texts),
    )
    for work, seconds, rival in (
        ("predict, against fastText", ours, theirs),
        ("predict with the built-in model, against fastText", general, theirs),
        ("predict, against fastText cut to 10 dimensions", ours, slimmer),
        ("predict on two cores, against one", threaded, ours),
    ):
        yield (
            work,
            f"{len(texts) / seconds:,.0f}/s",
            f"{len(texts) / rival:,.0f}/s",
            rival / seconds,
        )


def against_svm(data: Path) -> Iterator[Row]:
    train, test = corpus(data, "shopping", "train"), corpus(data, "shopping", "test")
    model, peer = CommentClassifier(), character_svm()
    ours, theirs = fastest(
        lambda: model.fit(train.text, train.label),
        lambda: peer.fit(train.text, train.label),
        rounds=2,
    )
    yield "Training time, against the SVM", f"{ours:.1f} s", f"{theirs:.1f} s", ours / theirs
    short = [[text] for text in test.text if len(text) <= 20][:1000]
    ours, theirs = fastest(
        lambda: list(map(model.predict, short)), lambda: list(map(peer.predict, short)), rounds=3
    )
    rates = (f"{len(short) / seconds:,.0f}/s" for seconds in (ours, theirs))
    yield "One short comment a call, against the SVM", next(rates), next(rates), theirs / ours


def start_up(data: Path) -> Iterator[Row]:
    first = "import baobian; baobian.load().predict(['\\u592a\\u6162\\u4e86'])"
    peer = "from snownlp import SnowNLP; SnowNLP('\\u592a\\u6162\\u4e86').sentiments"
    ours, theirs = fastest(lambda: python("-c", first), lambda: python("-c", peer), rounds=4)
    yield (
        "First prediction's time, against SnowNLP",
        f"{ours:.2f} s",
        f"{theirs:.2f} s",
        ours / theirs,
    )
    ours, theirs = (int(python("-c", code + PRINT_PEAK)) / 1024 for code in (first, peer))
    yield "Its memory, against SnowNLP", f"{ours:.0f} MB", f"{theirs:.0f} MB", ours / theirs
    ours, theirs = fastest(
        lambda: python("-m", "baobian", "--help"), lambda: python("-c", "import numpy")
    )
    yield (
        "--help's time, against importing NumPy",
        f"{ours:.3f} s",
        f"{theirs:.3f} s",
        ours / theirs,
    )


def first_run(data: Path) -> Iterator[Row]:
    def analyze(folder: str) -> float:
        before = os.times()
        command = [sys.executable, "-m", "baobian", "analyze", "--example", "-o", folder]
        environment = os.environ | {"NUMBA_CACHE_DIR": str(Path(folder, "cache"))}
        subprocess.run(command, env=environment, capture_output=True, check=True)
        return sum(os.times()[2:4]) - sum(before[2:4])  # the children's user and system time

    pairs = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as folder:
            pairs.append((analyze(folder), analyze(folder)))
    cold, warm = np.min(pairs, axis=0)
    work = "analyze --example's CPU time with an empty cache, against a warm one"
    yield work, f"{cold:.1f} s", f"{warm:.1f} s", cold / warm


def long_comment(data: Path) -> Iterator[Row]:
    model, text = baobian.load(), "".join(corpus(data, "shopping", "test").text)[: 2**20 // 3]
    ours, tenth = fastest(
        lambda: model.predict([text]), lambda: model.predict([text[: len(text) // 10]])
    )
    yield "A 1 MB comment's time, against 0.1 MB", f"{ours:.4f} s", f"{tenth:.4f} s", ours / tenth


def varied_comments(data: Path, count: int) -> tuple[list[str], np.ndarray]:
    """Splice real comments of one class and mistype them, so that new n-grams keep appearing.

    The more are asked for, the more real ones they come from: a million draw on all of them.
    """
    train, random = corpus(data, "shopping", "train"), np.random.default_rng(0)
    train = train.sample(frac=count / 10**6, random_state=0).sort_values("label")
    texts, labels = train.text.tolist(), train.label.to_numpy()
    rows = random.integers(len(texts), size=count)
    begin, end = (np.searchsorted(labels, labels[rows], side) for side in ("left", "right"))
    typos = random.choice(list("".join(texts[::50])), size=(count, 2)).tolist()
    spliced = [
        texts[a][: len(texts[a]) // 2] + "".join(typo) + texts[b][len(texts[b]) // 2 :]
        for a, b, typo in zip(rows, random.integers(begin, end), typos, strict=True)
    ]
    return spliced, labels[rows]


def time_training(data: str, count: int) -> None:
    texts, labels = varied_comments(Path(data), count)
    CommentClassifier().fit(texts[:200], labels[:200])  # imports are not part of the work
    model = CommentClassifier(settings={"max_ngrams": MAX_NODES})  # room for the vocabulary to grow
    (seconds,) = fastest(lambda: model.fit(texts, labels), rounds=1)
    print(seconds, len(model.model_.tokeniser_.vocabulary))  # type: ignore[attr-defined]


def scale(data: Path) -> Iterator[Row]:
    call = "from benchmarks.speed import *; time_training({!r}, {})" + PRINT_PEAK
    large, small = (python("-c", call.format(str(data), n)).split() for n in (10**6, 10**5))
    for at, (work, form, unit) in enumerate(
        [("time", "{:.1f} s", 1), ("n-grams", "{:,.0f}", 1), ("memory", "{:,.0f} MB", 1024)]
    ):
        ours, theirs = float(large[at]) / unit, float(small[at]) / unit
        title = f"Training on a million, against 100,000: {work}"
        yield title, form.format(ours), form.format(theirs), ours / theirs
    fit = "rows = corpus(Path({!r}), 'shopping', 'train'); {}.fit(rows.text, rows.label)"
    ours, theirs = (
        int(
            python(
                "-c", "from benchmarks.speed import *; " + fit.format(str(data), model) + PRINT_PEAK
            )
        )
        / 1024
        for model in ("CommentClassifier()", "character_svm()")
    )
    yield "Training memory, against the SVM", f"{ours:.0f} MB", f"{theirs:.0f} MB", ours / theirs


PARTS = {
    part.__name__: part
    for part in (prediction, against_svm, start_up, first_run, long_comment, scale)
}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    given = parser.parse_args()
    names = (
        line for line in Path("/proc/cpuinfo").read_text().splitlines() if "model name" in line
    )
    processor = next(names, platform.machine()).split(": ")[-1]
    print(f"{processor}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    with threadpool_limits(1):
        rows = [row for name in given.only for row in PARTS[name](given.data)]
    show(pd.DataFrame(rows, columns=["Work", "baobian", "Peer", "Ratio"]).set_index("Work"))


if __name__ == "__main__":
    main()
