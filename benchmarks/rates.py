"""How often the range around a complaint rate holds the truth, and how wide it is."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

import baobian
from baobian.analysis.statistics.rates import audited_rate, unaudited_rate
from baobian.evaluation.intervals import proportion
from benchmarks.common import show
from builtin.recipe import DOMAINS, train
from builtin.sources import SENTIMENT, arguments, corpus

SHARES = np.linspace(0.05, 0.6, 12)
LABELLED, DRAWS = 200, 50

Row = dict[str, str | float]


def resampled(
    test: pd.DataFrame, model: baobian.CommentClassifier, rows: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield files with each of `SHARES` of complaints, as the truth and the model's scores."""
    scores = model.predict_proba(test["text"].tolist())[:, list(model.classes_).index("negative")]
    negative = (test["label"] == "negative").to_numpy()
    random = np.random.default_rng(0)
    for share in np.repeat(SHARES, DRAWS):
        truth = random.permutation(rows) < round(share * rows)
        drawn = [random.choice(scores[side], rows) for side in (negative, ~negative)]
        yield truth, np.where(truth, *drawn)


def judged(ends: Sequence[float], truth: np.ndarray) -> Row:
    low, high = ends
    return {"covers %": 100 * (low <= truth.mean() <= high), "width": 100 * (high - low)}


def audited(data: Path, rows: int) -> Iterator[Row]:
    model = baobian.load()
    for name in SENTIMENT:
        for truth, scores in resampled(corpus(data, name, "test"), model, rows):
            labels = np.where(np.arange(rows) < LABELLED, truth, np.nan)
            rate = audited_rate(scores > 0.5, scores, labels)
            sample = truth[:LABELLED]
            yield {
                "corpus": name,
                **judged((rate.low, rate.high), truth),
                "sample's own width": 100 * np.ptp(proportion(sample.sum(), len(sample))),
            }


def unaudited(data: Path, rows: int, models: Path | None) -> Iterator[Row]:
    """Each corpus is scored by a model that never saw it."""
    for domain in DOMAINS:
        if models:
            model = baobian.load(models / f"without-{domain[0]}.baobian")
        else:
            model = train(data, without=domain)
        for name in domain:
            for truth, scores in resampled(corpus(data, name, "test"), model, rows):
                rate = unaudited_rate(scores > 0.5, scores, is_measured=True)
                yield {
                    "corpus": name,
                    "points off": 100 * abs(rate.raw - truth.mean()),
                    **judged((rate.low, rate.high), truth),
                }


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--rows", type=int, default=3000, help="the size of each file")
    parser.add_argument("--models", type=Path, help="the folder of `python -m builtin --keep`")
    given = parser.parse_args()
    for draws in audited(given.data, given.rows), unaudited(given.data, given.rows, given.models):
        table = pd.DataFrame(draws).groupby("corpus", sort=False).mean()
        table.loc["mean"] = table.mean()
        show(table, decimals=1)


if __name__ == "__main__":
    main()
