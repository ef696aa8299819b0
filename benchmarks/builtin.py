"""The built-in model: on test sets, on unseen domains, on hard cases, and with few labels."""

from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

import numpy as np
import opencc
import pandas as pd
from sklearn.metrics import balanced_accuracy_score

import baobian
from baobian import CommentClassifier
from baobian.review.picking import pick_rows
from benchmarks.common import show
from builtin import recipe
from builtin.sources import SENTIMENT, arguments, corpus

CHECKS = Path(recipe.__file__).parent / "checks"
UNSEEN_BY_SNOWNLP = ("takeaway", "games", "herbal", "weibo")
DRAWS = 10

Predict = Callable[[pd.Series], Iterable[str]]
LeftOut = Callable[[tuple[str, ...]], CommentClassifier]


def balanced(data: Path, name: str, predict: Predict) -> float:
    test = corpus(data, name, "test")
    return 100 * balanced_accuracy_score(test.label, list(predict(test.text)))


def snownlp(texts: pd.Series) -> list[str]:
    from snownlp import SnowNLP

    return ["positive" if SnowNLP(text).sentiments > 0.5 else "negative" for text in texts]


def seen(data: Path, _: LeftOut) -> None:
    model = baobian.load()
    row = pd.Series({name: balanced(data, name, model.predict) for name in SENTIMENT})
    show(pd.DataFrame({"Built-in": {**row, "mean": row.mean()}}).T, decimals=2)
    leaked = sum(model.has_seen(corpus(data, name, "test").text).sum() for name in SENTIMENT)
    print(f"Test comments that equal a training comment once normalised: {leaked}")


def unseen(data: Path, left_out: LeftOut) -> None:
    scores: dict[str, dict[str, float]] = {}
    for domain in recipe.DOMAINS:
        models = {"Built-in": left_out(domain), "Plain": recipe.train_plainly(data, domain)}
        for name in domain:
            scores[name] = {
                key: balanced(data, name, model.predict) for key, model in models.items()
            }
    table = pd.DataFrame(scores)
    show(table.assign(mean=table.mean(axis=1)))


def peer(data: Path, _: LeftOut) -> None:
    show(
        pd.DataFrame(
            {name: {"SnowNLP": balanced(data, name, snownlp)} for name in UNSEEN_BY_SNOWNLP}
        )
    )


def unseen_cases(model: CommentClassifier, path: Path) -> pd.DataFrame:
    """Read a file of cases, without those that the model was trained on."""
    cases = pd.read_csv(path)
    trained_on = model.has_seen(cases.text)
    print(f"{path.parent.name}/{path.name}: {trained_on.sum()} of {len(cases)} are training rows")
    return cases[~trained_on]


def meaning(data: Path, _: LeftOut) -> None:
    model = baobian.load()
    for path in (data / "cases" / "meaning.csv", CHECKS / "meaning.csv"):
        cases = unseen_cases(model, path)
        right = model.predict(cases.text) == cases.label
        print(f"Right, of the others: {right.sum()} of {len(cases)}")
    show(right.groupby(cases.kind, sort=False).agg(right="sum", cases="size").T)

    status = model.classify(unseen_cases(model, CHECKS / "no_opinion.csv").text).status
    print(f"No opinion, held back: {status.isin(['unsure', 'unknown']).sum()} of {len(status)}")
    texts = [text for name in SENTIMENT for text in corpus(data, name, "test").text]
    for script in ("s2t", "s2twp", "s2hk"):
        converted = list(map(opencc.OpenCC(script).convert, texts))
        same = np.mean(model.predict(texts) == model.predict(converted))
        print(f"Same label after OpenCC {script}: {same:.2%}")


def few_labels(data: Path, left_out: LeftOut) -> None:
    start = left_out(("takeaway",))
    train, test = corpus(data, "takeaway", "train"), corpus(data, "takeaway", "test")

    def accuracy(
        count: int, seed: int, start_from: CommentClassifier | None, random: bool
    ) -> float:
        export = train.sample(3000, random_state=seed)
        rows = export.iloc[pick_rows(start, export.text, count, random=random, random_state=seed)]
        model = CommentClassifier(start_from=start_from).fit(rows.text, rows.label)
        return 100 * model.score(test.text, test.label)

    ways = {
        "From scratch": (None, True),
        "--start-from, random rows": (start, True),
        "--start-from, review's picks": (start, False),
    }
    table = {
        count: {
            way: np.mean([accuracy(count, seed, *how) for seed in range(DRAWS)])
            for way, how in ways.items()
        }
        for count in (50, 200, 1000)
    }
    print(f"No labels: {100 * start.score(test.text, test.label):.2f}")
    show(pd.DataFrame(table).rename(columns=str))


PARTS = {part.__name__: part for part in (seen, unseen, peer, meaning, few_labels)}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--models", type=Path, help="the folder of `python -m builtin --keep`")
    given = parser.parse_args()

    @cache
    def left_out(domain: tuple[str, ...]) -> CommentClassifier:
        if given.models:
            return baobian.load(given.models / f"without-{domain[0]}.baobian")
        return recipe.train(given.data, without=domain)

    for name in given.only:
        PARTS[name](given.data, left_out)


if __name__ == "__main__":
    main()
