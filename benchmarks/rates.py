"""How often the range around a complaint rate holds the truth, and how wide it is."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

import baobian
from baobian.analysis.opinions.stances import complaint_probability
from baobian.analysis.statistics.rates import audited_rate, unaudited_rate
from baobian.evaluation.intervals import proportion
from benchmarks.common import show
from builtin.recipe import DOMAINS, train
from builtin.sources import arguments, corpus

SHARES = np.linspace(0.05, 0.6, 12)
LABELLED, DRAWS, READ = 200, 50, 400

Row = dict[str, str | float]


def scored(rows: pd.DataFrame, model: baobian.CommentClassifier) -> list[np.ndarray]:
    """Return `analyze`'s probability of a complaint for some negative rows, and some others."""
    model.card_["name"] = "builtin"  # so that the clause model has its share of the verdict
    sides = []
    for _, side in rows.groupby(rows["label"] != "negative"):
        texts = side["text"].sample(min(READ, len(side)), random_state=0).tolist()
        reading = baobian.analyze(texts, model, discover=False).reading
        scores = complaint_probability(reading.verdicts, reading.predictions.stances)
        sides.append(scores[reading.verdicts.counted])
    return sides


def resampled(sides: list[np.ndarray], rows: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield files with each of `SHARES` of complaints, as the truth and the scores."""
    random = np.random.default_rng(0)
    for share in np.repeat(SHARES, DRAWS):
        truth = random.permutation(rows) < round(share * rows)
        yield truth, np.where(truth, *(random.choice(side, rows) for side in sides))


def judged(ends: Sequence[float], truth: np.ndarray) -> Row:
    low, high = ends
    return {"covers %": 100 * (low <= truth.mean() <= high), "width": 100 * (high - low)}


def measured(sides: list[np.ndarray], rows: int) -> Iterator[Row]:
    for truth, scores in resampled(sides, rows):
        rate = unaudited_rate(scores >= 0.5, scores, is_measured=True)
        labels = np.where(np.arange(rows) < LABELLED, truth, np.nan)
        audit = audited_rate(scores >= 0.5, scores, labels)
        yield {
            "points off": 100 * abs(rate.raw - truth.mean()),
            **judged((rate.low, rate.high), truth),
            **{f"audit {k}": x for k, x in judged((audit.low, audit.high), truth).items()},
            "sample's own width": 100 * np.ptp(proportion(truth[:LABELLED].sum(), LABELLED)),
        }


def main() -> None:
    """Each corpus is scored with a comment model that never saw it."""
    parser = arguments(__doc__)
    parser.add_argument("--rows", type=int, default=3000, help="the size of each file")
    parser.add_argument("--models", type=Path, help="the folder of `python -m builtin --keep`")
    parser.add_argument("--split", default="test", help="train, to choose settings on")
    given, table = parser.parse_args(), {}
    for domain in DOMAINS:
        if given.models:
            model = baobian.load(given.models / f"without-{domain[0]}.baobian")
        else:
            model = train(given.data, without=domain)
        for name in domain:
            sides = scored(corpus(given.data, name, given.split), model)
            table[name] = pd.DataFrame(measured(sides, given.rows)).mean()
    show(pd.DataFrame(table).T, decimals=1)


if __name__ == "__main__":
    main()
