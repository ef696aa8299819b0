"""Rebuild the risk model, and cross-validate it. Its features use the built-in sentiment model.

`labels/risks.tsv` says whether a real comment tells of a risk with a given reason: yes, no or
doubtful. It is model-labelled, and `risk_sentences.tsv` is model-written, with "-" for no risk.
Spoiled food counts when it is mouldy, stinking or mostly rotten. One rotten fruit, grit, pimples
and some hair loss are doubtful. An itchy scalp, a musty room and a rude manner do not count.
"""

import csv
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from baobian.analysis.risks.finding import WEIGHTS, gravest
from baobian.analysis.risks.nominations import REACH, nominate
from baobian.analysis.risks.risk_features import features
from baobian.text.clauses import Clauses
from benchmarks.common import arguments
from builtin.sources import LABELS, comments

_TARGETS = {"yes": 1.0, "doubtful": 0.5, "no": 0.0}
# The corpora have few real risks of any other reason, and many words that only look like them.
_COMMON_REASONS, _RARE_RISK_WEIGHT = ("contamination", "health"), 2.5
# These tell of people's own mishaps and of events in games, which no product caused.
_EVERYDAY_SOURCES, _EVERYDAY_WEIGHT = ("weibo/train", "games/train"), 4.0
_DENIED_SHARE, _DENIALS = 0.15, ("没有", "没", "不会", "没发现", "没出现", "并未", "从来不")
_WRITTEN_WEIGHT, _C, _FOLDS = 1.5, 4.0, 5


def build(data: Path) -> None:
    np.save(WEIGHTS, _fit(_nominations(_labels(data))).astype(np.float16))


def cross_validate(data: Path) -> dict[str, float]:
    """Score the real comments that are not doubtful. Hard ones are overrepresented among them.

    A risk that no word nominates is a miss, but the words were chosen with these comments in view.
    """
    labels = _labels(data)
    found = _nominations(labels)
    folds = np.random.default_rng(0).integers(_FOLDS, size=len(labels))[found.row]
    chances = np.empty(len(found))
    for fold in range(_FOLDS):
        chances[folds == fold] = expit(features(found[folds == fold]) @ _fit(found[folds != fold]))
    truth = labels[labels.source.notna()].groupby("row").target.max()
    truth = truth[truth != _TARGETS["doubtful"]]
    flagged = truth.index.isin(gravest(found, chances).row)
    return {"precision": truth[flagged].mean(), "recall": flagged[truth == 1].mean()}


def _labels(data: Path) -> pd.DataFrame:
    real = pd.read_csv(LABELS / "risks.tsv", sep="\t")
    texts = [comments(data, source)[row] for source, row in zip(real.source, real.row, strict=True)]
    everyday = real.source.isin(_EVERYDAY_SOURCES) & (real.risk == "no")
    weight = np.where(everyday, _EVERYDAY_WEIGHT, 1)
    real = real.assign(text=texts, target=real.risk.map(_TARGETS), weight=weight)
    path = Path(__file__).parent / "risk_sentences.tsv"
    written = pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE)
    written = written.assign(target=(written.reason != "-").astype(float), weight=_WRITTEN_WEIGHT)
    labels = pd.concat([real, written]).drop_duplicates(["text", "reason"])
    return labels.assign(row=pd.factorize(labels.text)[0])


def _nominations(labels: pd.DataFrame) -> pd.DataFrame:
    """Give each nomination the label of its comment and reason."""
    found = nominate(Clauses.of(labels.text.unique().tolist()))
    labels = labels[["row", "reason", "target", "weight"]]
    harmless = labels[labels.reason == "-"].drop(columns="reason")
    return pd.concat([found.merge(labels), found.merge(harmless)], ignore_index=True)


def _fit(found: pd.DataFrame) -> np.ndarray:
    """Each nomination is a risk and no risk, weighted by its target."""
    found = pd.concat([found, _denied(found)], ignore_index=True)
    # Of several words under one label, perhaps only one is the risk, but none of a "no" is.
    sharing = found.groupby(["row", "reason", "target"]).row.transform("size")
    weight = found.weight / sharing ** np.where(found.target, 1, 0.5)
    rarity = np.where(found.reason.isin(_COMMON_REASONS), 1, _RARE_RISK_WEIGHT)
    weights = np.concatenate([weight * (1 - found.target), weight * found.target * rarity])
    rows = features(found)
    rows.sum_duplicates()
    kept = weights > 0
    model = LogisticRegression(C=_C, fit_intercept=False, solver="liblinear", random_state=0)
    is_risk = np.repeat([False, True], len(found))
    return model.fit(sparse.vstack([rows, rows])[kept], is_risk[kept], weights[kept]).coef_[0]


def _denied(found: pd.DataFrame) -> pd.DataFrame:
    """Negate some risks, since real denials are seldom in comments that otherwise read as one."""
    risks = found[found.target == 1].sample(frac=_DENIED_SHARE, random_state=0)
    return risks.assign(
        before=(risks.before + np.resize(_DENIALS, len(risks))).str[-REACH:], target=0.0
    )


if __name__ == "__main__":
    data = arguments(__doc__).parse_args().data
    build(data)
    print(f"Wrote {WEIGHTS}. Cross-validated: {cross_validate(data)}")
