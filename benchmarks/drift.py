"""How often `drift` alarms on 400 test rows, of which a quarter come from another corpus.

Rows are models, and columns the other corpus. The diagonal is the model's own: false alarms.
"""

import time

import numpy as np
import pandas as pd

import baobian
from baobian.classifier.drift.checks import wording_drift
from baobian.classifier.drift.profile import TrainingProfile
from benchmarks.common import CORPORA, show
from builtin.sources import arguments, corpus

_SET_ASIDE = 1000


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--rows", type=int, default=10_000, help="the most to train on")
    parser.add_argument("--samples", type=int, default=20, help="for each pair; 5 times for own")
    asked = parser.parse_args()
    random = np.random.default_rng(0)
    tests = {name: corpus(asked.data, name, "test")["text"].to_numpy(object) for name in CORPORA}

    def alarms(model: baobian.CommentClassifier, own: str, other: str, rows: int) -> float:
        def sample() -> list[str]:
            foreign = 0 if own == other else rows // 4
            parts = (tests[own], rows - foreign), (tests[other], foreign)
            return [text for pool, n in parts for text in random.choice(pool, n, replace=False)]

        samples = asked.samples * (5 if own == other else 1)
        return 100 * np.mean([baobian.drift(model, sample()).drifted for _ in range(samples)])

    pairs, others = {}, {}
    baobian.CommentClassifier().fit(["很好", "很差"] * 5, [0, 1] * 5)  # load the kernels
    for own in CORPORA:
        shuffled = corpus(asked.data, own, "train").sample(frac=1, random_state=0)
        train = shuffled[_SET_ASIDE:][: asked.rows]
        tests["aside"] = shuffled["text"][:_SET_ASIDE].to_numpy(object)
        start = time.process_time()
        model = baobian.CommentClassifier().fit(train["text"], train["label"])
        trained = time.process_time()
        TrainingProfile(train["text"].tolist(), model.classes_, model.model_.held_out_)
        cost = 100 * (time.process_time() - trained) / (trained - start)
        pairs[own] = {other: alarms(model, own, other, 400) for other in CORPORA}
        whole, rest = tests[own].tolist(), [name for name in CORPORA if name != own]
        others[own] = {
            "alarms on 400 rows set aside from train.csv, %": alarms(model, "aside", "aside", 400),
            "false alarms on 100 rows, %": alarms(model, own, own, 100),
            "the whole test file fails": baobian.drift(model, whole).reasons,
            "of 8 other files, classify warns of": sum(
                bool(wording_drift(model, tests[name][:1000].tolist())) for name in rest
            ),
            "profile, % of training time": cost,
        }
    table = pd.DataFrame(pairs).T
    show(table, 0)
    own_corpus = np.eye(len(table), dtype=bool)
    print(f"False alarms: {table.to_numpy()[own_corpus].mean():.1f}%.", end=" ")
    print(f"Mixtures caught: {table.to_numpy()[~own_corpus].mean():.1f}%.\n")
    show(pd.DataFrame.from_dict(others, orient="index"), 0)


if __name__ == "__main__":
    main()
