"""Updates: corrections, rows of two classes, twelve rounds, a new class, and a new domain."""

import logging
import time
from pathlib import Path

import numpy as np
import pandas as pd

import baobian
from baobian import CommentClassifier
from benchmarks.common import show
from builtin import recipe
from builtin.sources import arguments, corpus

BASE_ROWS, ROUND_ROWS, ROUNDS = 4000, 200, 12
OWN_DRAWS, DOMAIN_DRAWS, NEW_CLASSES = 3, 10, 5


def accuracy(model: CommentClassifier, rows: pd.DataFrame) -> float:
    return 100 * model.score(rows.text, rows.label)


def slowdown(new: CommentClassifier, old: CommentClassifier, texts: list[str]) -> float:
    def seconds(model: CommentClassifier) -> float:
        start = time.process_time()
        model.predict(texts)
        return time.process_time() - start

    after, before = np.min([(seconds(new), seconds(old)) for _ in range(5)], axis=0)
    return float(after / before)


def one_draw(rows: pd.DataFrame, test: pd.DataFrame) -> dict[str, float]:
    first, pool = rows[:BASE_ROWS], rows[BASE_ROWS : BASE_ROWS + 6000]
    base = CommentClassifier().fit(first.text, first.label)
    before = accuracy(base, test)

    wrong = pool[base.predict(pool.text) != pool.label][:150]
    corrected = base.update(wrong.text, wrong.label)
    # A file of two classes is nothing special where there are only two, so there it holds one.
    classes = pool.label.value_counts().index[:-1][:2]
    some = pool[pool.label.isin(classes)][:ROUND_ROWS]
    weekly = base
    for start in range(0, ROUNDS * ROUND_ROWS, ROUND_ROWS):
        week = pool[start : start + ROUND_ROWS]
        weekly = weekly.update(week.text, week.label)
    everything = rows[: BASE_ROWS + ROUNDS * ROUND_ROWS]
    retrained = CommentClassifier().fit(everything.text, everything.label)
    return {
        "Base": before,
        "150 corrections": accuracy(corrected, test) - before,
        "Corrections now right": accuracy(corrected, wrong),
        "200 rows of the commonest classes": accuracy(base.update(some.text, some.label), test)
        - before,
        "Twelve rounds": accuracy(weekly, test) - before,
        "Retrained on all those rows": accuracy(retrained, test) - before,
        "Time to predict, after twelve": slowdown(weekly, base, test.text.tolist()),
    }


def own_domain(data: Path, _: Path | None) -> None:
    table = {}
    for name in ("takeaway", "herbal", "emotion"):
        train, test = corpus(data, name, "train"), corpus(data, name, "test")
        shuffles = (train.sample(frac=1, random_state=seed) for seed in range(OWN_DRAWS))
        draws = pd.DataFrame([one_draw(rows, test) for rows in shuffles])
        worst = draws[["150 corrections", "Twelve rounds"]].min().add_suffix(", worst draw")
        table[name] = pd.concat([draws.mean(), worst])
    show(pd.DataFrame(table))


def new_class(data: Path, _: Path | None) -> None:
    train, test = corpus(data, "tickets", "train"), corpus(data, "tickets", "test")
    intents = train.label.value_counts().index[:30]
    train, test = train[train.label.isin(intents)], test[test.label.isin(intents)]
    table = []
    for intent in intents[:NEW_CLASSES]:
        known, others = train[train.label != intent], test[test.label != intent]
        base = CommentClassifier().fit(known.text, known.label)
        rows = train[train.label == intent].sample(30, random_state=0)
        model = base.update(rows.text, rows.label)
        recall = accuracy(model, test[test.label == intent])
        table.append(
            {"Its recall": recall, "Others": accuracy(model, others) - accuracy(base, others)}
        )
    show(pd.DataFrame(table).mean().to_frame("A new intent, from 30 rows"))


def new_domain(data: Path, models: Path | None) -> None:
    table = {}
    for domain in recipe.DOMAINS:
        path = models and models / f"without-{domain[0]}.baobian"
        base = baobian.load(path) if path else recipe.train(data, without=domain)
        for name in domain:
            train, test = corpus(data, name, "train"), corpus(data, name, "test")[:3000]
            draws = (train.sample(50, random_state=seed) for seed in range(DOMAIN_DRAWS))
            after = [accuracy(base.update(rows.text, rows.label), test) for rows in draws]
            before = accuracy(base, test)
            table[name] = {"Base": before, "50 random labels": np.mean(after) - before}
    show(pd.DataFrame(table))


PARTS = {part.__name__: part for part in (own_domain, new_class, new_domain)}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--models", type=Path, help="the folder of `python -m builtin --keep`")
    given = parser.parse_args()
    logging.disable(logging.WARNING)  # most of these samples are unfair on purpose
    for name in given.only:
        PARTS[name](given.data, given.models)


if __name__ == "__main__":
    main()
